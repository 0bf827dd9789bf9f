"""The Streamlit host: start-up, the HTTP routes of the player, and request scheduling."""
