"""The "Try this" links of the decisions lesson."""

from sim.runtime.lesson import Preset

PRESETS = (
    Preset(
        "C3’s backup",
        "Half the time C3 studies for 10; half the time it goes to the Pub, which leads three ways.",
        {"state": "C3", "backup": "v_from_v", "places": 1},
    ),
    Preset(
        "Never quit",
        "This policy never leaves Facebook, so at γ = 1 it loses without limit. Lower γ, or let it quit.",
        {"policy": '{"FB":"Facebook"}', "state": "FB"},
    ),
    Preset(
        "1,000 episodes",
        "Single returns vary widely, but their mean nears the start’s value. Drag π and both move.",
        {"view": "episodes", "episodes": 1000, "state": "C1"},
    ),
)
