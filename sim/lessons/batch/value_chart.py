"""The chart of one state's estimates by pass."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from markupsafe import Markup

from sim.lessons.batch.passes import BatchRun
from sim.lessons.shared.prediction.curves import (
    format_label_value,
    measure_end_label_margin,
    select_curve_steps,
)
from sim.rendering.cards import render_card
from sim.rendering.charts import Chart, compute_range
from sim.rendering.graph.text import truncate_text
from sim.rendering.markup import render_element

MAX_CURVE_POINTS = 400
MAX_PLOTTED_MAGNITUDE = 1e100
MAX_NAME_WIDTH = 120
END_LABEL_SPACING = 17
CERTAINTY_EQUIVALENCE_COLOR = "purple"


@dataclass(frozen=True, eq=False)
class ValueChart:
    """The parts of the chart that do not depend on the cursor."""

    runs: Sequence[BatchRun]
    state: int
    certainty_equivalence_value: float
    title: str
    hint: str
    chart: Chart
    lines: Sequence[Markup]
    reference_line: Markup | None
    right_margin: float


def build_value_chart(runs: Sequence[BatchRun], state: int, certainty_equivalence_value: float) -> ValueChart:
    name, last_step = runs[0].limit.problem.episodes.states[state], len(runs[0].values) - 1
    if runs[0].replay_history is None:
        hint, x_title = "by pass", "passes"
    else:
        hint, x_title = "by episode replayed", "episodes replayed"
    steps = select_curve_steps(last_step, MAX_CURVE_POINTS)
    series = [run.values[steps, state] for run in runs]
    y_range = compute_range(
        [run.limit.values[state] for run in runs], *(ys[np.abs(ys) < MAX_PLOTTED_MAGNITUDE] for ys in series)
    )
    chart = Chart((0, last_step), y_range, max_y_tick_count=5, figure_axis_titles=(x_title, f"V({name})"))
    lines = [
        chart.render_line(
            steps, ys, run.limit.style.color, run.limit.style.line_style, name=run.limit.method.label
        )
        for run, ys in zip(runs, series, strict=True)
    ]
    reference_line = None
    if math.isfinite(certainty_equivalence_value):
        reference_line = chart.render_horizontal_rule(
            certainty_equivalence_value, CERTAINTY_EQUIVALENCE_COLOR, name="Certainty equivalence"
        )
    title, right_margin = f"V({truncate_text(name, MAX_NAME_WIDTH)})", measure_end_label_margin(chart, "MC")
    return ValueChart(
        runs, state, certainty_equivalence_value, title, hint, chart, lines, reference_line, right_margin
    )


def render_value_chart_card(value_chart: ValueChart, step: int) -> Markup:
    """Step 0 reveals no limit, so that a lecturer can ask for a prediction."""
    chart, marks = value_chart.chart, None
    estimates = [
        (float(run.values[step, value_chart.state]), run.limit.style.label, run.limit.style.color)
        for run in value_chart.runs
    ]
    if step:
        estimates.append((value_chart.certainty_equivalence_value, "CE", CERTAINTY_EQUIVALENCE_COLOR))
        marks = value_chart.lines, chart.render_future_overlay(step), value_chart.reference_line
    end_labels = [(y, f"{label} {format_label_value(y)}", color) for y, label, color in estimates]
    drawing = chart.render(
        f"{value_chart.title} {value_chart.hint}",
        render_element("g", marks, class_="answer"),
        chart.render_end_labels(end_labels, END_LABEL_SPACING),
        right_margin=value_chart.right_margin,
    )
    return render_card(value_chart.title, value_chart.hint, drawing, weight=0.8)
