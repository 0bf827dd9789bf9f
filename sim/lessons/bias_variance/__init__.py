"""Bias and variance: the statistics of each method over many independent runs."""
