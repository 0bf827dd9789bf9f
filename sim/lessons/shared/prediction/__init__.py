"""What the lessons that learn values from episodes share."""
