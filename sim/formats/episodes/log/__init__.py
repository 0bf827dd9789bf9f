"""The log format: one time step per row, under a header such as episode,state,action,reward,next_state."""
