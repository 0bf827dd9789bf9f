"""The Bellman equation of a reward process: backups, the matrix form, and iteration."""
