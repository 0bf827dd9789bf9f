"""Presets for the claims of the lecture and the experiments of the textbook."""

from sim.runtime.lesson import Preset

_TWO_STATE_QUERY: dict[str, str | float] = {
    "model": "singh_sutton_two_state",
    "gamma": 1,
    "scale": "linear",
    "epsilon": 0.5,
}

PRESETS = (
    Preset(
        "First vs every",
        "First-visit is unbiased. "
        "Every-visit is off by −1/(n + 1) after n episodes, yet its MSE is lower up to n = 6.",
        {
            **_TWO_STATE_QUERY,
            "methods": "first_visit_mc,every_visit_mc",
            "rate": "mean",
            "episodes": 4,
            "runs": 10_000,
        },
    ),
    Preset(
        "α = 1",
        "Only the latest return counts: "
        "unbiased, yet no closer after 100 episodes than after one. So it is inconsistent.",
        {**_TWO_STATE_QUERY, "methods": "first_visit_mc", "alpha": 1, "episodes": 100},
    ),
    Preset(
        "TD’s bias",
        "Both start at 10. "
        "At α = 1/N, MC forgets that at once; TD bootstraps from it, and its bias fades slowly.",
        {"methods": "first_visit_mc,td", "rate": "mean", "initial": 10, "episodes": 100},
    ),
    Preset(
        "Example 6.2",
        "TD beats MC at each of these step sizes. "
        "A larger α learns faster, and then hovers further from the truth.",
        {"view": "example_6_2"},
    ),
    Preset(
        "Figure 6.2",
        "Even refitted to all its data, MC trails TD: TD uses the Markov property, and here it holds.",
        {"view": "figure_6_2"},
    ),
    Preset(
        "Figure 7.2",
        "Neither end of the dial from TD to MC is best, and the larger n is, the smaller the best α.",
        {"view": "figure_7_2"},
    ),
)
