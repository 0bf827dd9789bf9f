"""What /markov_chain and /returns share: episodes of a known model from a selected start state."""
