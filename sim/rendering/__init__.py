"""HTML, SVG, LaTeX and Plotly figures: the parts that lessons build pages from. None knows a lesson."""
