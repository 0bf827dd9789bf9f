"""The tabs that several lessons show. Each module has a function that creates its `View`."""
