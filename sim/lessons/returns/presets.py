"""The "Try this" links of /returns."""

from sim.lessons.shared.trajectories.parameters import SLIDES_DATASET
from sim.runtime.lesson import Preset

PRESETS = (
    Preset(
        "The slide’s returns",
        "Four episodes from C1 at γ = ½, and four different returns. The slide calls them v₁, "
        "but each is one sample of G₁.",
        {"data": SLIDES_DATASET, "gamma": 0.5, "step": 4},
    ),
    Preset(
        "Short-sighted",
        "At γ = 0 only the first reward counts. Drag γ up until passing is worth three classes.",
        {"data": SLIDES_DATASET, "gamma": 0, "step": 4},
    ),
    Preset(
        "Pile them up",
        "Press Play. Hardly any return equals the value, yet their mean closes in on it.",
        {"view": "value", "episodes": 500, "step": 1},
    ),
    Preset(
        "For ever",
        "At γ = 1 the sum falls without limit. Drag γ just below 1, and it has one.",
        {"view": "discount", "gamma": 1},
    ),
)
