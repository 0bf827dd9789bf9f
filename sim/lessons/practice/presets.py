"""The "Try this" links of the practice page."""

from sim.runtime.lesson import Preset

PRESETS = (
    Preset(
        "First or every visit",
        "The two estimates always differ here. Try the other one as your answer, and read the diagnosis.",
        {"kind": "first_visit_mc"},
    ),
    Preset(
        "Batch TD",
        "Batch TD and batch MC always differ here. Count the model first, then solve it from the end.",
        {"kind": "batch_td"},
    ),
    Preset(
        "The Student MRP",
        "Questions on the lecture’s own example. Values are rounded to one decimal, as on the slides.",
        {"model": "student_mrp"},
    ),
)
