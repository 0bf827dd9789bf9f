"""The page where a tour is listed, edited, saved and loaded."""
