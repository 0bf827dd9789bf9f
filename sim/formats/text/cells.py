"""Parse the numbers and booleans in cells. `try_parse_*` returns None where `parse_*` raises InputError."""

import math
import re
from collections.abc import Iterable
from functools import lru_cache

from sim.common.errors import InputError, quote_value
from sim.mdp import MAX_REWARD
from sim.mdp.probabilities import ROUNDOFF_TOLERANCE

_MAX_NUMBER_LENGTH = 399  # also bounds the size of the cache's keys
_DECIMAL = r"(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?"
_NUMBER = re.compile(rf"([+-]?) ?({_DECIMAL})(?: ?/ ?({_DECIMAL}))? ?(%?)")
# In 1,250 the separator may be a decimal or a thousands separator. In 1,250.5 and 1.250,5 it is the latter.
_AMBIGUOUS_NUMBER = re.compile(r"\s*[^\w.,]?[1-9][0-9]{0,2}([.,])[0-9]{3}\s*")
_GROUPED_NUMBER = re.compile(
    r"[^\w.,]?[1-9][0-9]{0,2}([., \u00a0\u202f])(?:[0-9]{3}\1)*[0-9]{3}(?!\1)[.,][0-9]+"
)
_TO_ASCII = str.maketrans("−–—‐‑﹣－＋⁄％\u00a0\u202f,．０１２３４５６７８９", "-------+/%  ..0123456789")
_BOOLEANS = {
    **dict.fromkeys(("true", "t", "yes", "y", "wahr", "vrai"), True),
    **dict.fromkeys(("false", "f", "no", "n", "falsch", "faux", ""), False),
}


def try_parse_number(text: str) -> float | None:
    """The value of 0.25, 0,25, 1/4, 25% or −2, or None for any other text."""
    return _try_parse_short_number(text) if len(text) <= _MAX_NUMBER_LENGTH else None


@lru_cache(maxsize=4096)
def _try_parse_short_number(text: str) -> float | None:
    match = _NUMBER.fullmatch(text.translate(_TO_ASCII).strip())
    if not match:
        return None
    sign, numerator, denominator, percent = match.groups()
    divisor = float(denominator or 1) * (100 if percent else 1)
    return float(sign + numerator) / divisor + 0.0 if divisor else None  # adding 0.0 converts -0.0 to 0.0


def parse_reward(text: str) -> float:
    grouped = _GROUPED_NUMBER.fullmatch(text.strip())
    value = try_parse_number(text.replace(grouped[1], "") if grouped else text)
    if value is None:
        cell = quote_value(text)
        raise InputError("non_numeric_reward_cell", t"the reward must be a number, not {cell}.")
    if math.isnan(value) or abs(value) > MAX_REWARD:
        cell, limit = quote_value(text), MAX_REWARD
        raise InputError("reward_cell_out_of_range", t"the reward {cell} is beyond the limit of ±{limit:g}.")
    return value


def parse_probability(text: str) -> float:
    value = try_parse_number(text)
    if value is None or not -ROUNDOFF_TOLERANCE <= value <= 1 + ROUNDOFF_TOLERANCE:
        cell = quote_value(text)
        raise InputError(
            "invalid_probability_cell", t"a probability is from 0 to 1, such as 0.25, 1/4 or 25%, not {cell}."
        )
    return value


def try_parse_flag(text: str) -> bool | None:
    """The value of true, no, 1 or an empty cell, or None for any other text."""
    value = _BOOLEANS.get(text.strip().removeprefix("'").casefold(), try_parse_number(text))
    return bool(value) if value in (0, 1) else None


def parse_flag(text: str) -> bool:
    value = try_parse_flag(text)
    if value is None:
        cell = quote_value(text)
        raise InputError("invalid_flag_cell", t"expected true or false, or 1 or 0, not {cell}.")
    return value


def simplify_number(value: float) -> float | int:
    """`value` as an int where that is exact, so that it is written without .0."""
    return int(value) if value.is_integer() and abs(value) < 1e15 else value


class DecimalSeparators:
    """The decimal separators of a file's unambiguous numbers, which decide how 1,250 or 1.250 is parsed."""

    def __init__(self, cells: Iterable[str], delimiter: str) -> None:
        unambiguous_cells = [cell for cell in cells if not _AMBIGUOUS_NUMBER.fullmatch(cell)]
        used = {separator for separator in ".," if any(separator in cell for cell in unambiguous_cells)}
        self._separators = used or ({".", ","} if delimiter == ";" else {"."})

    def parse_reward(self, text: str) -> float:
        match = _AMBIGUOUS_NUMBER.fullmatch(text)
        if match and match[1] not in self._separators:
            cell, integer, decimal = quote_value(text), text.replace(match[1], "").strip(), f"{text.strip()}0"
            raise InputError(
                "ambiguous_decimal_separator", t"{cell} can be read two ways. Write {integer} or {decimal}."
            )
        return parse_reward(text)
