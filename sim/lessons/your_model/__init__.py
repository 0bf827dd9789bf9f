"""The page where users enter their own model and episodes."""
