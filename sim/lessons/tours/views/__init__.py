"""The views of the tour editor."""
