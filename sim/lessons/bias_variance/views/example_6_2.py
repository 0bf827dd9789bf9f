"""Sutton & Barto's Example 6.2: TD(0) and every-visit MC at constant step sizes, on the 5-state walk."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from markupsafe import Markup

from sim.common.arrays import FloatArray
from sim.experiments import ExperimentConfig
from sim.lessons.bias_variance.curves import Curve, compute_rms_curves
from sim.lessons.bias_variance.parameters import Parameters
from sim.lessons.bias_variance.progress import ExperimentProgress, advance_experiment, iterate_csv_rows
from sim.lessons.bias_variance.series import Series
from sim.lessons.bias_variance.textbook import (
    EXAMPLE_6_2,
    render_rms_card,
    render_textbook_summary,
    render_walk_card,
)
from sim.mdp.sampling import sample
from sim.prediction import evaluate
from sim.rendering.cards import render_card, render_column, render_row
from sim.rendering.charts import Chart
from sim.rendering.markup import Content
from sim.runtime.lesson import Cursor, View

SERIES_COLORS = ("teal", "positive", "purple", "crimson", "amber", "neutral", "negative")
FIRST_RUN_ALPHA = 0.1
CHECKPOINT_COLORS = {0: "muted", 1: "amber", 10: "purple", 100: "teal"}  # by episode count


@dataclass(frozen=True, eq=False)
class RandomWalkResult:
    progress: ExperimentProgress
    series: Sequence[Series]
    rms_curves: Sequence[Curve]  # [series]
    first_run_values: FloatArray  # [checkpoint, state]: the estimates of TD(0)


def compute_result(parameters: Parameters) -> RandomWalkResult:
    config = EXAMPLE_6_2.create_config(parameters.sampling.seed)
    progress = advance_experiment(config, parameters.time_slice, parameters.omits_unvisited)
    series = [
        Series(
            statistics, label, color, line_style="dashed" if statistics.config.method.requires_returns else ""
        )
        for (label, statistics), color in zip(
            progress.statistics_by_label.items(), SERIES_COLORS, strict=True
        )
    ]
    return RandomWalkResult(progress, series, compute_rms_curves(series), _compute_first_run_values(config))


def render_frame(result: RandomWalkResult, cursor: Cursor) -> Content:
    left_column = render_column(render_walk_card(result.progress), _render_first_run_card(result), weight=0.8)
    hint = "solid: TD(0) · dashed: every-visit MC · each with its α"
    rms_card = render_rms_card(hint, result.rms_curves, result.series)
    return render_textbook_summary(EXAMPLE_6_2, result.progress), render_row(left_column, rms_card)


def _compute_first_run_values(config: ExperimentConfig) -> FloatArray:
    episodes = sample(config.model, config.episode_count, config.seed)
    history = evaluate(episodes, "td", config.gamma, FIRST_RUN_ALPHA, EXAMPLE_6_2.initial_value).history
    return history.compute_value_series(episodes.episode_offsets[list(CHECKPOINT_COLORS)])


def _render_first_run_card(result: RandomWalkResult) -> Markup:
    """The left panel of the textbook's figure."""
    model = result.progress.config.model
    states = np.flatnonzero(~model.terminal)
    x_ticks = [(index, model.states[state]) for index, state in enumerate(states)]
    chart = Chart((-0.2, len(states) - 0.8), (0, 1), x_ticks, figure_axis_titles=("state", "value"))
    xs, true_values = np.arange(len(states)), result.series[0].statistics.truth[states]
    lines = [chart.render_line(xs, true_values, "neutral", "dashed", name="true value")]
    labels = [(true_values[-1], "true", "neutral")]
    checkpoints = zip(CHECKPOINT_COLORS.items(), result.first_run_values[:, states], strict=True)
    for (episode_count, color), values in checkpoints:
        name = f"after episode {episode_count}" if episode_count else "initial values"
        lines.append(chart.render_line(xs, values, color, name=name))
        labels.append((values[-1], f"after {episode_count}", color))
    drawing = chart.render(
        "TD's estimates by state",
        lines,
        chart.render_end_labels(labels, 9),
        right_margin=5,
        figure_captions=(f"γ = {result.progress.config.gamma:g}", f"α = {FIRST_RUN_ALPHA}"),
    )
    hint = f"α = {FIRST_RUN_ALPHA}; estimates after 0, 1, 10 and 100 episodes"
    return render_card("One run of TD(0)", hint, drawing, weight=2.2)


VIEW = View(
    compute_result,
    render_frame,
    iterate_rows=lambda result: iterate_csv_rows(result.progress),
    is_partial=lambda result: result.progress.is_partial,
    key=EXAMPLE_6_2.view_key,
    label="Example 6.2",
)
