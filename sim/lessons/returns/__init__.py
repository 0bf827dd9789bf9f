"""Returns: one built term by term, many averaged into a value, and why they are discounted."""
