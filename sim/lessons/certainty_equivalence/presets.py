"""The lecture's examples."""

from sim.runtime.lesson import Preset

ROVER_DATASET = "mars_rover_lecture3"

PRESETS = (
    Preset(
        "First tuples",
        "Step forward. An edge appears when it is first taken, and one tuple can move many values.",
        {"episodes": 3, "step": 0},
    ),
    Preset(
        "Actions",
        "An action counts by how often it was taken, not by π. One never tried is unknown, and counts for 0.",
        {"model": "student_mdp", "gamma": 1, "episodes": 2, "seed": 2, "state": "C3"},
    ),
    Preset(
        "Mars rover",
        "One episode. TD at α = 1 moves only s1; the estimated model carries that reward back to s2 and s3.",
        {"data": ROVER_DATASET, "alpha": 1, "state": "s2"},
    ),
    Preset(
        "AB",
        "A was seen once, with a return of 0. But it led to B, and B is known from eight episodes.",
        {"data": "ab", "gamma": 1, "state": "A"},
    ),
    Preset(
        "Many episodes",
        "The counts approach the true probabilities, so the values approach the truth, with no α to tune.",
        {"episodes": 1000},
    ),
)
