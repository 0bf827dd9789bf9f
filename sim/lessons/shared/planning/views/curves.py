"""Each state's exact value as a function of γ."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from markupsafe import Markup

from sim.common.arrays import FloatArray
from sim.common.cache import memoize
from sim.lessons.shared.planning.backup import ROOT_COLOR
from sim.lessons.shared.planning.controls import render_state_picker
from sim.lessons.shared.planning.overlays import create_selection_clicks
from sim.lessons.shared.planning.views.values import (
    ValuesParameters,
    ValuesResult,
    build_selected_backup,
    compute_values,
    render_values,
)
from sim.lessons.shared.policy import Policy
from sim.mdp import Model
from sim.planning import compute_optimum, compute_state_values
from sim.rendering.cards import render_card
from sim.rendering.charts import Chart, compute_range
from sim.rendering.graph.text import truncate_text
from sim.rendering.markup import Content, join_lines, render_element
from sim.rendering.numbers import format_fixed
from sim.runtime.lesson import Cursor, Table, View

MAX_CURVES = 12
MAX_DIVERGENT_GAMMA = 0.95  # above it, a value that diverges at γ = 1 does not extend the y axis


class ValueCurves(NamedTuple):
    gammas: FloatArray
    values: FloatArray  # [gamma, state]


class CurvePlot(NamedTuple):
    """The part of the chart that does not depend on the current γ."""

    chart: Chart
    states: list[int]
    lines: Markup


@dataclass(frozen=True, eq=False)
class CurvesResult:
    current: ValuesResult  # at the link's γ
    plot: CurvePlot


def create_curves_view[P: ValuesParameters](explain_curves: Callable[[P], Content]) -> View[P, CurvesResult]:
    """`explain_curves` gives the note beside the equations."""

    def compute_result(parameters: P) -> CurvesResult:
        planning = parameters.planning
        return CurvesResult(
            compute_values(planning, explain_curves(parameters)),
            _build_plot(planning.model, planning.evaluated_policy, planning.selection.state),
        )

    return View(
        compute_result,
        render_frame,
        render_controls=lambda parameters: render_state_picker(parameters.planning),
        iterate_rows=iterate_rows,
        key="curves",
        label="Against γ",
    )


def render_frame(result: CurvesResult, cursor: Cursor) -> Content:
    planning, values = result.current.planning, result.current.solution.values
    model, selection, (chart, states, lines) = planning.model, planning.selection, result.plot
    points, labels = [], []
    for state in states:
        name, value = model.states[state], values[state]
        color = ROOT_COLOR if state == selection.state else "muted"
        if chart.y_range[0] <= value <= chart.y_range[1]:
            points.append(chart.render_point(planning.gamma, value, color, name=name))
        label = f"{truncate_text(name, 48)}: {format_fixed(value, selection.decimal_digits)}"
        labels.append((value, label, color))
    chart_markup = chart.render(
        "Values against γ",
        lines,
        chart.render_vertical_rule(planning.gamma),
        render_element("g", join_lines(points), class_="answer"),
        chart.render_end_labels(labels, min_gap=6),
        right_margin=7.4,
    )
    hint = "short-sighted to far-sighted"
    if len(states) < (nonterminal_count := int((~model.terminal).sum())):
        hint = f"{len(states)} of {nonterminal_count:,} states · {hint}"
    card = render_card("Value against γ", hint, chart_markup)
    return render_values(result.current, build_selected_backup(result.current), card)


def iterate_rows(result: CurvesResult) -> Table:
    planning = result.current.planning
    curves = _compute_curves(planning.model, planning.evaluated_policy)
    return [["gamma", *planning.model.states], *np.column_stack(curves).tolist()]


@memoize
def _compute_curves(model: Model, policy: Policy | None) -> ValueCurves:
    """The samples of γ are denser near 1, where values change fastest. A `policy` of None gives v*."""
    transition_count = len(model.state_indices)
    sample_count = 61 if transition_count <= 2000 else 21 if transition_count <= 20_000 else 9
    gammas = 1 - np.linspace(1, 0, sample_count) ** 2
    if policy is None:
        values = [compute_optimum(model, gamma).values for gamma in gammas]
    else:
        values = [compute_state_values(model, gamma, policy.action_probabilities) for gamma in gammas]
    return ValueCurves(gammas, np.array(values))


@memoize
def _build_plot(model: Model, policy: Policy | None, selected_state: int) -> CurvePlot:
    gammas, values = _compute_curves(model, policy)
    states = _select_states(model, values, selected_state)
    # A value that diverges would flatten the other curves, so its curve leaves the chart.
    sets_range = np.isfinite(values[-1, states]) | (gammas <= MAX_DIVERGENT_GAMMA)[:, None]
    y_range = compute_range(values[:, states][sets_range], 0)
    axis_titles = "γ", "optimal value" if policy is None else "value"
    chart = Chart((0, 1), y_range, x_title="γ", max_y_tick_count=7, figure_axis_titles=axis_titles)
    clicks, lines = create_selection_clicks(model), []
    for state in states:
        is_in_range = (values[:, state] >= y_range[0]) & (values[:, state] <= y_range[1])
        is_drawn = is_in_range | np.append(False, is_in_range[:-1])  # with the first point out of range
        ys = np.where(is_drawn, values[:, state], np.nan)
        color, style = (ROOT_COLOR, "") if state == selected_state else ("muted", "thin")
        link_key, name = f"s{state}", model.states[state]
        lines.append(
            chart.render_line(gammas, ys, color, style, name=name, data_link=link_key, **clicks[link_key])
        )
    return CurvePlot(chart, states, render_element("g", join_lines(lines), class_="answer"))


def _select_states(model: Model, values: FloatArray, selected_state: int) -> list[int]:
    """The states to plot, with `selected_state` last. A large model's are spaced evenly by value rank."""
    states = np.flatnonzero(~model.terminal)
    if len(states) > MAX_CURVES:
        ranking = states[np.argsort(values[-2, states], kind="stable")]
        states = ranking[np.linspace(0, len(ranking) - 1, MAX_CURVES - 1).astype(int)]
    return [*(state for state in states.tolist() if state != selected_state), selected_state]
