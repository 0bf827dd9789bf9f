"""One function for each kind of question: `generate(random, given_model)` gives a candidate, or None.

Without a `given_model` it generates a small one. Links depend on the order of the draws from `random`.
"""
