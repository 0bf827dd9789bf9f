"""The built-in models and data sets. Untrusted names are safe: only the listed files are opened."""

import json
from dataclasses import replace
from functools import cache

from sim.common.errors import create_unknown_name_error
from sim.common.paths import ASSETS_DIRECTORY
from sim.formats.models.model_json import parse_model_json
from sim.mdp import Model
from sim.mdp.episodes import Episode, Episodes, Step

# In teaching order.
MODEL_NAMES = (
    "student_chain",
    "student_mrp",
    "student_mdp",
    "mars_rover_mrp",
    "mars_rover_mdp",
    "random_walk_5",
    "random_walk_19",
    "gridworld_4x4",
    "gridworld_5x5",
    "recycling_robot",
    "singh_sutton_two_state",
)
DATA_SET_NAMES = ("student_slides", "mars_rover_lecture3", "ab", "driving_home", "aliased")


def built_in_models() -> dict[str, str]:
    """List the built-in models.

    Returns
    -------
    dict of str to str
        Each name that `load_model` accepts and its title, in teaching order.
    """
    return {name: load_built_in_model(name).title for name in MODEL_NAMES}


def built_in_episodes() -> dict[str, str]:
    """List the built-in data sets.

    Returns
    -------
    dict of str to str
        Each name that `load_episodes` accepts and its title, in teaching order.
    """
    return {name: load_built_in_episodes(name).title for name in DATA_SET_NAMES}


@cache
def load_built_in_model(name: str) -> Model:
    """The model called `name`. Raises InputError if it is not in `MODEL_NAMES`."""
    if name not in MODEL_NAMES:
        raise create_unknown_name_error("built-in model", name, MODEL_NAMES)
    return parse_model_json(_read_asset("models", name))


@cache
def load_built_in_episodes(name: str) -> Episodes:
    """The data set called `name`. Raises InputError if it is not in `DATA_SET_NAMES`."""
    if name not in DATA_SET_NAMES:
        raise create_unknown_name_error("built-in data set", name, DATA_SET_NAMES)
    document = json.loads(_read_asset("episodes", name))
    episodes = (Episode(Step(*step) for step in steps) for steps in document["episodes"])
    return replace(
        Episodes.from_steps(episodes, document["states"]),
        title=document["title"],
        credit=document["credit"],
        initial=document.get("initial", {}),
    )


def _read_asset(directory: str, name: str) -> str:
    return (ASSETS_DIRECTORY / directory / f"{name}.json").read_text(encoding="utf-8")
