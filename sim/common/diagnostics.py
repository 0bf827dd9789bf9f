"""Messages for users, with a stable code and named parameters for programs."""

from collections.abc import Mapping
from string.templatelib import Interpolation, Template, convert
from typing import Self


class Diagnostic(str):
    """An English message that also carries its `code` and `parameters`.

    The message is one literal or t-string of whole sentences, so that it can be translated as a unit.
    `parameters` maps each interpolated expression to its value.
    """

    code: str
    parameters: Mapping[str, object]

    def __new__(cls, code: str, message: str | Template) -> Self:
        parts = (message,) if isinstance(message, str) else tuple(message)
        diagnostic = super().__new__(cls, "".join(map(_format_part, parts)))
        diagnostic.code = code
        diagnostic.parameters = {x.expression: x.value for x in parts if isinstance(x, Interpolation)}
        return diagnostic

    def __getnewargs__(self) -> tuple[str, str]:  # type: ignore[override]
        return self.code, str(self)


def _format_part(part: str | Interpolation[object]) -> str:
    return part if isinstance(part, str) else format(convert(part.value, part.conversion), part.format_spec)


def select_plural[T](count: float, singular: T, plural: T) -> T:
    """One of two complete phrases or sentences, by the grammatical number of `count`."""
    return singular if count == 1 else plural
