"""Parses model files and episodes. Failures are returned, so that invalid text is also parsed only once."""

from dataclasses import dataclass
from typing import Self

from sim.common.cache import memoize
from sim.common.diagnostics import Diagnostic
from sim.common.errors import InputError
from sim.formats import TextError, parse_model
from sim.lessons.shared.episodes.editor import load_typed_source
from sim.lessons.shared.episodes.sources import EpisodeSource
from sim.lessons.your_model.limits import encode_model
from sim.mdp import Model


@dataclass(frozen=True)
class ParseFailure:
    """Cached in place of the exception, whose traceback and context would keep stack frames alive."""

    diagnostic: Diagnostic
    line_number: int | None

    @classmethod
    def from_error(cls, error: InputError) -> Self:
        return cls(error.diagnostic, error.line if isinstance(error, TextError) else None)


@memoize
def try_parse_model(text: str) -> Model | ParseFailure:
    try:
        model = parse_model(text)
        encode_model(model)  # raises if the model exceeds a link's limits
    except InputError as error:
        return ParseFailure.from_error(error)
    return model


@memoize
def try_parse_episodes(typed_text: str, model: Model, layout: str) -> EpisodeSource | ParseFailure:
    try:
        return load_typed_source(typed_text, model, layout)
    except InputError as error:
        return ParseFailure.from_error(error)


def is_invalid_model_file(file_text: str | None) -> bool:
    return file_text is not None and isinstance(try_parse_model(file_text), ParseFailure)
