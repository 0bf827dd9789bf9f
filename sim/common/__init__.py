"""Utilities that know nothing about reinforcement learning."""
