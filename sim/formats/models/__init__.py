"""Model formats: the edge list, the transition matrix and JSON."""
