"""Input errors that have a location in a text."""

from collections.abc import Iterator
from contextlib import contextmanager

from sim.common.diagnostics import Diagnostic
from sim.common.errors import InputError


class TextError(InputError):
    """Invalid input at a known location.

    Attributes
    ----------
    cause : Diagnostic
        The message without its location.
    line : int
        Counted from 1.
    column : int or None
        Counted from 1. In a table or an episode, it counts cells and not characters.
    diagnostic : Diagnostic
        The whole message. It has the code and parameters of `cause`, and also `line` and `column`.
    """

    def __init__(self, cause: Diagnostic, line: int, column: int | None = None) -> None:
        message = t"Line {line}, column {column}: {cause}" if column else t"Line {line}: {cause}"
        super().__init__(cause.code, message)
        self.diagnostic.parameters = {**cause.parameters, "line": line, "column": column}
        self.cause, self.line, self.column = cause, line, column


@contextmanager
def locate_errors(line: int, column: int | None = None) -> Iterator[None]:
    """Convert an InputError raised in the block to a TextError at this location."""
    try:
        yield
    except InputError as error:
        raise TextError(error.diagnostic, line, column) from None
