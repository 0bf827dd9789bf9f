"""The textbook's Driving Home figure: the total time predicted at each state, and its change."""

from collections.abc import Sequence

import numpy as np
from markupsafe import Markup

from sim.common.arrays import FloatArray
from sim.lessons.shared.episodes.timeline import get_current_time_steps
from sim.lessons.shared.prediction.runs import MethodRun
from sim.rendering.cards import render_card
from sim.rendering.charts import Chart, compute_range
from sim.rendering.markup import render_element
from sim.rendering.numbers import format_compact

MIN_VISIBLE_CHANGE = 0.05
_INITIAL_SERIES_NAME = "as the episode began"


def render_predicted_total_cards(runs: Sequence[MethodRun], step: int) -> list[Markup]:
    """For each run, the predictions at the start of the current episode, with arrows to those at `step`."""
    problem, episodes = runs[0].problem, runs[0].episodes
    time_steps = get_current_time_steps(episodes, step)
    transitions = episodes.transition_indices[time_steps.start : time_steps.stop]
    states = np.append(episodes.state_indices[transitions], episodes.next_state_indices[transitions[-1]])
    discounts = problem.gamma ** np.arange(len(states))
    reward_sums = np.append(0, np.cumsum(discounts[:-1] * episodes.rewards[transitions]))
    actual_total = reward_sums[-1]

    def compute_totals(values: FloatArray) -> FloatArray:
        return reward_sums + discounts * values[states]

    chart = Chart(
        (-0.4, len(states) - 0.6),
        compute_range(compute_totals(problem.initial_values), actual_total, padding=0.22),
        [(x, episodes.states[state]) for x, state in enumerate(states)],
        figure_axis_titles=("state", "predicted total"),
    )
    actual_marks = (
        chart.render_horizontal_rule(actual_total, name="actual"),
        chart.render_end_labels([(actual_total, f"actual {format_compact(actual_total)}", "muted")]),
    )
    hint = "time so far + V" if problem.gamma == 1 else "discounted; set γ = 1 to read minutes"
    visited_count, cards = step - time_steps.start + 1, []
    for run in runs:
        before, after = compute_totals(run.get_values(time_steps.start)), compute_totals(run.get_values(step))
        predictions = [_render_prediction(chart, run, x, before[x], after[x]) for x in range(visited_count)]
        drawing = chart.render(
            "Predicted total",
            render_element("g", actual_marks if step == time_steps.stop else None),
            chart.render_line(
                np.arange(visited_count), before[:visited_count], "neutral", name=_INITIAL_SERIES_NAME
            ),
            render_element("g", predictions, class_="predictions"),
            right_margin=5.5,
        )
        cards.append(render_card(f"Predicted total: {run.label}", hint, drawing, color=run.color))
    return cards


def _render_prediction(chart: Chart, run: MethodRun, x: int, before: float, after: float) -> Markup:
    """One prediction, with an arrow to its updated value if it changed."""
    is_increase, color = after >= before, run.color
    label_offset = 0.1 * (chart.y_range[1] - chart.y_range[0]) * (1 if is_increase else -1)
    initial_marks = (
        chart.render_point(x, before, "neutral", name=_INITIAL_SERIES_NAME),
        chart.render_label(x, before - label_offset, format_compact(round(before, 1))),
    )
    if abs(after - before) < MIN_VISIBLE_CHANGE:
        return render_element("g", initial_marks, data_prediction=x)
    arrowhead_y = after - label_offset / 3
    change_marks = (
        chart.render_line([x, x], [before, arrowhead_y], color),
        chart.render_label(x, arrowhead_y, "▲" if is_increase else "▼", color),
        chart.render_label(x, after + label_offset, format_compact(round(after, 1)), color),
    )
    change = render_element("g", change_marks, class_="answer", data_change=True)
    return render_element("g", change, initial_marks, data_prediction=x)
