"""The "Try this" links of the Bellman equation lesson."""

from sim.runtime.lesson import Preset

PRESETS = (
    Preset(
        "C3’s backup",
        "C3 pays −2, then reaches Pass with probability 0.6 or the Pub with 0.4. Click any state.",
        {"gamma": 1, "state": "C3", "places": 1},
    ),
    Preset(
        "Short-sighted",
        "At γ = 0 a value is just the next reward. Drag γ up, and Facebook becomes the worst place.",
        {"view": "curves", "gamma": 0, "state": "FB"},
    ),
    Preset(
        "Value spreads",
        "Play: news of the corners travels one cell a sweep. The slides print sweep 2’s −1.75 as −1.7.",
        {"view": "iteration", "model": "gridworld_4x4", "gamma": 1, "state": "r0c1", "step": 0},
    ),
)
