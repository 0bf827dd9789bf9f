"""The lesson's "Try this" links."""

from sim.runtime.lesson import Preset

_ROVER: dict[str, str | float] = {"data": "mars_rover_lecture3", "alpha": 1}

PRESETS = (
    Preset(
        "Rover",
        "Step through the lecture’s episode at α = 1. Only s1 moves: the others were updated "
        "before there was anything to pass back.",
        {**_ROVER, "step": 0},
    ),
    Preset(
        "Replays",
        "Step on through two replays. Each carries the value one state further back: to s2, then to s3.",
        {**_ROVER, "repeat": 3, "step": 4},
    ),
    Preset(
        "α = 0",
        "There are errors, but no estimate ever moves. Raise α to thaw them.",
        {"alpha": 0, "episodes": 10},
    ),
    Preset(
        "Oscillates",
        "At α = 1 an estimate is only its latest target. C3 leads to Pass or to Pub at random, "
        "so it jumps for ever.",
        {"alpha": 1, "episodes": 20, "state": "C3"},
    ),
    Preset(
        "Settles",
        "Always studying is deterministic, so α = 1 loses nothing. After three episodes each visited "
        "state is exact and every δ is 0.",
        {
            "model": "student_mdp",
            "policy": '{"C1":"Study","C2":"Study","C3":"Study"}',
            "alpha": 1,
            "episodes": 4,
        },
    ),
    Preset(
        "Never ends",
        "This rover never stops. TD learns as it goes; Monte Carlo never sees a return, and stays at 0.",
        {
            "model": "mars_rover_mrp",
            "gamma": 0.5,
            "alpha": 0.05,
            "episodes": 1,
            "cut": 2000,
            "state": "s7",
        },
    ),
    Preset(
        "Driving home",
        "Step through the drive. TD mends each forecast towards the next one; Monte Carlo must get "
        "home first.",
        {"data": "driving_home", "gamma": 1, "alpha": 1, "step": 0},
    ),
    Preset(
        "TD to MC",
        "Only the last step pays. Drag n from 1 to ∞, or λ under TD(λ), and the reward reaches "
        "further back in a single pass.",
        {**_ROVER, "alpha": 0.5, "method": "n_step_td", "n": 2},
    ),
)
