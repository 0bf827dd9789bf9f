"""A histogram of returns, with markers at their mean and at the true value."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from markupsafe import Markup

from sim.common.arrays import FloatArray, IntArray
from sim.rendering.charts import Chart, Range, compute_range, compute_ticks
from sim.rendering.markup import Content, join_lines, render_element
from sim.rendering.numbers import format_compact, format_fixed

BIN_COUNT = 40
MIN_AXIS_COUNT = 8


class Marker(NamedTuple):
    value: float
    name: str
    color: str


@dataclass(frozen=True, eq=False)
class Histogram:
    """The bins cover all the episodes, so that they stay fixed along the timeline."""

    value_range: Range
    bin_indices: IntArray  # [episode]
    bin_labels: Sequence[str]


def compute_histogram(returns: FloatArray, true_value: float) -> Histogram:
    low, high = compute_range(returns, [true_value], padding=0.04)
    if low == 0:  # `compute_range` adds no padding there, which would put a return of 0 on the boundary
        low -= high / BIN_COUNT
    bin_indices = ((returns - low) / (high - low) * BIN_COUNT).astype(np.int64).clip(0, BIN_COUNT - 1)
    edges = [format_compact(low + (high - low) * index / BIN_COUNT) for index in range(BIN_COUNT + 1)]
    return Histogram((low, high), bin_indices, [f"{start} to {end}" for start, end in pairwise(edges)])


def render_histogram(
    histogram: Histogram, episode_count: int, mean: Marker | None, true_value: Marker
) -> Markup:
    """The first `episode_count` returns, with the latest highlighted. `mean` is None if there is none."""
    (low, high), labels = histogram.value_range, histogram.bin_labels
    counts = np.bincount(histogram.bin_indices[:episode_count], minlength=BIN_COUNT).tolist()
    bin_width, y_max = (high - low) / BIN_COUNT, 1.3 * max(*counts, MIN_AXIS_COUNT)
    chart = Chart(
        (low, high),
        (0, y_max),
        y_ticks=compute_ticks((0, y_max), 5, integers_only=True),
        x_title="return",
        figure_axis_titles=("", "episodes"),
    )

    def render_bin(index: int, name: str, color: str, base: int = 0) -> Markup:
        center = low + (index + 0.5) * bin_width
        return chart.render_bar(
            center, counts[index], color, 0.9 * bin_width, base, name=name, category=labels[index]
        )

    bars = join_lines([render_bin(index, "episodes", "muted") for index in range(BIN_COUNT)])
    marks: list[Content] = [render_element("g", bars, data_series="counts")]
    if mean is not None:
        latest_index = int(histogram.bin_indices[episode_count - 1])
        latest_bar = render_bin(latest_index, "latest episode", "purple", counts[latest_index] - 1)
        marks.append(render_element("g", latest_bar, data_series="latest"))
        marks.append(_render_marker(chart, mean, true_value, 0.88 * y_max))
    marks.append(_render_marker(chart, true_value, mean or true_value, 0.96 * y_max))
    return chart.render("Histogram of the returns", marks)


def _render_marker(chart: Chart, marker: Marker, other_marker: Marker, label_y: float) -> Content:
    """A vertical rule. Its label is on the side away from `other_marker`, unless that is near the edge."""
    value, name, color = marker
    if not math.isfinite(value):
        return None
    is_label_left = chart.scale_x(value) > (25 if value < other_marker.value else 75)
    offset, anchor = (-0.015, "end") if is_label_left else (0.015, "start")
    label_x = value + (chart.x_range[1] - chart.x_range[0]) * offset
    label = chart.render_label(label_x, label_y, f"{name} {format_fixed(value)}", color, anchor)
    return render_element("g", chart.render_vertical_rule(value, color, name=name), label, class_="answer")
