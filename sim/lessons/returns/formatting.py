"""Number formatting for returns."""

from sim.rendering.numbers import format_equality_sign, format_fixed, parse_displayed_number


def format_return(value: float) -> str:
    """Two decimals, or three if that is exact: −3.41, but −3.125."""
    text = format_fixed(value, 3)
    is_exact = abs(parse_displayed_number(text) - value) < 1e-12
    return text if is_exact and not text.endswith("0") else format_fixed(value)


def format_return_sign(value: float) -> str:
    """The equality sign that precedes `format_return(value)`."""
    return format_equality_sign(format_return(value), value)
