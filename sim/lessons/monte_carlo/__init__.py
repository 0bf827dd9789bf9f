"""First-visit and every-visit Monte Carlo side by side."""
