"""Every state's errors after the last episode, and the RMS error by episode."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from markupsafe import Markup

from sim.common.arrays import FloatArray
from sim.experiments import Statistics
from sim.lessons.bias_variance.controls import render_experiment_sliders
from sim.lessons.bias_variance.curves import (
    END_LABEL_GAP,
    RMS_AXIS_TITLES,
    Curve,
    compute_episode_range,
    compute_label_margin,
    compute_rms_curves,
    compute_value_range,
    render_curves,
)
from sim.lessons.bias_variance.model_experiment import (
    ModelExperiment,
    advance_model_experiment,
    render_model_summary,
)
from sim.lessons.bias_variance.parameters import Parameters
from sim.lessons.bias_variance.progress import iterate_csv_rows
from sim.lessons.bias_variance.sampling_error import (
    BiasVerdict,
    format_with_margin,
    get_final_errors,
    select_decimal_digits,
)
from sim.lessons.bias_variance.series import DIVERGENCE_THRESHOLD, Series, select_final_estimates
from sim.rendering.cards import Hint, render_answer, render_card, render_row, render_table_row
from sim.rendering.charts import Chart, compute_range
from sim.rendering.controls import create_click_attributes, render_button
from sim.rendering.graph.text import truncate_text
from sim.rendering.markup import Content, join_lines, render_element
from sim.rendering.numbers import format_fixed
from sim.runtime.lesson import Cursor, View

MAX_TABLE_STATES = 50
MAX_CHART_STATES = 25
METHOD_COLUMNS = ("bias", "variance", "MSE", "no data")


@dataclass(frozen=True, eq=False)
class AllStatesResult:
    experiment: ModelExperiment
    states: Sequence[int]  # the nonterminal states
    error_intervals: FloatArray  # [index in the first MAX_CHART_STATES of `states`, series, (low, high)]
    rms_curves: Sequence[Curve]  # [series]


@np.errstate(all="ignore")
def compute_result(parameters: Parameters) -> AllStatesResult:
    experiment = advance_model_experiment(parameters)
    states = np.flatnonzero(~parameters.model_parameters.model.terminal).tolist()
    error_intervals = [
        [_compute_error_interval(series.statistics, state) for series in experiment.series]
        for state in states[:MAX_CHART_STATES]
    ]
    return AllStatesResult(
        experiment, states, np.array(error_intervals), compute_rms_curves(experiment.series)
    )


@np.errstate(all="ignore")
def render_frame(result: AllStatesResult, cursor: Cursor) -> Content:
    all_series = result.experiment.series
    return (
        render_model_summary(result.experiment),
        render_row(_render_table_card(all_series, result.states), weight=1.1),
        render_row(_render_interval_card(result), _render_rms_card(result.rms_curves, all_series)),
    )


def _compute_error_interval(statistics: Statistics, state: int) -> list[float]:
    """The 5th and 95th percentiles of the final errors, or NaN if no run has data on `state`."""
    if not statistics.sample_counts[-1, state]:
        return [math.nan, math.nan]
    errors = np.sort(select_final_estimates(statistics, state)) - statistics.truth[state]
    tail_count = len(errors) // 20
    return errors[[tail_count, -1 - tail_count]].tolist()


def _render_table_card(all_series: Sequence[Series], states: Sequence[int]) -> Markup:
    method_headers = [
        render_element(
            "th",
            render_element("span", series.label, class_=f"color-{series.color}"),
            colspan=len(METHOD_COLUMNS),
            scope="colgroup",
        )
        for series in all_series
    ]
    column_names = "s", "true", *METHOD_COLUMNS * len(all_series)
    header = render_element(
        "thead",
        render_element("tr", render_element("td", colspan=2), method_headers),
        render_element("tr", [render_element("th", name, scope="col") for name in column_names]),
    )
    rows = [_render_state_row(all_series, state) for state in states[:MAX_TABLE_STATES]]
    table = render_element("table", header, render_element("tbody", join_lines(rows)))
    hint = Hint("a bold bias is more than noise", "click a state")
    if len(states) > MAX_TABLE_STATES:
        hint = hint._replace(suffix=f" · the first {MAX_TABLE_STATES} of {len(states):,} states")
    container = render_element("div", table, class_="table by-method", tabindex="0")
    return render_card("After the last episode", hint, container)


def _render_state_row(all_series: Sequence[Series], state: int) -> Markup:
    name, true_value = all_series[0].statistics.states[state], all_series[0].statistics.truth[state]
    return render_table_row(
        render_button(truncate_text(name, 90), **create_click_attributes(view="state", state=name)),
        format_fixed(true_value),
        *(cell for series in all_series for cell in _render_method_cells(series.statistics, state)),
        data_link=f"s{state}",
    )


def _render_method_cells(statistics: Statistics, state: int) -> list[Content]:
    """One for each of `METHOD_COLUMNS`."""
    errors = get_final_errors(statistics, state)
    decimal_digits = select_decimal_digits(errors.mse)
    bias = format_with_margin(errors.bias, errors.bias_se, decimal_digits, is_signed=True)
    return [
        render_answer(render_element("b", bias) if errors.verdict is BiasVerdict.SIGNIFICANT else bias),
        *(
            render_answer(format_fixed(value, decimal_digits) if math.isfinite(value) else "–")
            for value in (errors.variance, errors.mse)
        ),
        f"{1 - statistics.visited[-1, state]:.1%}".replace(".0%", "%"),
    ]


def _render_interval_card(result: AllStatesResult) -> Markup:
    all_series, intervals = result.experiment.series, result.error_intervals
    states, state_names = result.states[:MAX_CHART_STATES], all_series[0].statistics.states
    chart = Chart(
        (-0.5, len(states) - 0.5),
        compute_range(0, intervals[np.abs(intervals) < DIVERGENCE_THRESHOLD]),
        [(index, truncate_text(state_names[state], 760 / len(states))) for index, state in enumerate(states)],
        max_y_tick_count=7,
        figure_axis_titles=("state", "estimate − true value"),
    )
    spacing = min(0.7 / len(all_series), 0.04 * len(states))
    columns = []
    for column_index, state in enumerate(states):
        marks = []
        for series_index, series in enumerate(all_series):
            low, high = intervals[column_index, series_index].tolist()
            x = column_index + (series_index - (len(all_series) - 1) / 2) * spacing
            color, name = series.color, series.label
            marks += [
                chart.render_bar(x, high, color, 0.8 * spacing, low, name=name, category=state_names[state]),
                chart.render_point(x, series.statistics.bias[-1, state], color, name=name),
            ]
        columns.append(chart.render_column(column_index, marks, data_link=f"s{state}"))
    drawing = chart.render("Each state's errors", render_element("g", columns, class_="answer ranges"))
    return render_card(
        "Estimate − truth", "a bar holds the middle 90% of the runs; its dot is the bias", drawing
    )


def _render_rms_card(curves: Sequence[Curve], all_series: Sequence[Series]) -> Markup:
    x_range, y_range = compute_episode_range(len(curves[0].values)), compute_value_range(curves)
    chart = Chart(x_range, y_range, max_y_tick_count=6, figure_axis_titles=RMS_AXIS_TITLES)
    labels = []
    for curve, series in zip(curves, all_series, strict=True):
        final_text = format_fixed(curve.values[-1]) if series.statistics.visited.any() else "n/a"
        labels.append((curve.values[-1], f"{series.chart_label} {final_text}", series.color))
    marks = render_curves(chart, curves, all_series), chart.render_end_labels(labels, END_LABEL_GAP)
    drawing = chart.render("RMS error by episode", marks, right_margin=compute_label_margin(all_series))
    return render_card("RMS error", "over all states and runs, by episode", drawing, weight=0.55)


VIEW = View(
    compute_result,
    render_frame,
    render_controls=render_experiment_sliders,
    iterate_rows=lambda result: iterate_csv_rows(result.experiment.progress),
    is_partial=lambda result: result.experiment.progress.is_partial,
    key="states",
    label="All states",
)
