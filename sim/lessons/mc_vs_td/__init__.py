"""Two methods side by side on the same episodes: by default, Monte Carlo and TD(0)."""
