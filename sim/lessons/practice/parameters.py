"""The link parameters of the practice page."""

from dataclasses import dataclass

from sim.lessons.shared.model_parameters import parse_link_model
from sim.mdp import Model
from sim.practice import MAX_SEED, MIXED_KIND, QUESTION_KINDS
from sim.runtime.parameters import (
    ChoiceParameter,
    CustomParameter,
    IntegerParameter,
    TextParameter,
    parse_integer,
)
from sim.runtime.query import QueryReader

KIND_LABELS = {MIXED_KIND: "Every kind in turn"} | {name: kind.title for name, kind in QUESTION_KINDS.items()}
QUESTION_RESETS = {"answer": "", "step": "0"}  # applied with every change that gives another question


def _parse_seed(text: str) -> int:
    """A worksheet's key may give a negative seed."""
    digits = text.strip().removeprefix("-").removeprefix("−")
    return parse_integer("seed", digits, 0, MAX_SEED) * (1 if digits == text.strip() else -1)


MODEL = CustomParameter("model", parser=lambda text: parse_link_model(text) if text else None)
KIND = ChoiceParameter("kind", MIXED_KIND, choices=KIND_LABELS)
SEED = CustomParameter("seed", 0, parser=_parse_seed)
ANSWER = TextParameter("answer")
WORKSHEET_KINDS = TextParameter("kinds")
VARIANT_COUNT = IntegerParameter("variants", 4, minimum=1, maximum=100)


@dataclass(frozen=True)
class Parameters:
    view_key: str
    model: Model | None  # None for generated models
    model_text: str
    kind: str
    seed: int
    answer: str
    worksheet_kinds: str
    variant_count: int
    time_slice: int


def parse_parameters(reader: QueryReader) -> Parameters:
    return Parameters(
        reader.view_key,
        reader.read(MODEL),
        reader.read_text(MODEL),
        reader.read(KIND),
        reader.read(SEED),
        reader.read(ANSWER),
        reader.read(WORKSHEET_KINDS),
        reader.read(VARIANT_COUNT),
        reader.read_time_slice(),
    )
