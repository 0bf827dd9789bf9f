"""The practice page, and worksheets to print."""
