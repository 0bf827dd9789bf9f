"""Bellman Lab's engine: models, sampling, exact values and learning from episodes.

Public names are imported lazily, so that `bellmanlab --help` and the first page need not import numba.
"""

from importlib import import_module
from typing import Any

_MODULE_BY_NAME = {
    "InputError": "sim.common.errors",
    "Model": "sim.mdp",
    "Episodes": "sim.mdp.episodes",
    "load_model": "sim.formats",
    "parse_model": "sim.formats",
    "save_model": "sim.formats",
    "load_episodes": "sim.formats",
    "parse_episodes": "sim.formats",
    "sample": "sim.mdp.sampling",
    "solve": "sim.planning",
    "optimize": "sim.planning",
    "evaluate": "sim.prediction",
    "experiment": "sim.experiments",
    "figure": "sim.rendering.figures.notebook",
}
__all__ = list(_MODULE_BY_NAME)


def __getattr__(name: str) -> Any:
    if name not in _MODULE_BY_NAME:
        raise AttributeError(f"module 'sim' has no attribute {name!r}")
    return getattr(import_module(_MODULE_BY_NAME[name]), name)


def __dir__() -> list[str]:
    return __all__
