"""Batch learning: Monte Carlo and TD in repeated passes over the same episodes."""
