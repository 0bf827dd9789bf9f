"""Every page, in the menu's order. A request can select only a key of this table."""

from functools import cache
from importlib import import_module
from threading import RLock
from typing import Any, NamedTuple

from sim.common.errors import create_unknown_name_error
from sim.runtime.lesson import Lesson

PLANNING_GROUP = "With a model"
PREDICTION_GROUP = "From experience"


class CatalogEntry(NamedTuple):
    title: str
    summary: str
    group: str = ""  # the menu that lists it; a page with none is a tool, and has no file export


CATALOG = {
    "": CatalogEntry("Bellman Lab", ""),
    "markov_chain": CatalogEntry(
        "Markov chains", "Where you go next depends only on where you are.", PLANNING_GROUP
    ),
    "returns": CatalogEntry("Returns", "A return is one sample. A value is their mean.", PLANNING_GROUP),
    "bellman": CatalogEntry(
        "Bellman equation", "A value is a reward plus the value of what follows.", PLANNING_GROUP
    ),
    "mdp": CatalogEntry(
        "Decisions", "A policy turns a decision process into a reward process.", PLANNING_GROUP
    ),
    "optimality": CatalogEntry("Optimality", "Put a max where the average was.", PLANNING_GROUP),
    "monte_carlo": CatalogEntry("Monte Carlo", "Average the returns that you saw.", PREDICTION_GROUP),
    "temporal_difference": CatalogEntry(
        "Temporal difference", "Update a guess towards a guess.", PREDICTION_GROUP
    ),
    "mc_vs_td": CatalogEntry(
        "MC vs TD", "The same episodes, two ways to learn. Which one moves first?", PREDICTION_GROUP
    ),
    "certainty_equivalence": CatalogEntry(
        "Certainty equivalence", "Count a model, then solve it as if it were true.", PREDICTION_GROUP
    ),
    "batch": CatalogEntry("Batch learning", "The same data for ever, and two answers.", PREDICTION_GROUP),
    "bias_variance": CatalogEntry("Bias and variance", "A thousand learners at once.", PREDICTION_GROUP),
    "your_model": CatalogEntry("Your model", "Type it, paste it or upload it."),
    "practice": CatalogEntry("Practice", "Endless questions for pencil and paper."),
    "tours": CatalogEntry("Tours", "Scenes in order, for a clicker."),
}

_IMPORT_LOCK = RLock()  # lessons share packages, and threads that import them concurrently can deadlock


@cache
def load_lesson(path: str) -> Lesson[Any]:
    """Import `LESSON` from `sim/lessons/<path>/lesson.py` on first use, for a fast start."""
    if path not in CATALOG:
        raise create_unknown_name_error("lesson", path, filter(None, CATALOG))
    with _IMPORT_LOCK:
        return import_module(f"sim.lessons.{path or 'home'}.lesson").LESSON
