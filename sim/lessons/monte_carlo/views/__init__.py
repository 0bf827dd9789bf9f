"""The lesson's views."""
