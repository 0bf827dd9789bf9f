"""Charts with one curve for each run, along the timeline."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from markupsafe import Markup
from numpy.typing import ArrayLike

from sim.common.arrays import FloatArray, IntArray
from sim.common.cache import memoize
from sim.lessons.shared.prediction.runs import MethodRun
from sim.rendering.cards import Hint, render_card
from sim.rendering.charts import Chart, Range, compute_range
from sim.rendering.graph.text import measure_text, truncate_text
from sim.rendering.markup import render_element
from sim.rendering.numbers import format_fixed

MAX_CURVE_POINTS = 160
MAX_SOLVED_VALUES = 5000  # points × states, for a method that solves a model at each point

type SeriesFunction = Callable[[MethodRun, IntArray], FloatArray]  # (run, steps) -> y [step]


@dataclass(frozen=True, eq=False)
class CurveChart:
    """The parts of the chart that do not depend on the cursor."""

    title: str
    hint: str | Hint
    runs: Sequence[MethodRun]
    compute_series: SeriesFunction
    steps: IntArray  # [point]
    series: Sequence[FloatArray]  # [run][point]
    chart: Chart
    lines: Markup
    reference_line: Markup | None
    right_margin: float


def build_curve_chart(
    runs: Sequence[MethodRun],
    compute_series: SeriesFunction,
    title: str,
    hint: str | Hint,
    y_title: str,
    true_value: float = math.nan,
) -> CurveChart:
    """A finite `true_value` is drawn as a reference line."""
    problem, max_points = runs[0].problem, MAX_CURVE_POINTS
    if any(run.method.refits_model for run in runs):
        max_points = min(max(MAX_SOLVED_VALUES // len(problem.episodes.states), 4), max_points)
    last_step = problem.time_step_count
    steps = select_curve_steps(last_step, max_points)
    series = [compute_series(run, steps) for run in runs]
    y_range = compute_clipped_range(true_value, *series)
    chart = Chart((0, last_step), y_range, max_y_tick_count=3, figure_axis_titles=("tuples", y_title))
    style = "stairs" if last_step <= max_points else ""
    lines = [
        chart.render_line(steps, ys, run.color, style, name=run.method.label)
        for run, ys in zip(runs, series, strict=True)
    ]
    reference_line = None
    if math.isfinite(true_value):
        reference_line = chart.render_horizontal_rule(true_value, "neutral", name="true value")
    right_margin = max(measure_end_label_margin(chart, run.label) for run in runs)
    line_group = render_element("g", lines, class_="answer")
    return CurveChart(
        title, hint, runs, compute_series, steps, series, chart, line_group, reference_line, right_margin
    )


@memoize
def select_curve_steps(last_step: int, max_points: int) -> IntArray:
    """Evenly spaced steps from 0 to `last_step`: all of them, up to `max_points` after the first."""
    return np.linspace(0, last_step, min(last_step, max_points) + 1).round().astype(np.int64)


def build_estimate_chart(runs: Sequence[MethodRun], state: int) -> CurveChart:
    """Each run's estimate of one state, with its true value if that is known."""
    true_values, name = runs[0].problem.true_values, runs[0].episodes.states[state]
    if true_values is None:
        hint, true_value = Hint("", "click a state to follow it"), math.nan
    else:
        hint, true_value = Hint("dashed: true", "click a state"), float(true_values[state])
    title = f"V({truncate_text(name, 120)}) by tuple"
    return build_curve_chart(runs, partial(_compute_estimates, state), title, hint, f"V({name})", true_value)


def render_curve_card(curves: CurveChart, step: int) -> Markup:
    chart, labels = curves.chart, []
    point = int(curves.steps.searchsorted(step))
    for run, ys in zip(curves.runs, curves.series, strict=True):
        y = float(
            ys[point] if curves.steps[point] == step else curves.compute_series(run, np.array([step]))[0]
        )
        labels.append((y, f"{run.label} {format_label_value(y)}", run.color))
    marks = (
        curves.lines,
        chart.render_future_overlay(step),
        curves.reference_line,
        chart.render_end_labels(labels),
    )
    drawing = chart.render(curves.title, *marks, right_margin=curves.right_margin)
    return render_card(curves.title, curves.hint, drawing)


def compute_clipped_range(*values: ArrayLike) -> Range:
    """`compute_range` for estimates that may have diverged."""
    return compute_range(np.minimum(np.maximum(np.concatenate(values, axis=None), -1e100), 1e100))


def format_label_value(value: float) -> str:
    """Two decimal digits, or none from 1,000 on."""
    return format_fixed(value, 2 if abs(value) < 1000 else 0)


def measure_end_label_margin(chart: Chart, label: str) -> float:
    """The right margin, in em, that holds `label` followed by any value in the chart's y range."""
    return round(1 + max(measure_text(f"{label} {format_label_value(y)}", 1) for y in chart.y_range), 1)


def _compute_estimates(state: int, run: MethodRun, steps: IntArray) -> FloatArray:
    if len(steps) == 1:  # the run's panel has these values cached
        return run.get_values(int(steps[0]))[[state]]
    return run.history.compute_value_series(steps)[:, state]
