"""Read and write models and episodes.

`load_model`, `load_episodes` and `save_model` access the file system, so they are for scripts and the
command line only. Every other function is safe to call with untrusted text.

    parse.py, files.py, built_in.py   the entry points: from text, from a path, by name
    models/, episodes/                one module or package per format
    tables/, text/                    what the formats share
"""

from sim.formats.built_in import (
    built_in_episodes,
    built_in_models,
    load_built_in_episodes,
    load_built_in_model,
)
from sim.formats.episodes.log.writer import episodes_to_csv
from sim.formats.episodes.notation.layouts import LAYOUTS
from sim.formats.files import load_episodes, load_model, save_model
from sim.formats.models.edge_list import model_to_csv
from sim.formats.models.model_json import model_to_json
from sim.formats.parse import parse_episodes, parse_model
from sim.formats.text.cells import try_parse_number
from sim.formats.text.decoding import decode_text
from sim.formats.text.errors import TextError
from sim.formats.text.spreadsheet import write_csv

__all__ = [
    "LAYOUTS",
    "TextError",
    "built_in_episodes",
    "built_in_models",
    "decode_text",
    "episodes_to_csv",
    "load_built_in_episodes",
    "load_built_in_model",
    "load_episodes",
    "load_model",
    "model_to_csv",
    "model_to_json",
    "parse_episodes",
    "parse_model",
    "save_model",
    "try_parse_number",
    "write_csv",
]
