"""The views of the practice page."""
