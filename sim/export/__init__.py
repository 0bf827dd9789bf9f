"""A scene as a file: HTML that plays with no server, CSV, LaTeX, or the JSON of a Plotly figure."""
