"""Statistics with their sampling error: the displayed margin, and whether a bias is significant."""

import math
from enum import Enum, auto
from typing import NamedTuple

from sim.experiments import Statistics
from sim.rendering.numbers import add_plus_sign, format_fixed

MARGIN_STANDARD_ERRORS = 2  # the half-width of a band or a ±: a confidence interval of about 95%
SIGNIFICANT_STANDARD_ERRORS = 3  # an unbiased method exceeds this once in 370 experiments
ROUNDOFF_TOLERANCE = 1e-9


class BiasVerdict(Enum):
    UNDEFINED = auto()  # the bias or its standard error is not finite, as with a single run
    WITHIN_NOISE = auto()
    INCONCLUSIVE = auto()
    SIGNIFICANT = auto()


class FinalErrors(NamedTuple):
    """One state's error statistics after the last episode."""

    bias: float
    bias_se: float
    variance: float
    mse: float

    @property
    def verdict(self) -> BiasVerdict:
        if not math.isfinite(self.bias + self.bias_se):
            return BiasVerdict.UNDEFINED
        if abs(self.bias) > SIGNIFICANT_STANDARD_ERRORS * self.bias_se + ROUNDOFF_TOLERANCE:
            return BiasVerdict.SIGNIFICANT
        if abs(self.bias) > MARGIN_STANDARD_ERRORS * self.bias_se + ROUNDOFF_TOLERANCE:
            return BiasVerdict.INCONCLUSIVE
        return BiasVerdict.WITHIN_NOISE


def get_final_errors(statistics: Statistics, state: int) -> FinalErrors:
    arrays = statistics.bias, statistics.bias_se, statistics.variance, statistics.mse
    return FinalErrors(*(float(array[-1, state]) for array in arrays))


def select_decimal_digits(magnitude: float) -> int:
    """Enough to show two or three significant digits of a number of this `magnitude`."""
    if magnitude >= 1 or not magnitude > ROUNDOFF_TOLERANCE:
        return 2
    return 3 if magnitude >= 0.01 else 4


def format_with_margin(
    value: float, standard_error: float, decimal_digits: int | None = None, *, is_signed: bool = False
) -> str:
    """Such as "0.250 ± 0.012". The margin is omitted if `standard_error` is not finite, as for one run."""
    if not math.isfinite(value):
        return "–"
    if decimal_digits is None:
        decimal_digits = select_decimal_digits(max(abs(value), standard_error))
    text = format_fixed(value, decimal_digits)
    text = add_plus_sign(text) if is_signed else text
    if not math.isfinite(standard_error):
        return text
    return f"{text} ± {format_fixed(MARGIN_STANDARD_ERRORS * standard_error, decimal_digits)}"
