"""The "Try this" links of /markov_chain."""

from sim.lessons.shared.trajectories.parameters import SLIDES_DATASET
from sim.runtime.lesson import Preset

PRESETS = (
    Preset(
        "The slide’s episodes",
        "Step forward: each arrow taken multiplies the probability. The first episode has 0.24, "
        "the fourth less than one in a million.",
        {"data": SLIDES_DATASET, "step": 4},
    ),
    Preset(
        "No memory",
        "C3 is reached from C2 or from Pub. Either way, about 60% go on to Pass.",
        {"view": "markov", "state": "C3", "episodes": 2000},
    ),
    Preset(
        "Quit Facebook",
        "Drag P(FB → FB) down, and the day shortens from 16.95 steps. At 1 it may never end.",
        {"view": "long_run", "state": "FB", "to": "FB"},
    ),
    Preset(
        "Never ending",
        "Press Play. The rover has no terminal state; its distribution tends to 1/7 everywhere.",
        {"model": "mars_rover_mrp", "view": "distribution", "start": "s1", "step": 0},
    ),
)
