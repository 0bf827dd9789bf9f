"""The Markov property: the distribution of a state's successors is the same after every history."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from markupsafe import Markup

from sim.common.arrays import IntArray
from sim.common.diagnostics import select_plural
from sim.common.expressions import Answer, Bold, Name, Remark, Symbol, Term
from sim.lessons.markov_chain.parameters import HISTORY_LENGTH_LABELS, Parameters
from sim.lessons.markov_chain.probability_editor import render_probability_editor
from sim.lessons.markov_chain.selection import Selection
from sim.lessons.shared.episodes.timeline import create_episode_timeline, get_latest_transition
from sim.lessons.shared.trajectories.controls import render_episode_controls
from sim.lessons.shared.trajectories.parameters import load_episodes
from sim.mdp.episodes import Episodes
from sim.prediction.episode_statistics import BEFORE_START, StateVisits, find_state_visits
from sim.rendering.cards import Hint, render_card, render_note, render_row
from sim.rendering.controls import create_click_attributes, render_field, render_select
from sim.rendering.episode_strip import render_episode_strip
from sim.rendering.equations import render_equation, render_equation_list
from sim.rendering.explore import BarChartData, BarSeries, render_explore_button
from sim.rendering.graph import build_graph
from sim.rendering.markup import AttributeValue, Content, join_lines, render_element
from sim.rendering.matrix import format_probability
from sim.rendering.numbers import format_equality_sign, format_fixed
from sim.runtime.lesson import Cursor, TableRow, View

MAX_HISTORIES = 7
BAR_CHARACTERS = 52  # how many fit across a whole bar
ANY_HISTORY_LABEL = "Any past"

_CURRENT_STATE, _NEXT_STATE = Symbol("S", sub="t"), Symbol("S", sub="t+1")
_MARKOV_PROPERTY = render_equation(
    t"ℙ[{_NEXT_STATE} | {Symbol('S', sub='1')}, …, {_CURRENT_STATE}] = ℙ[{_NEXT_STATE} | {_CURRENT_STATE}]"
)


class Outcome(NamedTuple):
    """A segment of the stacked bars: one colored successor, or all the others."""

    name: str
    color: str
    link: str | None
    probability: float


class HistoryRow(NamedTuple):
    name: str
    outcome_counts: Sequence[int]
    visit_count: int
    frequencies: Sequence[float]  # [outcome]; all 0 if there is no visit


@dataclass(frozen=True, eq=False)
class MarkovPropertyResult:
    parameters: Parameters
    episodes: Episodes
    visits: StateVisits  # to the selected source state; a context is a history
    frequent_histories: Sequence[int]  # in the order of their states, which is stable as episodes are added
    outcomes: Sequence[Outcome]
    visit_bins: IntArray  # [visit]: history × len(outcomes) + outcome


def compute_result(parameters: Parameters) -> MarkovPropertyResult:
    selection, episodes = parameters.selection, load_episodes(parameters.trajectories)
    visits = find_state_visits(episodes, selection.source_state, parameters.history_length)
    frequent_histories = np.argsort(-np.bincount(visits.context_indices), kind="stable")[:MAX_HISTORIES]
    outcomes = _list_outcomes(selection)
    outcome_indices = np.full(len(selection.model.states), len(outcomes) - 1)
    outcome_indices[list(selection.successor_colors)] = range(len(outcomes) - 1)
    visit_bins = visits.context_indices * len(outcomes) + outcome_indices[visits.next_states]
    return MarkovPropertyResult(
        parameters, episodes, visits, sorted(frequent_histories.tolist()), outcomes, visit_bins
    )


def render_controls(parameters: Parameters) -> Content:
    value = str(parameters.history_length)
    select = render_select("memory", value, HISTORY_LENGTH_LABELS, "States remembered", past="")
    return render_episode_controls(parameters.trajectories), render_field("Look back", select)


def render_frame(result: MarkovPropertyResult, cursor: Cursor) -> Content:
    selection, episodes, step = result.parameters.selection, result.episodes, cursor.step
    overlay = selection.create_overlay(get_latest_transition(episodes, step), step)
    graph_card = render_card(
        selection.model.title,
        Hint("", "click a state"),
        build_graph(selection.model, 600, 430).render(overlay),
        render_probability_editor(result.parameters),
        panel="chain",
    )
    strip = render_episode_strip(episodes, step, show_rewards=False)
    return strip, render_row(graph_card, _render_histories_card(result, step))


def iterate_rows(result: MarkovPropertyResult) -> Iterator[TableRow]:
    selection, visits = result.parameters.selection, result.visits
    visit_pairs = np.column_stack([visits.context_indices, visits.next_states])
    pairs, counts = np.unique(visit_pairs, axis=0, return_counts=True)
    visit_counts = np.bincount(visits.context_indices).tolist()
    yield ["past", "next state", "count", "frequency", "probability"]
    for (history, next_state), count in zip(pairs.tolist(), counts.tolist(), strict=True):
        names = _format_history(result, history), selection.model.states[next_state]
        yield [*names, count, count / visit_counts[history], selection.successors[next_state].probability]


def _list_outcomes(selection: Selection) -> list[Outcome]:
    outcomes = []
    for state, color in selection.successor_colors.items():
        successor = selection.successors[state]
        outcomes.append(Outcome(selection.model.states[state], color, successor.link, successor.probability))
    remainder = max(1 - sum(outcome.probability for outcome in outcomes), 0)
    return [*outcomes, Outcome("others", "muted", None, remainder)]


def _compute_history_rows(result: MarkovPropertyResult, step: int) -> list[HistoryRow]:
    """The counts in the first `step` time steps, for each frequent history."""
    visits, outcome_count = result.visits, len(result.outcomes)
    visit_bins = result.visit_bins[: visits.time_steps.searchsorted(step)]
    counts = np.bincount(visit_bins, minlength=len(visits.contexts) * outcome_count).reshape(
        -1, outcome_count
    )
    rows = []
    for history in result.frequent_histories:
        outcome_counts = counts[history].tolist()
        visit_count = sum(outcome_counts)
        frequencies = [count / (visit_count or 1) for count in outcome_counts]
        rows.append(HistoryRow(_format_history(result, history), outcome_counts, visit_count, frequencies))
    return rows


def _format_history(result: MarkovPropertyResult, history: int) -> str:
    selection, context = result.parameters.selection, result.visits.contexts[history].tolist()
    names = [selection.model.states[state] for state in context if state != BEFORE_START]
    prefix = ["start"] if BEFORE_START in context else []
    return " → ".join([*prefix, *names, selection.source_name])


def _render_histories_card(result: MarkovPropertyResult, step: int) -> Markup:
    selection, outcomes = result.parameters.selection, result.outcomes
    rows = _compute_history_rows(result, step)
    selected_index = min(result.parameters.history_index, len(rows) - 1)
    observed_bars = [
        _render_bar_row(
            row.name,
            _render_stacked_bar(outcomes, row.frequencies, "stacked-bar answer"),
            select_plural(row.visit_count, "1 time", f"{row.visit_count:,} times"),
            role="button",
            tabindex="0",
            class_="history-row current" if index == selected_index else "history-row",
            **create_click_attributes(past=index + 1),
        )
        for index, row in enumerate(rows)
    ]
    true_bar = _render_bar_row(
        ANY_HISTORY_LABEL,
        _render_stacked_bar(outcomes, [outcome.probability for outcome in outcomes], "stacked-bar"),
        "its row of P",
        class_="history-row true-distribution",
    )
    bars = observed_bars or render_note(f"No episode has left {selection.source_name} yet."), true_bar
    hint = "sorted by what came before it"
    if omitted_count := len(result.visits.contexts) - len(rows):
        hint = f"sorted by what came before it; {omitted_count:,} rarer pasts are left out"
    selected_row = rows[selected_index] if rows else None
    return render_card(
        f"What follows {selection.source_name}",
        hint,
        render_explore_button(_create_bar_chart_data(result, rows)),
        render_element("div", join_lines(bars), class_="histories"),
        render_equation_list(
            _MARKOV_PROPERTY,
            _render_frequency_equation(selection, selected_row),
            _render_probability_equation(selection, selected_row.visit_count if selected_row else 0),
        ),
        weight=1.2,
    )


def _create_bar_chart_data(result: MarkovPropertyResult, rows: Sequence[HistoryRow]) -> BarChartData:
    selection = result.parameters.selection
    has_other_successors = len(selection.successors) > len(selection.successor_colors)
    series = []
    for index, outcome in enumerate(result.outcomes if has_other_successors else result.outcomes[:-1]):
        frequencies = [row.frequencies[index] if row.visit_count else math.nan for row in rows]
        series.append(BarSeries(outcome.name, outcome.color, [*frequencies, outcome.probability]))
    categories = [*(row.name for row in rows), ANY_HISTORY_LABEL]
    return BarChartData(categories, series, "fraction of visits", is_stacked=True)


def _render_bar_row(name: str, bar: Markup, caption: str, **attributes: AttributeValue) -> Markup:
    label = render_element("span", name, title=name)
    return render_element("div", label, bar, render_element("small", caption), **attributes)


def _render_stacked_bar(outcomes: Sequence[Outcome], fractions: Sequence[float], css_class: str) -> Markup:
    """Each segment shows the longest label that fits in it, if any does."""
    segments = []
    for outcome, fraction in zip(outcomes, fractions, strict=True):
        short_label = format_fixed(fraction)
        full_label = f"{outcome.name} {short_label}"
        labels = (label for label in (full_label, short_label) if len(label) <= fraction * BAR_CHARACTERS)
        segment = render_element(
            "span",
            next(labels, None),
            class_=f"color-{outcome.color}",
            style=f"width:{100 * fraction:.1f}%",
            title=full_label,
            data_link=outcome.link,
        )
        segments.append(segment)
    return render_element("div", segments, class_=css_class)


def _render_frequency_equation(selection: Selection, row: HistoryRow | None) -> Markup:
    if row is None or not row.visit_count:
        return render_equation(Remark("This past has not been seen yet."))
    colors, next_state = selection.successor_colors, selection.next_state
    count = row.outcome_counts[list(colors).index(next_state)]
    frequency_text = format_probability(count / row.visit_count)
    sign = format_equality_sign(frequency_text, count / row.visit_count)
    successor = Term(Name(selection.next_name), colors[next_state], f"s{next_state}")
    ratio = Answer(f"{count:,} / {row.visit_count:,}", sign, Bold(frequency_text))
    return render_equation(t"Share of {successor} after {Name(row.name)} = {ratio}")


def _render_probability_equation(selection: Selection, visit_count: int) -> Markup:
    """The true probability, with the standard error of a frequency over `visit_count` visits."""
    probability, remark = selection.entry.probability, None
    if visit_count and 0 < probability < 1:
        standard_error = format_fixed(math.sqrt((probability - probability**2) / visit_count), 3)
        remark = Remark(f"in {visit_count:,} tries, chance alone misses by about {standard_error}")
    probability_term = selection.build_probability_term(selection.next_state)
    return render_equation(selection.build_entry_symbol(), " = ", probability_term, remark)


VIEW = View(
    compute_result,
    render_frame,
    create_timeline=lambda result: create_episode_timeline(result.episodes),
    render_controls=render_controls,
    iterate_rows=iterate_rows,
    key="markov",
    label="Markov property",
)
