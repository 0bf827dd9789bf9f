"""The views of the batch lesson."""
