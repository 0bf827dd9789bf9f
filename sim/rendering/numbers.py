"""Number formatting for pages and links."""

import math
from functools import lru_cache

from sim.common.expressions import MINUS


def format_fixed(value: float, decimal_digits: int = 2) -> str:
    """A value with `decimal_digits` decimals: −2.50, 0.00, ∞, undefined."""
    if abs(value) < 1e6:
        # The factor rounds halves away from zero, as on paper: 0.125 is 0.13.
        return f"{float(value) * (1 + 1e-12):z.{decimal_digits}f}".replace("-", MINUS)
    if math.isfinite(value):
        return f"{value:.2e}".replace("e+0", "e").replace("e+", "e").replace("-", MINUS)
    return "undefined" if math.isnan(value) else "∞" if value > 0 else f"{MINUS}∞"


@lru_cache(maxsize=4096)
def format_compact(value: float) -> str:
    """A given number, such as a reward or γ, without trailing zeros: −2, 0.9, 0.3333."""
    if not math.isfinite(value):
        return format_fixed(value)
    return f"{value:z.{4 if abs(value) < 100 else 6}g}".replace("-", MINUS)


def add_plus_sign(text: str) -> str:
    """A formatted number with its sign: +4.00."""
    return text if text.startswith((MINUS, "undefined")) or not text.strip("0.") else f"+{text}"


def parenthesize_negative(text: str) -> str:
    """A formatted number that can follow an operator: (−1.50)."""
    return f"({text})" if text.startswith(MINUS) else text


def parse_displayed_number(text: str) -> float:
    """The value of a formatted number; NaN for ∞ and "undefined"."""
    try:
        return float(text.replace(MINUS, "-"))
    except ValueError:
        return math.nan


def round_as_displayed(value: float) -> float:
    """The number that `format_fixed` displays."""
    return parse_displayed_number(format_fixed(value))


def is_exact(text: str, value: float) -> bool:
    """Whether `text` equals `value`, up to floating-point error."""
    return not math.isfinite(value) or math.isclose(
        parse_displayed_number(text), value, rel_tol=1e-11, abs_tol=1e-12
    )


def format_equality_sign(text: str, value: float) -> str:
    """ " = " if the formatted result `text` equals `value`, the other side; otherwise " ≈ "."""
    return " = " if is_exact(text, value) else " ≈ "


def format_link_number(value: float) -> str:
    """A number as links and the player format it: 1, not 1.0."""
    return f"{value:z.15g}"
