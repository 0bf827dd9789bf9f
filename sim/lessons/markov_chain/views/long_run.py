"""Long-run behavior: the length of an episode, closed classes, and the fraction of time in each state."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from markupsafe import Markup

from sim.common.arrays import FloatArray, IntArray
from sim.common.diagnostics import select_plural
from sim.common.expressions import Answer, Bold, Name, Remark, Symbol, Term
from sim.lessons.markov_chain.distribution_chart import render_distribution_chart
from sim.lessons.markov_chain.episode_length import (
    compute_length_cdf,
    render_expected_length_card,
    render_length_distribution_card,
)
from sim.lessons.markov_chain.parameters import Parameters
from sim.lessons.markov_chain.probability_editor import render_probability_editor
from sim.lessons.markov_chain.selection import Selection, create_state_attributes
from sim.lessons.markov_chain.sums import build_inflow_sum, compute_inflow
from sim.lessons.shared.trajectories.controls import render_start_field
from sim.planning import (
    ClosedClass,
    compute_expected_steps,
    compute_long_run_distribution,
    find_closed_classes,
)
from sim.rendering.cards import (
    Hint,
    render_answer,
    render_card,
    render_column,
    render_row,
    render_table,
    render_table_row,
)
from sim.rendering.controls import render_button
from sim.rendering.equations import render_equation, render_equation_list
from sim.rendering.graph import GraphOverlay, build_graph
from sim.rendering.markup import Content
from sim.rendering.matrix import format_probability
from sim.rendering.numbers import format_equality_sign, format_fixed, parse_displayed_number
from sim.runtime.lesson import Cursor, TableRow, Timeline, View

MAX_LISTED_CLASSES = 50
CSV_HEADER = (
    "state",
    "expected steps",
    "closed class",
    "share within its class",
    "start probability",
    "long-run share",
)

_BALANCE_EQUATION = render_equation(
    Symbol("d"), " = ", Symbol("d"), " ", Symbol("P"), Remark("one more step changes nothing")
)


@dataclass(frozen=True, eq=False)
class LongRunResult:
    """A model needs only some of these quantities, so each is computed on first use."""

    parameters: Parameters
    closed_classes: Sequence[ClosedClass]  # of nonterminal states

    @property
    def selection(self) -> Selection:
        return self.parameters.selection

    @property
    def is_start_independent(self) -> bool:
        """Whether every start state has the same long-run distribution."""
        return len(self.closed_classes) == 1 and not self.selection.model.terminal.any()

    @cached_property
    def expected_steps(self) -> FloatArray:
        """[state]: the expected length of an episode from it."""
        trajectories = self.parameters.trajectories
        return compute_expected_steps(trajectories.model, trajectories.action_probabilities)

    @cached_property
    def length_cdf(self) -> FloatArray:
        return compute_length_cdf(self.parameters.trajectories)

    @cached_property
    def stationary_probabilities(self) -> FloatArray:
        """[state]: its probability in the stationary distribution of its closed class, or 0."""
        probabilities = np.zeros(len(self.selection.model.states))
        for closed_class in self.closed_classes:
            probabilities[closed_class.state_indices] = closed_class.stationary_distribution
        return probabilities

    @cached_property
    def long_run_distribution(self) -> FloatArray:
        """[state]: its long-run fraction of time from the start. Terminal states are absorbing."""
        trajectories = self.parameters.trajectories
        return compute_long_run_distribution(
            trajectories.model, trajectories.action_probabilities, trajectories.start_probabilities
        )


def compute_result(parameters: Parameters) -> LongRunResult:
    trajectories = parameters.trajectories
    return LongRunResult(
        parameters, find_closed_classes(trajectories.model, trajectories.action_probabilities)
    )


def render_controls(parameters: Parameters) -> Content:
    return render_start_field(parameters.trajectories), render_probability_editor(parameters)


def render_frame(result: LongRunResult, cursor: Cursor) -> Content:
    selection, has_closed_class = result.selection, bool(result.closed_classes)
    if selection.model.terminal.any():
        policy = result.parameters.trajectories.action_probabilities
        graph_card = render_expected_length_card(selection, policy, result.expected_steps, has_closed_class)
    else:
        graph_card = _render_balance_card(result)
    if has_closed_class:
        return render_row(
            graph_card, render_column(_render_distribution_card(result), _render_classes_card(result))
        )
    mean_length = float(result.parameters.trajectories.start_probabilities @ result.expected_steps)
    length_card = render_length_distribution_card(result.length_cdf, mean_length, _describe_start(result))
    return render_row(graph_card, length_card)


def iterate_rows(result: LongRunResult) -> Iterator[TableRow]:
    class_numbers = {
        state: number
        for number, closed_class in enumerate(result.closed_classes, 1)
        for state in closed_class.state_indices.tolist()
    }
    columns = (
        result.expected_steps,
        result.stationary_probabilities,
        result.parameters.trajectories.start_probabilities,
        result.long_run_distribution,
    )
    yield list(CSV_HEADER)
    for state, (expected_steps, *probabilities) in enumerate(np.column_stack(columns).tolist()):
        yield [
            result.selection.model.states[state],
            expected_steps,
            class_numbers.get(state, ""),
            *probabilities,
        ]


def _describe_start(result: LongRunResult) -> str:
    if result.is_start_independent:
        return "from any start"
    start_name = result.parameters.trajectories.unique_start_name
    return f"from {start_name}" if start_name else "from a random start"


def _describe_long_run_distribution(result: LongRunResult) -> str:
    if result.is_start_independent:
        return "the long-run share of time from any start"
    if start_name := result.parameters.trajectories.unique_start_name:
        return f"the long-run share of time from {start_name}"
    return "the long-run share of time from a random start"


def _build_state_symbol(selection: Selection) -> Term:
    return Term(Symbol("d", Name(selection.model.states[selection.state])), "teal", f"s{selection.state}")


def _render_balance_card(result: LongRunResult) -> Markup:
    """The graph of a model without terminal states, with the selected state's balance equation."""
    selection, distribution = result.selection, result.long_run_distribution
    inflow = compute_inflow(
        selection.model, result.parameters.trajectories.action_probabilities, selection.state
    )
    overlay = GraphOverlay(
        values=distribution,
        value_name="long-run share",
        color_scale=float(distribution.max()),
        decimal_digits=3,
        state_colors={selection.state: "teal"},
        transition_colors=inflow.transition_colors,
        click_attributes=selection.click_map,
    )
    probability = float(distribution[selection.state])
    inflow_sum = build_inflow_sum(inflow, distribution, probability, is_distribution_answer=True)
    return render_card(
        "This chain never ends",
        Hint(_describe_long_run_distribution(result), "click a state", separator="; "),
        build_graph(selection.model, 730, 450).render(overlay),
        render_equation_list(_BALANCE_EQUATION, render_equation(_build_state_symbol(selection), inflow_sum)),
        panel="chain",
        weight=1.25,
    )


def _render_distribution_card(result: LongRunResult) -> Markup:
    selection, distribution = result.selection, result.long_run_distribution
    recurrent_states = (
        np.flatnonzero(selection.model.terminal),
        *(closed_class.state_indices for closed_class in result.closed_classes),
    )
    chart = render_distribution_chart(
        selection, distribution, distribution.max(), states=np.sort(np.concatenate(recurrent_states))
    )
    hints = [_describe_start(result)]
    if any(
        closed_class.period > 1 and distribution[closed_class.state_indices].any()
        for closed_class in result.closed_classes
    ):
        hints.append("periodic, so an average over time")
    equations = None if result.is_start_independent else render_equation_list(_render_derivation(result))
    return render_card("Long-run share of time", "; ".join(hints), chart, equations, weight=1.5)


def _render_derivation(result: LongRunResult) -> Markup:
    """The selected state's long-run probability: that of entering its class, times its stationary one."""
    selection, state = result.selection, result.selection.state
    symbol, probability = _build_state_symbol(selection), float(result.long_run_distribution[state])
    probability_text = format_fixed(probability, 3)
    answer = Answer(Bold(probability_text))
    classes = (closed_class.state_indices for closed_class in result.closed_classes)
    class_states = next((states for states in classes if state in states), None)
    if class_states is None:
        remark = "the chance of ending there" if selection.model.terminal[state] else "it is left for good"
        return render_equation(
            symbol, format_equality_sign(probability_text, probability), answer, Remark(remark)
        )
    entry_text = _format_entry_probability(result, class_states)
    stationary_text = format_fixed(float(result.stationary_probabilities[state]), 3)
    displayed_product = parse_displayed_number(entry_text) * parse_displayed_number(stationary_text)
    return render_equation(
        (symbol, " = ", Answer(f"{entry_text}·{stationary_text}")),
        (format_equality_sign(probability_text, displayed_product), answer),
        Remark("entering × share in its class"),
    )


def _format_entry_probability(result: LongRunResult, states: IntArray) -> str:
    return format_probability(min(float(result.long_run_distribution[states].sum()), 1))


def _render_classes_card(result: LongRunResult) -> Markup:
    rows = [
        _render_class_row(result, closed_class.state_indices, str(closed_class.period))
        for closed_class in result.closed_classes[:MAX_LISTED_CLASSES]
    ]
    if len(terminal_states := np.flatnonzero(result.selection.model.terminal)):
        rows.append(_render_class_row(result, terminal_states, "terminal"))
    class_count = len(result.closed_classes)
    if class_count == 1:
        hint = "never left once entered"
    elif class_count <= MAX_LISTED_CLASSES:
        hint = "any mixture of their distributions is stationary"
    else:
        hint = f"the first {MAX_LISTED_CLASSES}; the CSV export has all"
    return render_card(
        select_plural(class_count, "One closed class", f"{class_count:,} closed classes"),
        hint,
        render_table(("States", "Period", "Chance of entering"), rows, class_="classes"),
    )


def _render_class_row(result: LongRunResult, states: IntArray, period_text: str) -> Markup:
    model = result.selection.model
    names = ", ".join(model.states[state] for state in states[:12])
    return render_table_row(
        render_button(names if len(names) <= 30 else f"{names[:20]}… ({len(states):,} states)"),
        period_text,
        render_answer(_format_entry_probability(result, states)),
        class_=result.selection.state in states and "current",
        **create_state_attributes(model, int(states[0])),
    )


VIEW = View(
    compute_result,
    render_frame,
    create_timeline=lambda result: Timeline(0, {"latest": 0}),
    render_controls=render_controls,
    iterate_rows=iterate_rows,
    key="long_run",
    label="Long run",
)
