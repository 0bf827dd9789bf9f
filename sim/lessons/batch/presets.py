"""The lecture's examples."""

from sim.runtime.lesson import Preset

_TRIPLED_AB_EPISODES = "A, 0, B, 0 ×3\nB, 1 ×18\nB, 0 ×3"

PRESETS = (
    Preset(
        "AB",
        "Eight episodes. What is V(A)? Press Play: "
        "MC goes by the one return from A, and TD by where A leads.",
        {"data": "ab", "step": 0},
    ),
    Preset(
        "Random replay",
        "At a constant α, V(B) chases the latest episode and hovers around ¾ for ever. "
        "Lower α, and it hovers closer.",
        {"data": "ab", "procedure": "random", "alpha": 0.1, "state": "B"},
    ),
    Preset(
        "Sums diverge",
        "The AB data three times over: "
        "α·N(B) = 2.4, so each pass overshoots further. “Averaged” divides by N(s).",
        {"data": "typed", "typed": _TRIPLED_AB_EPISODES, "procedure": "summed", "alpha": 0.1, "state": "B"},
    ),
    Preset(
        "Not Markov",
        "X is two states that look alike. The truth is V(L) = 1, V(R) = 0. "
        "MC finds it; TD trusts X, and gives ½ for both.",
        {"data": "aliased"},
    ),
    Preset(
        "Student",
        "Sampled episodes have a truth. "
        "MC always fits the returns better, yet over many seeds TD’s limit is nearer the truth.",
        {"data": "", "model": "student_mrp", "gamma": 0.9, "episodes": 8, "alpha": 0.5},
    ),
)
