"""The running mean of returns against the number of episodes, on a logarithmic axis."""

import math
from dataclasses import dataclass

import numpy as np
from markupsafe import Markup

from sim.common.arrays import FloatArray
from sim.lessons.shared.trajectories.log_axis import (
    MIN_AXIS_COUNT,
    compute_log_ticks,
    select_log_spaced_counts,
)
from sim.rendering.cards import render_card
from sim.rendering.charts import Chart, compute_range
from sim.rendering.markup import join_lines, render_element
from sim.rendering.numbers import format_fixed

BAND_POINT_COUNT = 30
FIRST_VISIBLE_BAND_POINT = 8  # the y range clips the wider band before it


@dataclass(frozen=True, eq=False)
class MeanChart:
    """The data and the marks that do not depend on the cursor."""

    running_means: FloatArray  # [episode]
    true_value: float
    chart: Chart
    curve: Markup
    true_value_marks: Markup


def create_mean_chart(running_means: FloatArray, true_value: float, standard_deviation: float) -> MeanChart:
    """`standard_deviation` is that of one return."""
    counts, axis_count = select_log_spaced_counts(len(running_means)), max(len(running_means), MIN_AXIS_COUNT)
    means, band_counts = running_means[counts - 1], np.geomspace(1, axis_count, BAND_POINT_COUNT)
    half_widths = 2 * standard_deviation / np.sqrt(band_counts)
    band_low, band_high = true_value - half_widths, true_value + half_widths
    band_extent = [band_low[FIRST_VISIBLE_BAND_POINT], true_value, band_high[FIRST_VISIBLE_BAND_POINT]]
    chart = Chart(
        (0, math.log10(axis_count)),
        compute_range(means, band_extent),
        compute_log_ticks(axis_count),
        is_x_log=True,
        figure_axis_titles=("episodes", "mean return"),
    )
    marks = []
    if math.isfinite(true_value):
        marks = [
            chart.render_band(np.log10(band_counts), band_low, band_high, "teal", name="true value"),
            chart.render_horizontal_rule(true_value, "teal", name="true value"),
        ]
    curve = chart.render_line(np.log10(counts), means, "crimson", name="mean")
    return MeanChart(
        running_means, true_value, chart, curve, render_element("g", join_lines(marks), class_="answer")
    )


def render_mean_card(mean_chart: MeanChart, episode_count: int) -> Markup:
    chart, title = mean_chart.chart, "The mean so far"
    labels = [(mean_chart.true_value, f"v {format_fixed(mean_chart.true_value)}", "teal")]
    if episode_count:
        mean = float(mean_chart.running_means[episode_count - 1])
        labels.append((mean, f"mean {format_fixed(mean)}", "crimson"))
    drawing = chart.render(
        title,
        mean_chart.curve,
        chart.render_future_overlay(math.log10(episode_count or 1)),
        mean_chart.true_value_marks,
        chart.render_end_labels(labels),
        right_margin=6.8,
    )
    return render_card(title, "by episodes; the band is two standard errors each way", drawing)
