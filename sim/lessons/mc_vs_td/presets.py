"""The lesson's "Try this" links."""

from sim.runtime.lesson import Preset

PRESETS = (
    Preset(
        "First episode",
        "Step forward. TD moves at once, but only one state; Monte Carlo stays still, then moves all.",
        {"episodes": 1, "step": 0},
    ),
    Preset(
        "Large α",
        "Both chase the latest episode. A whole return is noisier than one reward, so Monte Carlo "
        "jumps further.",
        {"episodes": 100, "alpha": 0.5},
    ),
    Preset(
        "Small α",
        "Both errors settle low, and neither reaches 0 at a constant α. Drag α to trade speed for noise.",
        {"episodes": 1000, "alpha": 0.02},
    ),
    Preset(
        "Driving home",
        "Step through the drive. TD mends each forecast towards the next one; Monte Carlo must get "
        "home first, then mends them all towards 43 minutes.",
        {"data": "driving_home", "gamma": 1, "alpha": 1, "step": 0},
    ),
)
