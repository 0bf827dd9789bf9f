"""The blank model, and the "Try this" links."""

from sim.formats import load_built_in_model, parse_model
from sim.lessons.your_model.draft import PROBABILITY, create_draft
from sim.lessons.your_model.draft_encoding import encode_draft
from sim.lessons.your_model.limits import encode_model, encode_text
from sim.mdp import Model, Row
from sim.runtime.lesson import Preset

BLANK_MODEL = Model.from_rows([Row("Start", None, "End", 1.0)], start="Start")
PACKED_BLANK_MODEL = encode_model(BLANK_MODEL)

_WEATHER_MATRIX = "state,Sun,Rain,Storm,reward\nRain,1/2,1/4,1/4,-1\nSun,90%,10%,0,2\nStorm,0,0.8,0.2,-5\n"
_INVALID_DRAFT = create_draft(load_built_in_model("student_mdp")).fill_cells(5, [PROBABILITY], [["0.3"]])

PRESETS = (
    Preset(
        "A matrix",
        "Rows and columns are matched by label, in any order. The Transitions tab has it as a table.",
        {
            "view": "file",
            "model": encode_model(parse_model(_WEATHER_MATRIX)),
            "text": encode_text(_WEATHER_MATRIX),
        },
    ),
    Preset(
        "A mistake",
        "The chances after Pub sum to 1.1. Until you mend one, the last valid model stays drawn.",
        {"draft": encode_draft(_INVALID_DRAFT)},
    ),
    Preset(
        "Exam episodes",
        "Write them as the lectures do: x3 repeats a line, and a closing ... says that it was cut off.",
        {"view": "episodes", "typed": "A → −1 → B → 4\nA, −1, A, −1, B, 0 x3\n(B, 2, A, −1, B ...)"},
    ),
)
