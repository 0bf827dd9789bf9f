"""The distribution over states after t steps: d_t = d_0 Pᵗ."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from markupsafe import Markup

from sim.common.arrays import FloatArray
from sim.common.diagnostics import select_plural
from sim.common.expressions import Answer, Bold, Name, Remark, Subscript, Symbol, Term
from sim.lessons.markov_chain.distribution_chart import render_distribution_chart
from sim.lessons.markov_chain.parameters import Parameters
from sim.lessons.markov_chain.probability_editor import render_probability_editor
from sim.lessons.markov_chain.selection import create_state_attributes, create_transition_attributes
from sim.lessons.markov_chain.sums import Inflow, build_inflow_sum, compute_inflow
from sim.lessons.shared.trajectories.controls import render_start_field
from sim.planning import compute_long_run_distribution, compute_state_distributions
from sim.rendering.cards import Hint, render_card, render_column, render_row
from sim.rendering.charts import Chart
from sim.rendering.controls import render_playback_controls
from sim.rendering.equations import render_equation, render_equation_list
from sim.rendering.explore import annotate_figure_caption
from sim.rendering.graph import GraphOverlay, build_graph
from sim.rendering.graph.click_map import ClickMap
from sim.rendering.markup import Content, join_lines, render_element
from sim.rendering.numbers import format_fixed
from sim.runtime.lesson import Cursor, TableRow, Timeline, View

STEP_COUNT = 60
MAX_CURVES = 12

_RECURRENCE = render_equation(
    (Symbol("d", sub="t"), "(s′) = Σ", Subscript("s"), " "),
    (Symbol("d", sub="t−1"), "(s) · ", Symbol("P", "s", "s′")),
    Remark("that is,"),
    (" ", Symbol("d", sub="t"), " = ", Symbol("d", sub="0"), " ", Symbol("P", sup="t")),
)


@dataclass(frozen=True, eq=False)
class DistributionResult:
    parameters: Parameters
    distributions: FloatArray  # [t, state]
    long_run_distribution: FloatArray  # [state]
    axis_limits: FloatArray  # [t]: the least power of two that bounds every probability from t on
    inflow: Inflow  # of the selected state

    @cached_property
    def click_map(self) -> ClickMap:
        return ClickMap(
            self.parameters.selection.model, create_state_attributes, create_transition_attributes
        )

    @cached_property
    def time_chart(self) -> tuple[Chart, Markup]:
        return _create_time_chart(self)


def compute_result(parameters: Parameters) -> DistributionResult:
    trajectories = parameters.trajectories
    model, action_probabilities = trajectories.model, trajectories.action_probabilities
    start_probabilities = trajectories.start_probabilities
    distributions = compute_state_distributions(model, action_probabilities, STEP_COUNT, start_probabilities)
    long_run_distribution = compute_long_run_distribution(model, action_probabilities, start_probabilities)
    future_maxima = np.maximum.accumulate(distributions.max(axis=1)[::-1])[::-1]
    axis_limits = 2 ** np.ceil(np.log2(future_maxima.clip(long_run_distribution.max(), 1)))
    inflow = compute_inflow(model, action_probabilities, parameters.selection.state)
    return DistributionResult(parameters, distributions, long_run_distribution, axis_limits, inflow)


def render_controls(parameters: Parameters) -> Content:
    start_field = render_start_field(parameters.trajectories)
    return render_playback_controls(), start_field, render_probability_editor(parameters)


def render_frame(result: DistributionResult, cursor: Cursor) -> Content:
    step = cursor.step
    right_column = render_column(_render_bar_card(result, step), _render_time_card(result, step))
    return render_row(_render_graph_card(result, step), right_column) + annotate_figure_caption(f"t = {step}")


def iterate_rows(result: DistributionResult) -> Iterator[TableRow]:
    yield ["t", *result.parameters.selection.model.states]
    for step, distribution in enumerate(result.distributions):
        yield [step, *distribution.tolist()]


def _render_graph_card(result: DistributionResult, step: int) -> Markup:
    selection, distribution = result.parameters.selection, result.distributions[step]
    overlay = GraphOverlay(
        values=distribution,
        value_name="probability",
        color_scale=max(float(distribution.max()), 1e-9),
        decimal_digits=3,
        has_terminal_values=True,
        state_colors={selection.state: "teal"},
        transition_colors=result.inflow.transition_colors,
        click_attributes=result.click_map,
    )
    return render_card(
        select_plural(step, "After 1 step", f"After {step} steps"),
        Hint("the chance of being in each state", "click one", "click", "; "),
        build_graph(selection.model, 730, 430).render(overlay),
        render_equation_list(_RECURRENCE, _render_state_equation(result, step)),
        panel="chain",
        weight=1.25,
    )


def _render_state_equation(result: DistributionResult, step: int) -> Markup:
    model, state = result.parameters.selection.model, result.parameters.selection.state
    symbol = Term(Symbol("d", Name(model.states[state]), sub=str(step)), "teal", f"s{state}")
    probability = float(result.distributions[step, state])
    if step:
        return render_equation(
            symbol, build_inflow_sum(result.inflow, result.distributions[step - 1], probability)
        )
    answer = Answer(Bold(format_fixed(probability, 3)))
    return render_equation(symbol, " = ", answer, Remark("the chance of starting there"))


def _render_bar_card(result: DistributionResult, step: int) -> Markup:
    selection = result.parameters.selection
    may_never_terminate = result.long_run_distribution[~selection.model.terminal].any()
    chart = render_distribution_chart(
        selection,
        result.distributions[step],
        float(result.axis_limits[step]),
        long_run_distribution=result.long_run_distribution if may_never_terminate else None,
    )
    hint = "dots mark the long-run average" if may_never_terminate else "it sums to 1 at every step"
    return render_card("The distribution", hint, chart)


def _create_time_chart(result: DistributionResult) -> tuple[Chart, Markup]:
    """The chart, and its marks that do not depend on the cursor."""
    selection, distributions = result.parameters.selection, result.distributions
    names, steps = selection.model.states, np.arange(STEP_COUNT + 1)
    chart = Chart(
        (0, STEP_COUNT),
        (0, float(result.axis_limits[0])),
        x_title="steps t",
        max_y_tick_count=3,
        figure_axis_titles=("", "probability"),
    )

    def render_curve(state: int, color: str, style: str = "") -> Markup:
        probabilities = distributions[:, state]
        return chart.render_line(steps, probabilities, color, style, name=names[state], data_link=f"s{state}")

    states = np.argsort(-distributions.max(axis=0), kind="stable")[:MAX_CURVES].tolist()
    curves = [render_curve(state, "muted", "thin") for state in states if state != selection.state]
    labeled_states = sorted(states, key=lambda state: -distributions[-1, state])[:2]
    label_colors = dict.fromkeys(labeled_states, "muted") | {selection.state: "teal"}
    labels = [(distributions[-1, state], names[state][:8], color) for state, color in label_colors.items()]
    return chart, join_lines(
        curves, render_curve(selection.state, "teal"), chart.render_end_labels(labels, 12)
    )


def _render_time_card(result: DistributionResult, step: int) -> Markup:
    chart, curves = result.time_chart
    probability = float(result.distributions[step, result.parameters.selection.state])
    cursor_marks = chart.render_vertical_rule(step), chart.render_point(step, probability, "teal")
    marks = render_element("g", curves, cursor_marks, class_="answer")
    drawing = chart.render("Each state's chance over time", marks, right_margin=4.5)
    return render_card("Over time", "a line for each state", drawing)


VIEW = View(
    compute_result,
    render_frame,
    create_timeline=lambda result: Timeline(STEP_COUNT, {"latest": 0}),
    render_controls=render_controls,
    iterate_rows=iterate_rows,
    key="distribution",
    label="After t steps",
)
