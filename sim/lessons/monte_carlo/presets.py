"""The lesson's "Try this" links."""

from sim.runtime.lesson import Preset

PRESETS = (
    Preset(
        "Mars rover",
        "s2 is visited twice, so V(s2) is γ² against (γ² + γ)/2. The 2025 slides print first-visit as "
        "[1, γ, γ²]; counting the steps gives [1, γ², γ³].",
        {"data": "mars_rover_lecture3", "rate": "mean", "view": "formulas", "state": "s2"},
    ),
    Preset(
        "The plain mean",
        "At α = 1/N, nudging V towards each return gives exactly the sum over the count, G(s)/N(s). "
        "Choose a constant α and the two rows part.",
        {"data": "student_slides", "gamma": 0.5, "rate": "mean"},
    ),
    Preset(
        "Forgetting",
        "With a constant α, each new return shrinks every older weight by 1 − α. Drag α; then choose "
        "α = 1/N, where all weigh the same.",
        {"episodes": 8, "alpha": 0.3, "view": "weights"},
    ),
    Preset(
        "Convergence",
        "Drag p. Up to ½ the estimate stays noisy; above 1 the steps die out before it arrives.",
        {"episodes": 1000, "rate": "power", "view": "steps"},
    ),
)
