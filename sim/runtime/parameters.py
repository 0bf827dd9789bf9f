"""Declarations of link parameters. The key is explicit, so renaming Python code never changes a link."""

import math
from collections.abc import Callable, Collection
from dataclasses import dataclass

from sim.common.errors import InputError, create_unknown_name_error, quote_value, validate_number
from sim.rendering.numbers import format_link_number

MAX_INTEGER_DIGITS = 39


class AboveLimitError(InputError):
    """A count above its maximum. The reader falls back to `limit`, so one click too many loses nothing."""

    def __init__(self, name: str, limit: int) -> None:
        super().__init__("above_limit", t"{name} must be at most {limit:,}.")
        self.limit = limit


@dataclass(frozen=True)
class Parameter[T]:
    """One key of a link. `default` is what a link that omits it means, so it is fixed once released."""

    key: str
    default: str | float = ""

    @property
    def default_text(self) -> str:
        return self.default if isinstance(self.default, str) else format_link_number(self.default)

    def parse_text(self, text: str) -> T:
        """Return the value, or raise `InputError`."""
        raise NotImplementedError


@dataclass(frozen=True)
class TextParameter(Parameter[str]):
    def parse_text(self, text: str) -> str:
        return text


@dataclass(frozen=True)
class FloatParameter(Parameter[float]):
    minimum: float = 0
    maximum: float = 1

    def parse_text(self, text: str) -> float:
        return parse_float(self.key, text, self.minimum, self.maximum)


@dataclass(frozen=True, kw_only=True)
class IntegerParameter(Parameter[int]):
    minimum: int = 0
    maximum: int

    def parse_text(self, text: str) -> int:
        return parse_integer(self.key, text, self.minimum, self.maximum)


@dataclass(frozen=True, kw_only=True)
class ChoiceParameter(Parameter[str]):
    choices: Collection[str]

    def parse_text(self, text: str) -> str:
        if text not in self.choices:
            raise create_unknown_name_error(self.key, text, self.choices)
        return text


@dataclass(frozen=True, kw_only=True)
class CustomParameter[T](Parameter[T]):
    """Create one inside `parse_parameters` when its `parser` depends on other parameters."""

    parser: Callable[[str], T]

    def parse_text(self, text: str) -> T:
        return self.parser(text)


def parse_float(name: str, text: str, minimum: float = -math.inf, maximum: float = math.inf) -> float:
    try:
        value: object = float(text.replace("−", "-"))
    except ValueError:
        value = text
    return validate_number(name, value, minimum, maximum)


def parse_integer(name: str, text: str, minimum: int, maximum: int) -> int:
    digits = text.strip()
    is_integer = digits.isascii() and digits.isdigit() and len(digits) <= MAX_INTEGER_DIGITS
    if not is_integer or int(digits) < minimum:
        value = quote_value(text)
        raise InputError(
            "invalid_integer", t"{name} must be a whole number from {minimum:,} to {maximum:,}, not {value}."
        )
    if int(digits) > maximum:
        raise AboveLimitError(name, maximum)
    return int(digits)
