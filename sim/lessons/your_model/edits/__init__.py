"""Handlers of dotted edits. Browsers persist pending edits, so their names must not change."""
