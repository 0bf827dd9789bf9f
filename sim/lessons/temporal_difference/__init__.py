"""TD one time step at a time, with its pseudocode, n-step TD and TD(λ)."""
