"""Markov chains: the matrix, episodes, frequencies, the Markov property and long-run behavior."""
