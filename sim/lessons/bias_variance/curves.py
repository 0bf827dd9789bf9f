"""Statistics by episode, drawn as lines with confidence bands."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from markupsafe import Markup

from sim.common.arrays import FloatArray, IntArray
from sim.lessons.bias_variance.sampling_error import MARGIN_STANDARD_ERRORS, ROUNDOFF_TOLERANCE
from sim.lessons.bias_variance.series import DIVERGENCE_THRESHOLD, Series
from sim.rendering.charts import Chart, Range, compute_range
from sim.rendering.markup import render_element

MAX_CURVE_POINTS = 100
END_LABEL_GAP = 14  # percent of a chart's height
RMS_AXIS_TITLES = ("episodes", "RMS error")


class Curve(NamedTuple):
    """A statistic and the bounds of its confidence band. Each array is [episode]."""

    values: FloatArray
    low: FloatArray
    high: FloatArray


@np.errstate(all="ignore")
def compute_curve(values: FloatArray, standard_errors: FloatArray, maximum: float = math.inf) -> Curve:
    """For a nonnegative statistic: the band is clipped to [0, `maximum`]."""
    margins = MARGIN_STANDARD_ERRORS * np.nan_to_num(standard_errors)
    return Curve(values, np.maximum(values - margins, 0), np.minimum(values + margins, maximum))


def compute_rms_curves(all_series: Iterable[Series]) -> list[Curve]:
    return [compute_curve(series.statistics.rms, series.statistics.rms_se) for series in all_series]


def compute_episode_range(episode_count: int) -> Range:
    return (1, episode_count) if episode_count > 1 else (0.5, 1.5)


def compute_value_range(curves: Iterable[Curve]) -> Range:
    maximum = max(float(curve.values[curve.values < DIVERGENCE_THRESHOLD].max(initial=0)) for curve in curves)
    return compute_range(0, maximum if maximum > ROUNDOFF_TOLERANCE else 1)


def compute_label_margin(all_series: Iterable[Series]) -> float:
    """The right margin, in em, for each series' label followed by its final value."""
    return 3.9 + 0.5 * max(len(series.chart_label) for series in all_series)


def render_curves(chart: Chart, curves: Sequence[Curve], all_series: Sequence[Series]) -> Markup:
    """Every band, then every line. A single episode is drawn as a horizontal line across the chart."""
    episode_count = len(curves[0].values)
    indices = _select_episode_indices(episode_count)
    xs = indices + 1 if episode_count > 1 else np.array(chart.x_range)
    bands, lines = [], []
    for series_index, (curve, series) in enumerate(zip(curves, all_series, strict=True)):
        values, low, high = (array[indices] for array in curve)
        is_finite, color, name = np.isfinite(low + high), series.color, series.label
        bands.append(chart.render_band(xs[is_finite], low[is_finite], high[is_finite], color, name=name))
        lines.append(
            chart.render_line(xs, values, color, series.line_style, name=name, data_link=f"m{series_index}")
        )
    return render_element("g", bands, lines, class_="answer")


def _select_episode_indices(episode_count: int) -> IntArray:
    if episode_count == 1:
        return np.zeros(2, np.int64)
    if episode_count <= MAX_CURVE_POINTS:
        return np.arange(episode_count)
    # Quadratic spacing keeps the early episodes, where the curves change fastest.
    positions = np.linspace(0, 1, MAX_CURVE_POINTS) ** 2 * (episode_count - 1)
    return np.unique(positions.round().astype(np.int64))
