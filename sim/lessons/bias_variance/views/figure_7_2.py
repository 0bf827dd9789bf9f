"""Sutton & Barto's Figure 7.2: the error of n-step TD for each n and α, on the 19-state walk."""

from dataclasses import dataclass

import numpy as np
from markupsafe import Markup

from sim.common.arrays import FloatArray
from sim.experiments.textbook import N_STEP_VALUES
from sim.lessons.bias_variance.parameters import Parameters
from sim.lessons.bias_variance.progress import ExperimentProgress, advance_experiment, iterate_csv_rows
from sim.lessons.bias_variance.sampling_error import format_with_margin
from sim.lessons.bias_variance.textbook import FIGURE_7_2, FIGURE_7_2_ALPHAS, render_textbook_summary
from sim.rendering.cards import (
    render_answer,
    render_card,
    render_note,
    render_row,
    render_table,
    render_table_row,
)
from sim.rendering.charts import Chart, compute_ticks
from sim.rendering.markup import Content, render_element
from sim.rendering.numbers import format_compact
from sim.runtime.lesson import Cursor, View

CURVE_COLORS = ("crimson", "teal", "purple", "amber", "positive")  # used twice: solid, then dashed
ERROR_RANGE = (0.24, 0.56)
INTERPOLATION_POINT_COUNT = 201  # enough for a curve to end at the top of the chart
TOP_LABEL_GAP = 0.036  # in units of α


@dataclass(frozen=True, eq=False)
class NStepResult:
    progress: ExperimentProgress
    rms_errors: FloatArray  # [n, α]: averaged over the episodes
    standard_errors: FloatArray  # [n, α]: an upper bound, since the episodes of a run are correlated


def compute_result(parameters: Parameters) -> NStepResult:
    config = FIGURE_7_2.create_config(parameters.sampling.seed)
    progress = advance_experiment(config, parameters.time_slice, parameters.omits_unvisited)
    all_statistics, shape = progress.statistics_by_label.values(), (len(N_STEP_VALUES), -1)
    return NStepResult(
        progress,
        np.reshape([statistics.rms.mean() for statistics in all_statistics], shape),
        np.reshape([statistics.rms_se.mean() for statistics in all_statistics], shape),
    )


def render_frame(result: NStepResult, cursor: Cursor) -> Content:
    cards = _render_chart_card(result.rms_errors), _render_minima_card(result)
    return render_textbook_summary(FIGURE_7_2, result.progress), render_row(cards)


def _render_chart_card(rms_errors: FloatArray) -> Markup:
    x_ticks, axis_titles = compute_ticks((0, 1), 5), ("α", "RMS error")
    chart = Chart(
        (0, 1), ERROR_RANGE, x_ticks, x_title="α", max_y_tick_count=7, figure_axis_titles=axis_titles
    )
    xs, y_max = np.linspace(0, 1, INTERPOLATION_POINT_COUNT), ERROR_RANGE[1]
    marks, top_label_x = [], np.inf
    for curve_index, (n, errors) in enumerate(zip(N_STEP_VALUES, rms_errors, strict=True)):
        color, name, best_index = _get_curve_color(curve_index), f"n = {n}", int(errors.argmin())
        style = "dashed" if curve_index >= len(CURVE_COLORS) else ""
        ys = np.interp(xs, FIGURE_7_2_ALPHAS, errors)
        ys[ys > y_max] = np.nan
        marks.append(chart.render_line(xs, ys, color, style, name=name, data_link=f"m{curve_index}"))
        marks.append(chart.render_point(FIGURE_7_2_ALPHAS[best_index], errors[best_index], color, name=name))
        if np.isfinite(ys[-1]):
            marks.append(chart.render_label(1, ys[-1], f"\xa0{n}", color, "start"))
        else:  # the curve exits at the top, where labels are placed from right to left
            top_label_x = min(float(xs[np.isfinite(ys)][-1]), top_label_x - TOP_LABEL_GAP)
            label = chart.render_label(top_label_x, y_max, str(n), color)
            marks.append(render_element("g", label, class_="label-above"))
    drawing = chart.render(
        "RMS error against α", render_element("g", marks, class_="answer"), right_margin=2.2
    )
    return render_card(
        "n-step TD", "RMS error over 19 states and the first 10 episodes; labels give n", drawing
    )


def _render_minima_card(result: NStepResult) -> Markup:
    rows = []
    for curve_index, (n, errors) in enumerate(zip(N_STEP_VALUES, result.rms_errors, strict=True)):
        best_index = int(errors.argmin())
        min_error = format_with_margin(errors[best_index], result.standard_errors[curve_index, best_index])
        row = render_table_row(
            render_element("b", str(n), class_=f"color-{_get_curve_color(curve_index)}"),
            render_answer(format_compact(FIGURE_7_2_ALPHAS[best_index])),
            render_answer(min_error),
            data_link=f"m{curve_index}",
        )
        rows.append(row)
    return render_card(
        "The lowest point of each curve",
        "",
        render_table(("n", "best α", "its error"), rows, class_="full-height"),
        render_note("n = 1 is TD(0), and a large n is Monte Carlo. Something in between does best."),
        weight=0.38,
    )


def _get_curve_color(curve_index: int) -> str:
    return CURVE_COLORS[curve_index % len(CURVE_COLORS)]


VIEW = View(
    compute_result,
    render_frame,
    iterate_rows=lambda result: iterate_csv_rows(result.progress),
    is_partial=lambda result: result.progress.is_partial,
    key=FIGURE_7_2.view_key,
    label="Figure 7.2",
)
