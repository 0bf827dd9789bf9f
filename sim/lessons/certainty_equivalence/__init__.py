"""Certainty equivalence: estimate a model from the observed transitions, and solve it after each one."""
