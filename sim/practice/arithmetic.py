"""Exact arithmetic shared by the question generators."""

import math
from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import lru_cache

from sim.common.arrays import FloatArray

HALF, ONE = Fraction(1, 2), Fraction(1)


@lru_cache(maxsize=4096)
def convert_to_fraction(value: float) -> Fraction:
    """The fraction that `value` approximates: 1/10 for 0.1, and 1/3 for 0.3333333333333333."""
    nearest = Fraction(value).limit_denominator(1000)
    return nearest if abs(nearest - Fraction(value)) <= abs(value) * 1e-12 else Fraction(f"{value:.12g}")


def compute_return(rewards: Sequence[Fraction], gamma: Fraction) -> Fraction:
    return sum((reward * gamma**index for index, reward in enumerate(rewards)), Fraction(0))


def compute_mean(values: Sequence[Fraction]) -> Fraction:
    return sum(values, Fraction(0)) / len(values)


def round_values(values: FloatArray, indices: Iterable[int]) -> dict[int, Fraction]:
    """`values` at `indices`, to one decimal as on the slides, or to two digits if all are small."""
    # The factor rounds halves away from zero, whatever their floating-point error.
    selected = {index: float(values[index]) * (1 + 1e-9) for index in indices}
    largest = max(map(abs, selected.values()), default=0)
    exponent = math.floor(math.log10(largest)) if largest > 1e-12 else 0
    decimal_digits = min(max(1, 1 - exponent), 5 - exponent)
    return {index: round(Fraction(value), decimal_digits) for index, value in selected.items()}


def find_unrounded_answer(true_value: float, answer: Fraction) -> float | None:
    """`true_value`, or None if rounding the given values did not change the `answer`."""
    return None if math.isclose(true_value, answer, rel_tol=1e-9, abs_tol=1e-12) else float(true_value)


def are_distinguishable(first: Fraction, second: Fraction) -> bool:
    """Whether two answers still differ after the rounding that a student would apply."""
    # |first − second| ≥ min(1/50, max(|first|, |second|) / 10), in integers: Fraction is 10 times slower.
    scaled_first, scaled_second = first.numerator * second.denominator, second.numerator * first.denominator
    difference = abs(scaled_first - scaled_second)
    return difference > 0 and (
        50 * difference >= first.denominator * second.denominator
        or 10 * difference >= max(abs(scaled_first), abs(scaled_second))
    )


def is_simple_fraction(value: Fraction) -> bool:
    """Whether `value` has a small denominator, or at most two decimals."""
    return value.denominator <= 12 or 100 % value.denominator == 0
