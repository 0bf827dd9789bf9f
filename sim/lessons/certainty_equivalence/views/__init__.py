"""The tabs of the certainty equivalence lesson."""
