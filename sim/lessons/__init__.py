"""One package for each page. No lesson imports another; what they have in common is in `shared`."""
