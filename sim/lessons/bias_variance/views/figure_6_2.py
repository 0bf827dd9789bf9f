"""Sutton & Barto's Figure 6.2: batch TD and batch MC on the 5-state walk."""

from collections.abc import Sequence
from dataclasses import dataclass

from markupsafe import Markup

from sim.lessons.bias_variance.curves import Curve, compute_rms_curves
from sim.lessons.bias_variance.parameters import Parameters
from sim.lessons.bias_variance.progress import ExperimentProgress, advance_experiment, iterate_csv_rows
from sim.lessons.bias_variance.sampling_error import format_with_margin
from sim.lessons.bias_variance.series import Series
from sim.lessons.bias_variance.textbook import (
    FIGURE_6_2,
    render_rms_card,
    render_textbook_summary,
    render_walk_card,
)
from sim.rendering.cards import (
    render_answer,
    render_card,
    render_column,
    render_note,
    render_row,
    render_table,
    render_table_row,
)
from sim.rendering.markup import Content, render_element
from sim.runtime.lesson import Cursor, View

TABLE_EPISODE_COUNTS = (1, 5, 10, 25, 50, 100)


@dataclass(frozen=True, eq=False)
class BatchTrainingResult:
    progress: ExperimentProgress
    series: Sequence[Series]
    rms_curves: Sequence[Curve]  # [series]


def compute_result(parameters: Parameters) -> BatchTrainingResult:
    config = FIGURE_6_2.create_config(parameters.sampling.seed)
    progress = advance_experiment(config, parameters.time_slice, parameters.omits_unvisited)
    series = [
        Series(statistics, label, "crimson" if statistics.config.method.requires_returns else "teal")
        for label, statistics in progress.statistics_by_label.items()
    ]
    return BatchTrainingResult(progress, series, compute_rms_curves(series))


def render_frame(result: BatchTrainingResult, cursor: Cursor) -> Content:
    left_column = render_column(render_walk_card(result.progress), _render_table_card(result), weight=0.8)
    rms_card = render_rms_card("refitted to all episodes so far", result.rms_curves, result.series)
    return render_textbook_summary(FIGURE_6_2, result.progress), render_row(left_column, rms_card)


def _render_table_card(result: BatchTrainingResult) -> Markup:
    headers = [
        render_element("span", series.label, class_=f"color-{series.color}") for series in result.series
    ]
    rows = [
        render_table_row(str(count), *(_render_rms_error(series, count) for series in result.series))
        for count in TABLE_EPISODE_COUNTS
    ]
    return render_card(
        "RMS error",
        "",
        render_table(["episodes", *headers], rows, class_="full-height"),
        render_note(
            "Batch MC fits past returns best. Batch TD solves the estimated model, and predicts better."
        ),
        weight=2.2,
    )


def _render_rms_error(series: Series, episode_count: int) -> Markup:
    statistics, episode_index = series.statistics, episode_count - 1
    return render_answer(format_with_margin(statistics.rms[episode_index], statistics.rms_se[episode_index]))


VIEW = View(
    compute_result,
    render_frame,
    iterate_rows=lambda result: iterate_csv_rows(result.progress),
    is_partial=lambda result: result.progress.is_partial,
    key=FIGURE_6_2.view_key,
    label="Figure 6.2",
)
