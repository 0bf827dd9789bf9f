"""Histograms of one state's final estimates over the runs, on bins that all methods share."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from markupsafe import Markup

from sim.common.arrays import FloatArray
from sim.common.expressions import MINUS
from sim.experiments import Statistics
from sim.lessons.bias_variance.series import DIVERGENCE_THRESHOLD, Series, select_final_estimates
from sim.rendering.charts import Chart, compute_range, compute_ticks
from sim.rendering.markup import Content, render_element

MAX_BINS = 64  # across the data, before the range is rounded outward
BIN_ALIGNMENT = 4  # the range is rounded to a multiple of this many bins
MIN_BAR_HEIGHT = 1 / 150  # as a fraction of the chart, so that a single run is visible
AXIS_TITLES = ("final estimate", "fraction of runs")


@dataclass(frozen=True, eq=False)
class Histogram:
    edges: FloatArray  # [bin + 1]
    bin_labels: Sequence[str]  # [bin]
    visited_fractions: FloatArray  # [bin]: runs with data on the state
    unvisited_fractions: FloatArray  # [bin]: runs still at the initial value


def compute_histograms(all_statistics: Sequence[Statistics], state: int) -> list[Histogram]:
    edges = _compute_bin_edges(all_statistics, state)
    edge_labels = [f"{edge:.12g}".replace("-", MINUS) for edge in edges.tolist()]
    bin_labels = [f"{low} to {high}" for low, high in pairwise(edge_labels)]
    return [
        Histogram(edges, bin_labels, *_compute_fractions(statistics, state, edges))
        for statistics in all_statistics
    ]


def render_histogram(histogram: Histogram, series: Series, state: int) -> Markup:
    """The bars, the band within ε of the true value, and rules at the true value and the mean."""
    statistics = series.statistics
    x_range = float(histogram.edges[0]), float(histogram.edges[-1])
    y_max = 1.2 * (float((histogram.visited_fractions + histogram.unvisited_fractions).max()) or 1)
    y_ticks = [(y, f"{y:.0%}") for y, _ in compute_ticks((0, min(y_max, 1)), 3)]
    chart = Chart(x_range, (0, y_max), compute_ticks(x_range, 6), y_ticks, figure_axis_titles=AXIS_TITLES)
    true_value, mean = float(statistics.truth[state]), float(statistics.mean[-1, state])
    tolerance_range = [true_value - statistics.epsilon, true_value + statistics.epsilon]
    return chart.render(
        f"{series.label}: the final estimates",
        chart.render_band(tolerance_range, [0, 0], [y_max, y_max], "muted", name="true value ± ε"),
        _render_bars(chart, histogram, series),
        _render_rules(chart, true_value, mean, series.color),
    )


def _compute_bin_edges(all_statistics: Sequence[Statistics], state: int) -> FloatArray:
    """Bins are centered on round numbers, so that they rarely move as more runs complete."""
    estimates = np.concatenate([select_final_estimates(statistics, state) for statistics in all_statistics])
    bounded_estimates = estimates[np.abs(estimates) < DIVERGENCE_THRESHOLD]
    low, high = compute_range(all_statistics[0].truth[state], bounded_estimates, padding=0.02)
    power = 10 ** math.floor(math.log10((high - low) / MAX_BINS))
    width = next(power * factor for factor in (1, 2, 2.5, 5, 10) if power * factor * MAX_BINS >= high - low)
    first_index = BIN_ALIGNMENT * math.floor(low / width / BIN_ALIGNMENT)
    last_index = BIN_ALIGNMENT * math.ceil(high / width / BIN_ALIGNMENT)
    return width * (np.arange(first_index, last_index + 2) - 0.5)


def _compute_fractions(statistics: Statistics, state: int, edges: FloatArray) -> list[FloatArray]:
    """The fractions of the covered runs in each bin: those with data on `state`, then those without."""
    estimates, is_visited = statistics.final[:, state], statistics.final_visited[:, state]
    run_count = max(len(select_final_estimates(statistics, state)), 1)
    groups = estimates[is_visited], estimates[~is_visited & (not statistics.visited_only)]
    return [np.histogram(group[np.isfinite(group)], edges)[0] / run_count for group in groups]


def _render_bars(chart: Chart, histogram: Histogram, series: Series) -> Markup:
    bin_width = float(histogram.edges[1] - histogram.edges[0])
    bar_width, min_height = 0.9 * bin_width, MIN_BAR_HEIGHT * chart.y_range[1]
    stacked_groups = (
        (series.label, series.color, histogram.visited_fractions.tolist()),
        ("runs with no data", "muted", histogram.unvisited_fractions.tolist()),
    )
    bars = []
    for bin_index, bin_label in enumerate(histogram.bin_labels):
        x, base = chart.x_range[0] + (bin_index + 0.5) * bin_width, 0.0
        for name, color, fractions in stacked_groups:
            if fraction := fractions[bin_index]:
                y = base + max(fraction, min_height)
                bars.append(
                    chart.render_bar(
                        x, y, color, bar_width, base, name=name, category=bin_label, value=fraction
                    )
                )
                base += fraction
    return render_element("g", bars, class_="answer distribution")


def _render_rules(chart: Chart, true_value: float, mean: float, color: str) -> Content:
    """The two labels extend away from each other."""
    label_y = 0.94 * chart.y_range[1]
    true_anchor, mean_anchor = ("end", "start") if mean >= true_value else ("start", "end")
    marks = [
        chart.render_vertical_rule(true_value, "neutral", name="true value"),
        chart.render_label(true_value, label_y, "\xa0true\xa0", "neutral", true_anchor),
    ]
    if abs(mean) < DIVERGENCE_THRESHOLD:
        mean_rule = chart.render_vertical_rule(mean, color, name="mean estimate")
        mean_label = chart.render_label(mean, label_y, "\xa0mean\xa0", color, mean_anchor)
        marks.append(render_element("g", mean_rule, mean_label, class_="answer mean"))
    return marks
