"""What the lessons with a known model share (Silver, Lecture 2)."""
