"""The "Try this" links of the optimality lesson."""

from sim.runtime.lesson import Preset

PRESETS = (
    Preset(
        "The slide’s error",
        "The Pub pays +1 before it leads anywhere. The slide’s q* leaves that reward out.",
        {"state": "C3", "action": "Pub", "backup": "q_from_v", "places": 1},
    ),
    Preset(
        "Ties",
        "Many cells have several best moves. All of them are drawn, and any mix of them is optimal.",
        {"model": "gridworld_4x4", "state": "r1c2", "places": 1},
    ),
    Preset(
        "Incomparable",
        "Each policy wins somewhere, so neither is better. Press Optimal: that one is never beaten.",
        {"view": "compare", "policy": '{"C3":"Study","FB":{"Facebook":0.9,"Quit":0.1}}', "rival": ""},
    ),
)
