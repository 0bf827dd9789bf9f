"""Transition counts, whose relative frequencies converge to P."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from markupsafe import Markup

from sim.common.arrays import FloatArray, IntArray
from sim.common.expressions import Answer, Bold, Expression, Name, Remark, Symbol
from sim.lessons.markov_chain.parameters import Parameters
from sim.lessons.markov_chain.probability_editor import render_probability_editor
from sim.lessons.markov_chain.selection import Selection, Successor, create_entry_attributes, find_successors
from sim.lessons.shared.episodes.timeline import create_episode_timeline, get_latest_transition
from sim.lessons.shared.trajectories.controls import render_episode_controls
from sim.lessons.shared.trajectories.log_axis import (
    MIN_AXIS_COUNT,
    compute_log_ticks,
    select_log_spaced_counts,
)
from sim.lessons.shared.trajectories.parameters import load_episodes
from sim.mdp.episodes import Episodes
from sim.prediction.episode_statistics import compute_running_mean, find_state_visits
from sim.rendering.cards import Hint, render_card, render_column, render_row
from sim.rendering.charts import Chart
from sim.rendering.episode_strip import render_episode_strip
from sim.rendering.equations import render_equation, render_equation_list
from sim.rendering.graph import build_graph
from sim.rendering.markup import Content, join_lines
from sim.rendering.matrix import (
    Attributes,
    MatrixCell,
    build_matrix,
    format_probability,
    render_matrix_equation,
)
from sim.rendering.numbers import format_equality_sign, format_fixed
from sim.runtime.lesson import Cursor, TableRow, View


class FrequencyChart(NamedTuple):
    chart: Chart
    curves: Markup
    probability_rules: Markup


@dataclass(frozen=True, eq=False)
class FrequenciesResult:
    parameters: Parameters
    episodes: Episodes
    matrix_rows: Mapping[int, Mapping[int, Successor]]  # the rows of P in the matrix window
    visit_time_steps: IntArray  # [visit] to the selected source state
    running_frequencies: Mapping[int, FloatArray]  # {colored successor: [visit]}

    @cached_property
    def frequency_chart(self) -> FrequencyChart:
        return _create_frequency_chart(self)

    @cached_property
    def cell_attributes(self) -> dict[tuple[int, int], Attributes | None]:
        """The click attributes of the matrix's cells, by (state, next state)."""
        return {
            (state, next_state): create_entry_attributes(self.parameters.selection.model, state, next_state)
            for state, successors in self.matrix_rows.items()
            for next_state in successors.keys() & self.matrix_rows.keys()
        }


def compute_result(parameters: Parameters) -> FrequenciesResult:
    trajectories, selection = parameters.trajectories, parameters.selection
    episodes = load_episodes(trajectories)
    matrix_rows = {
        state: find_successors(trajectories.model, trajectories.action_probabilities, state)
        for state in selection.matrix_window
        if state is not None
    }
    visits = find_state_visits(episodes, selection.source_state)
    running_frequencies = {
        state: compute_running_mean(1.0 * (visits.next_states == state))
        for state in selection.successor_colors
    }
    return FrequenciesResult(parameters, episodes, matrix_rows, visits.time_steps, running_frequencies)


def render_frame(result: FrequenciesResult, cursor: Cursor) -> Content:
    selection, episodes, step = result.parameters.selection, result.episodes, cursor.step
    overlay = selection.create_overlay(get_latest_transition(episodes, step), step)
    graph_card = render_card(
        selection.model.title,
        Hint("the true probabilities", "click a state", separator="; "),
        build_graph(selection.model, 730, 270).render(overlay),
        panel="chain",
        weight=1.35,
    )
    left_column = render_column(graph_card, _render_chart_card(result, step), weight=1.25)
    strip = render_episode_strip(episodes, step, show_rewards=False)
    return strip, render_row(left_column, _render_matrix_card(result, step))


def iterate_rows(result: FrequenciesResult) -> Iterator[TableRow]:
    model = result.parameters.selection.model
    action_probabilities = result.parameters.trajectories.action_probabilities
    transition_counts = _count_transitions(result, len(result.episodes.transition_indices))
    yield ["state", "next state", "count", "departures", "frequency", "probability"]
    for state, name in enumerate(model.states):
        successors = find_successors(model, action_probabilities, state)
        counts = _count_successors(successors, transition_counts)
        visit_count = sum(counts.values())
        for next_state, count in counts.items():
            frequency = count / visit_count if visit_count else ""
            probability = successors[next_state].probability
            yield [name, model.states[next_state], count, visit_count, frequency, probability]


def _count_transitions(result: FrequenciesResult, step: int) -> IntArray:
    """[transition]: its occurrences in the first `step` time steps."""
    transition_count = len(result.parameters.selection.model.state_indices)
    return np.bincount(result.episodes.transition_indices[:step], minlength=transition_count)


def _count_successors(successors: Mapping[int, Successor], transition_counts: IntArray) -> dict[int, int]:
    return {
        next_state: int(sum([transition_counts[transition] for transition in successor.transitions]))
        for next_state, successor in successors.items()
    }


def _render_matrix_card(result: FrequenciesResult, step: int) -> Markup:
    selection, transition_counts = result.parameters.selection, _count_transitions(result, step)
    counts = {state: _count_successors(row, transition_counts) for state, row in result.matrix_rows.items()}
    visit_counts = {state: sum(row.values()) for state, row in counts.items()}

    def create_cell(state: int, next_state: int) -> MatrixCell:
        visit_count = visit_counts[state]
        if next_state not in counts[state]:
            return MatrixCell("0" if visit_count else "–", muted=True)
        return MatrixCell(
            format_fixed(counts[state][next_state] / visit_count) if visit_count else "–",
            result.matrix_rows[state][next_state].link,
            selection.successor_colors.get(next_state) if state == selection.source_state else None,
            answer=True,
            click_attributes=result.cell_attributes[state, next_state],
        )

    matrix = build_matrix(
        selection.matrix_window,
        selection.matrix_window,
        create_cell,
        row_names=selection.model.states,
        column_names=selection.model.states,
        get_row_sum=lambda state: MatrixCell(f"{visit_counts[state]:,}", f"s{state}"),
        row_sum_label="N(s)",
        min_characters=4,
    )
    return render_card(
        "Observed frequencies",
        f"after {step:,} steps; N(s) counts the times s was left",
        render_matrix_equation(matrix),
        render_probability_editor(result.parameters),
        _render_equations(selection, counts[selection.source_state]),
    )


def _render_equations(selection: Selection, successor_counts: Mapping[int, int]) -> Markup:
    count, visit_count = successor_counts[selection.next_state], sum(successor_counts.values())
    estimate: Expression = Remark(f"{selection.source_name} has not been left yet")
    if visit_count:
        frequency_text = format_probability(count / visit_count)
        sign = format_equality_sign(frequency_text, count / visit_count)
        estimate = f" = {count:,} / {visit_count:,}", sign, Answer(Bold(frequency_text))
    name, next_name = Name(selection.source_name), Name(selection.next_name)
    ratio = Symbol("N", name, next_name), " / ", Symbol("N", name)
    probability = selection.build_probability_term(selection.next_state)
    return render_equation_list(
        render_equation(selection.build_entry_symbol("P̂"), " = ", ratio, estimate),
        render_equation(selection.build_entry_symbol(), " = ", probability, Remark("the truth")),
    )


def _create_frequency_chart(result: FrequenciesResult) -> FrequencyChart:
    selection, visit_count = result.parameters.selection, len(result.visit_time_steps)
    counts, axis_count = select_log_spaced_counts(visit_count), max(visit_count, MIN_AXIS_COUNT)
    chart = Chart(
        (0, math.log10(axis_count)),
        (0, 1),
        compute_log_ticks(axis_count),
        [(0, "0"), (0.5, "0.5"), (1, "1")],
        is_x_log=True,
        figure_axis_titles=(f"visits to {selection.source_name}", "frequency"),
    )
    curves, rules = [], []
    for state, color in selection.successor_colors.items():
        name, successor = selection.model.states[state], selection.successors[state]
        frequencies = result.running_frequencies[state][counts - 1]
        curves.append(
            chart.render_line(np.log10(counts), frequencies, color, name=name, data_link=successor.link)
        )
        rules.append(
            chart.render_horizontal_rule(
                successor.probability, color, name=f"P({selection.source_name}, {name})"
            )
        )
    return FrequencyChart(chart, join_lines(curves), join_lines(rules))


def _render_chart_card(result: FrequenciesResult, step: int) -> Markup:
    selection, (chart, curves, rules) = result.parameters.selection, result.frequency_chart
    visit_count = int(result.visit_time_steps.searchsorted(step))
    labels = []
    for state, color in selection.successor_colors.items() if visit_count else ():
        frequency = result.running_frequencies[state][visit_count - 1]
        labels.append((frequency, f"{selection.model.states[state][:8]} {format_fixed(frequency)}", color))
    title = f"What followed {selection.source_name}"
    future_overlay = chart.render_future_overlay(math.log10(visit_count or 1))
    return render_card(
        title,
        "frequency against the number of times it was left; dashes are P",
        chart.render(
            title, curves, future_overlay, rules, chart.render_end_labels(labels, 14), right_margin=6.5
        ),
    )


VIEW = View(
    compute_result,
    render_frame,
    create_timeline=lambda result: create_episode_timeline(result.episodes),
    render_controls=lambda parameters: render_episode_controls(parameters.trajectories),
    iterate_rows=iterate_rows,
    key="frequencies",
    label="Frequencies",
)
