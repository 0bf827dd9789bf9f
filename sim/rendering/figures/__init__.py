"""Plotly figures of graphs and charts, for the Explore dialog and for notebooks.

Figures are built as plain dictionaries, so that the server never imports plotly. Only `notebook` does.
"""
