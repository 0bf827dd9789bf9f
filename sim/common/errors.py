"""The exception for invalid input, and the validation that every entry point shares."""

import math
from collections.abc import Iterable
from difflib import get_close_matches
from itertools import islice
from string.templatelib import Template
from typing import Any

from sim.common.diagnostics import Diagnostic

_MAX_COMPARED_NAMES = 1000
_MAX_LISTED_NAMES = 15
_MAX_QUOTED_LENGTH = 60


class InputError(ValueError):
    """Invalid input. The message names the location and the cause.

    Parameters
    ----------
    code : str
        A stable snake_case identifier of the cause.
    message : str or Template
        Whole sentences. A t-string's interpolations become the diagnostic's parameters.

    Attributes
    ----------
    diagnostic : Diagnostic
        The message, with its `code` and `parameters`.
    """

    def __init__(self, code: str, message: str | Template) -> None:
        self.diagnostic = Diagnostic(code, message)
        super().__init__(str(self.diagnostic))

    @staticmethod
    def from_diagnostic(diagnostic: Diagnostic) -> InputError:
        """An error with the message, code and parameters of `diagnostic`."""
        error = InputError(diagnostic.code, diagnostic)
        error.diagnostic = diagnostic
        return error

    def __reduce__(self) -> tuple[Any, ...]:
        # `args` does not match the parameters of `__init__`, so unpickling must not call it.
        return _allocate_error, (type(self), self.args), vars(self)


def _allocate_error(error_type: type[InputError], arguments: tuple[object, ...]) -> InputError:
    return error_type.__new__(error_type, *arguments)


def locate_error(location: str, error: InputError) -> InputError:
    """A copy of `error` whose message begins with `location`. It keeps the code and the parameters."""
    cause = error.diagnostic
    located_error = InputError(cause.code, t"{location}: {cause}")
    located_error.diagnostic.parameters = {**cause.parameters, "location": location}
    return located_error


def validate_number(name: str, value: object, minimum: float = -math.inf, maximum: float = math.inf) -> float:
    """Return `value` as a finite float within [minimum, maximum], or raise an error that names `name`."""
    number = _convert_to_float(value)
    if math.isfinite(number) and minimum <= number <= maximum:
        return number
    actual = quote_value(value)
    if math.isinf(maximum - minimum):
        raise InputError("invalid_finite_number", t"{name} must be a finite number, not {actual}.")
    raise InputError(
        "invalid_number", t"{name} must be a number from {minimum:g} to {maximum:g}, not {actual}."
    )


def validate_integer(name: str, value: Any, minimum: int, maximum: int) -> int:
    """Return `value` as an int within [minimum, maximum]. An integral float, such as 1e3, is accepted."""
    if math.isfinite(_convert_to_float(value)) and int(value) == value and minimum <= int(value) <= maximum:
        return int(value)
    actual = quote_value(value)
    raise InputError(
        "invalid_integer", t"{name} must be a whole number from {minimum:,} to {maximum:,}, not {actual}."
    )


def _convert_to_float(value: Any) -> float:
    """A real number of any type as a float; NaN for anything else, including text."""
    try:
        return math.nan if isinstance(value, (str, bytes)) else float(value)
    except TypeError, ValueError, OverflowError:
        return math.nan


def create_unknown_name_error(kind: str, name: object, known_names: Iterable[str]) -> InputError:
    """The error for a `name` that is not in `known_names`, with the closest match or else the first few."""
    candidates = list(islice(known_names, _MAX_COMPARED_NAMES))
    matches = [candidate for candidate in candidates if candidate.casefold() == str(name).casefold()]
    matches = matches or get_close_matches(str(name)[:100], candidates, n=1)
    name = quote_value(name)
    if matches:
        suggestion = matches[0]
        return InputError("unknown_name", t"There is no {kind} {name}. Did you mean {suggestion!r}?")
    choices = ", ".join(candidates[:_MAX_LISTED_NAMES]) + (
        ", …" if len(candidates) > _MAX_LISTED_NAMES else ""
    )
    return InputError("unknown_name", t"There is no {kind} {name}. Choose from: {choices}.")


def quote_value(value: object) -> str:
    """Format `value` for a message: a string in quotes, and anything long truncated."""
    text = repr(value) if isinstance(value, str) else str(value)
    return text if len(text) <= _MAX_QUOTED_LENGTH else text[: _MAX_QUOTED_LENGTH - 1] + "…"
