"""Where the states, action nodes, edges and labels of a network go."""
