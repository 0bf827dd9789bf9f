"""Plain text: decoding, numbers and names in cells, CSV output, and errors with a line and column."""
