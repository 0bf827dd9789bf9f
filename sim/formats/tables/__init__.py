"""Delimited and printed tables, which the readers of models and of episode logs share."""
