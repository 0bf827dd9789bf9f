"""The chart of the largest error of each sweep, on a logarithmic axis."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from markupsafe import Markup
from numpy.typing import ArrayLike

from sim.common.arrays import FloatArray
from sim.lessons.shared.planning.backup import ROOT_COLOR
from sim.planning import SweepHistory
from sim.rendering.cards import render_card
from sim.rendering.charts import Chart
from sim.rendering.markup import Content
from sim.rendering.numbers import format_compact

MIN_ERROR = 1e-4  # smaller errors are plotted at this value
MAX_POINTS = 100


class ErrorPlot(NamedTuple):
    """The part of the chart that does not depend on the cursor."""

    title: str
    hint: str
    chart: Chart
    lines: Content
    name: str  # of the selected run
    errors: FloatArray  # [sweep], of the selected run


def build_error_plot(histories: Mapping[str, SweepHistory], name: str, comparison_hint: str) -> ErrorPlot:
    """A line for each of `histories`, by name. It plots changes instead if an exact value is not finite."""
    if np.isfinite(histories[name].true_values).all():
        title, hint, y_title = "Largest error by sweep", comparison_hint, "largest error"
        errors = {key: history.max_errors for key, history in histories.items()}
    else:
        title, hint, y_title = "Largest change by sweep", "some values have no finite limit", "largest change"
        errors = {key: history.max_changes for key, history in histories.items()}
    log_errors = {key: _compute_logarithm(values) for key, values in errors.items()}
    all_log_errors = np.concatenate(list(log_errors.values()))
    low, high = math.floor(np.nanmin(all_log_errors)), math.floor(np.nanmax(all_log_errors)) + 1
    exponents = range(high, low - 1, -math.ceil((high - low) / 3))
    chart = Chart(
        (0, max(map(len, errors.values())) - 1),
        (low, high),
        y_ticks=[(exponent, _format_power_of_ten(exponent)) for exponent in exponents],
        is_y_log=True,
        figure_axis_titles=("sweep", y_title),
    )
    lines = []
    for key, ys in log_errors.items():
        sweeps = np.unique(np.linspace(0, len(ys) - 1, MAX_POINTS).round()).astype(int)
        color, style = (ROOT_COLOR, "") if key == name else ("muted", "thin dashed")
        lines.append(chart.render_line(sweeps, ys[sweeps], color, style, name=key))
    return ErrorPlot(title, hint, chart, lines, name, errors[name])


def render_error_card(plot: ErrorPlot, sweep: int) -> Markup:
    chart, error = plot.chart, float(plot.errors[sweep])
    y = float(_compute_logarithm(error))
    labels = [] if math.isnan(error) else [(y, format_compact(float(f"{error:.3g}")), ROOT_COLOR)]
    marks = (
        plot.lines,
        chart.render_vertical_rule(sweep),
        chart.render_point(sweep, y, ROOT_COLOR, name=plot.name),
        chart.render_end_labels(labels),
    )
    return render_card(plot.title, plot.hint, chart.render(plot.title, marks, right_margin=5))


def _compute_logarithm(errors: ArrayLike) -> FloatArray:
    return np.log10(np.maximum(errors, MIN_ERROR))


def _format_power_of_ten(exponent: int) -> str:
    return format_compact(10.0**exponent) if exponent < 4 else f"1e{exponent}"
