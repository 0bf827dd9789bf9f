"""A tour file with a full URL, markup in a caption and omitted keys."""

VERSION_1_TOUR = """{"format": "bellmanlab-tour", "version": 1, "title": "Week 3", "scenes": [
  {"link": "https://example.edu/rl/bellman?gamma=0.5#model=student_mrp", "caption": "<b>Why?</b>",
   "until": 4},
  {"link": "batch"}]}"""
