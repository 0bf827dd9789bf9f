"""One state: the distribution of each method's final estimates, and its errors by episode."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from markupsafe import Markup

from sim.common.expressions import Answer, Remark, Term
from sim.experiments import Statistics
from sim.lessons.bias_variance.controls import render_experiment_sliders, render_tick_slider
from sim.lessons.bias_variance.curves import (
    END_LABEL_GAP,
    Curve,
    compute_curve,
    compute_episode_range,
    compute_label_margin,
    compute_value_range,
    render_curves,
)
from sim.lessons.bias_variance.histogram import Histogram, compute_histograms, render_histogram
from sim.lessons.bias_variance.missing_data import MissingDataCause, find_missing_data_cause
from sim.lessons.bias_variance.model_experiment import (
    ModelExperiment,
    advance_model_experiment,
    render_model_summary,
    render_state_subject,
)
from sim.lessons.bias_variance.parameters import EPSILON, SCALE_LABELS, Parameters
from sim.lessons.bias_variance.progress import SAMPLING_NOISE_LEGEND, iterate_csv_rows
from sim.lessons.bias_variance.sampling_error import (
    BiasVerdict,
    FinalErrors,
    format_with_margin,
    get_final_errors,
    select_decimal_digits,
)
from sim.lessons.bias_variance.series import Series
from sim.rendering.cards import render_card, render_row
from sim.rendering.charts import Chart, Range, Ticks, compute_ticks
from sim.rendering.controls import render_field, render_tabs
from sim.rendering.equations import render_equation, render_equation_list
from sim.rendering.markup import Content
from sim.rendering.numbers import format_compact, format_fixed, parenthesize_negative
from sim.runtime.lesson import Cursor, View

LOG_AXIS_DECADES = 4
# Stands for log10(0). It is finite, so the chart clips it to the axis, and 10 ** it is exactly 0 in Explore.
LOG_OF_ZERO = -400
SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
PERCENT_TICKS = ((0.0, "0"), (0.5, "50%"), (1.0, "100%"))
LEGEND = f"{SAMPLING_NOISE_LEGEND} · grey zone: ±ε"
VERDICT_SENTENCES = {
    BiasVerdict.UNDEFINED: "Too few runs to judge.",
    BiasVerdict.WITHIN_NOISE: "Within noise.",
    BiasVerdict.INCONCLUSIVE: "Too close to call.",
    BiasVerdict.SIGNIFICANT: "A real bias.",
}
MISSING_DATA_SENTENCES = {
    MissingDataCause.UNREACHABLE: "No data: no episode can reach this state.",
    MissingDataCause.UNVISITED: "No data: no run has left this state.",
    MissingDataCause.NONTERMINATING: "No returns: no episode from this state can end.",
    MissingDataCause.NO_RETURNS: "No returns: no episode through this state has ended.",
}


@dataclass(frozen=True, eq=False)
class OneStateResult:
    """Each sequence has an entry for each of `experiment.series`."""

    experiment: ModelExperiment
    histograms: Sequence[Histogram]
    missing_data_causes: Sequence[MissingDataCause | None]
    squared_bias_curves: Sequence[Curve]
    variance_curves: Sequence[Curve]
    mse_curves: Sequence[Curve]
    far_fraction_curves: Sequence[Curve]  # the fraction of runs further than ε from the true value


@np.errstate(all="ignore")
def compute_result(parameters: Parameters) -> OneStateResult:
    experiment = advance_model_experiment(parameters)
    state, policy = parameters.state, parameters.model_parameters.policy
    all_statistics = [series.statistics for series in experiment.series]
    bias_curves, variance_curves, mse_curves, far_fraction_curves = [], [], [], []
    for statistics in all_statistics:
        bias_curves.append(compute_curve(np.abs(statistics.bias[:, state]), statistics.bias_se[:, state]))
        variance_curves.append(compute_curve(statistics.variance[:, state], statistics.variance_se[:, state]))
        mse_curves.append(compute_curve(statistics.mse[:, state], statistics.mse_se[:, state]))
        far_fraction_curves.append(compute_curve(statistics.far[:, state], statistics.far_se[:, state], 1))
    return OneStateResult(
        experiment,
        compute_histograms(all_statistics, state),
        [find_missing_data_cause(statistics, policy, state) for statistics in all_statistics],
        [Curve(*np.square(curve)) for curve in bias_curves],
        variance_curves,
        mse_curves,
        far_fraction_curves,
    )


@np.errstate(all="ignore")
def render_frame(result: OneStateResult, cursor: Cursor) -> Content:
    experiment, parameters = result.experiment, result.experiment.parameters
    scale_tabs = render_tabs("scale", parameters.scale, SCALE_LABELS)
    subject = render_state_subject(experiment), render_field("Error axis", scale_tabs, has_buttons=True)
    method_cards = [
        _render_method_card(series, histogram, missing_data_cause, parameters.state)
        for series, histogram, missing_data_cause in zip(
            experiment.series, result.histograms, result.missing_data_causes, strict=True
        )
    ]
    return (
        render_model_summary(experiment, subject, LEGEND),
        render_row(method_cards, weight=1.5),
        render_row(_render_error_cards(result), _render_consistency_card(result)),
    )


def render_controls(parameters: Parameters) -> Content:
    epsilon_slider = render_tick_slider(EPSILON.key, parameters.epsilon, "ε", "Tolerance")
    return render_experiment_sliders(parameters), epsilon_slider


def _render_method_card(
    series: Series, histogram: Histogram, missing_data_cause: MissingDataCause | None, state: int
) -> Markup:
    errors = get_final_errors(series.statistics, state)
    verdict: Answer | None = Answer(Remark(VERDICT_SENTENCES[errors.verdict]))
    if missing_data_cause:
        sentences = MISSING_DATA_SENTENCES[missing_data_cause], "So there is no bias to measure."
        equations, verdict = [render_equation(Remark(sentence)) for sentence in sentences], None
    elif not math.isfinite(errors.mse):
        equations = [render_equation(Remark("Some runs diverged: lower α or λ.")), render_equation("")]
    else:
        equations = [_render_bias_equation(series, errors, state), _render_mse_equation(errors, series.color)]
    conclusion = render_equation(verdict, Remark(_describe_unvisited_runs(series.statistics, state)))
    return render_card(
        series.label,
        series.hyperparameter_text,
        render_histogram(histogram, series, state),
        render_equation_list(*equations, conclusion),
        color=series.color,
    )


def _render_bias_equation(series: Series, errors: FinalErrors, state: int) -> Markup:
    decimal_digits = select_decimal_digits(max(abs(errors.bias), errors.bias_se))
    mean = format_fixed(float(series.statistics.mean[-1, state]), decimal_digits)
    true_value = format_fixed(float(series.statistics.truth[state]), decimal_digits)
    bias = format_with_margin(errors.bias, errors.bias_se, decimal_digits, is_signed=True)
    return render_equation(
        "bias = ",
        Term(mean, series.color, answer=True),
        f" − {parenthesize_negative(true_value)} ≈ ",
        Term(bias, series.color, answer=True),
    )


def _render_mse_equation(errors: FinalErrors, color: str) -> Markup:
    decimal_digits = select_decimal_digits(errors.mse)
    squared_bias, variance, mse = (
        format_fixed(value, decimal_digits) for value in (errors.bias**2, errors.variance, errors.mse)
    )
    return render_equation(
        "bias² + variance = ", Answer(f"{squared_bias} + {variance}"), " ≈ ", Term(mse, color, answer=True)
    )


def _describe_unvisited_runs(statistics: Statistics, state: int) -> str:
    run_count = statistics.run_count
    if not (unvisited_count := run_count - np.count_nonzero(statistics.final_visited[:, state])):
        return "Every run has data here."
    if statistics.visited_only:
        return f"{unvisited_count:,} of {run_count:,} have no data: left out."
    initial_value = format_compact(statistics.initial_values[state])
    return f"{unvisited_count:,} of {run_count:,} have no data: grey, at {initial_value}."


def _render_error_cards(result: OneStateResult) -> list[Markup]:
    """Bias², variance and MSE on one scale, so that the first two visibly sum to the third."""
    parameters, is_log = result.experiment.parameters, result.experiment.parameters.scale == "log"
    y_range, y_ticks = compute_value_range(result.mse_curves), None
    if is_log:
        max_exponent = math.ceil(math.log10(y_range[1]))
        exponents = range(max_exponent - LOG_AXIS_DECADES, max_exponent + 1)
        y_range = exponents[0], exponents[-1]
        y_ticks = [(exponent, _format_power_of_ten(exponent)) for exponent in exponents]
    digit_counts = [select_decimal_digits(curve.values[-1]) for curve in result.mse_curves]
    cards = []
    for title, hint, y_title, curves in (
        ("Bias²", "by episode", "bias²", result.squared_bias_curves),
        ("+ Variance", "by episode", "variance", result.variance_curves),
        ("= MSE", "mean squared error", "MSE", result.mse_curves),
    ):
        final_texts = list(
            map(format_fixed, (curve.values[-1] for curve in curves), digit_counts, strict=True)
        )
        if is_log:
            curves = [Curve(*np.maximum(np.log10(curve), LOG_OF_ZERO)) for curve in curves]
        chart = _create_chart(parameters, y_range, y_ticks, y_title, is_log)
        cards.append(_render_curve_card(title, hint, chart, curves, result.experiment.series, final_texts))
    return cards


def _render_consistency_card(result: OneStateResult) -> Markup:
    parameters, curves = result.experiment.parameters, result.far_fraction_curves
    title = f"Further than ε = {format_compact(parameters.epsilon)}"
    chart = _create_chart(parameters, (0, 1), PERCENT_TICKS, "fraction of runs")
    final_texts = [f"{curve.values[-1]:.0%}" for curve in curves]
    return _render_curve_card(
        title, "consistent if → 0", chart, curves, result.experiment.series, final_texts
    )


def _create_chart(
    parameters: Parameters, y_range: Range, y_ticks: Ticks | None, y_title: str, is_log: bool = False
) -> Chart:
    x_range = compute_episode_range(parameters.sampling.episode_count)
    x_ticks = compute_ticks(x_range, 4, integers_only=True)
    return Chart(
        x_range, y_range, x_ticks, y_ticks, is_y_log=is_log, figure_axis_titles=("episodes", y_title)
    )


def _render_curve_card(
    title: str,
    hint: str,
    chart: Chart,
    curves: Sequence[Curve],
    all_series: Sequence[Series],
    final_texts: Sequence[str],
) -> Markup:
    labels = [
        (float(curve.values[-1]), f"{series.chart_label} {final_text}", series.color)
        for curve, series, final_text in zip(curves, all_series, final_texts, strict=True)
        if math.isfinite(curve.values[-1])
    ]
    marks = render_curves(chart, curves, all_series), chart.render_end_labels(labels, END_LABEL_GAP)
    drawing = chart.render(f"{title}, by episode", marks, right_margin=compute_label_margin(all_series))
    return render_card(title, hint, drawing)


def _format_power_of_ten(exponent: int) -> str:
    return (
        format_compact(10.0**exponent) if abs(exponent) < 4 else "10" + str(exponent).translate(SUPERSCRIPTS)
    )


VIEW = View(
    compute_result,
    render_frame,
    render_controls=render_controls,
    iterate_rows=lambda result: iterate_csv_rows(result.experiment.progress),
    is_partial=lambda result: result.experiment.progress.is_partial,
    key="state",
    label="One state",
)
