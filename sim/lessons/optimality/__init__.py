"""Optimal values and policies, two algorithms that find them, and the ordering of policies."""
