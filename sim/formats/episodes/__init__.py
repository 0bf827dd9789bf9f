"""Episode formats: the log and the lecture notation."""
