"""A logarithmic x axis for a running mean over 1 … `count` samples."""

import math

import numpy as np

from sim.common.arrays import IntArray
from sim.rendering.charts import Ticks

MIN_AXIS_COUNT = 10  # the axis spans at least one decade
MAX_POINTS = 150


def compute_log_ticks(count: int) -> Ticks:
    """Ticks at base-10 logarithms. A short axis has them at 2 and 5 times each power of ten too."""
    factors = (1, 2, 5) if count <= 200 else (1,)
    values = (factor * 10**exponent for exponent in range(7) for factor in factors)
    return [(math.log10(value), f"{value:,}") for value in values if value <= count]


def select_log_spaced_counts(count: int) -> IntArray:
    """At most `MAX_POINTS` of 1 … `count`, evenly spaced on the axis."""
    if not count:
        return np.zeros(0, np.int64)
    return np.unique(np.geomspace(1, count, MAX_POINTS).round().astype(np.int64))
