"""The table of counts and estimates, with one row for each state-action."""

from collections.abc import Callable

import numpy as np
from markupsafe import Markup

from sim.common.cache import memoize
from sim.common.expressions import Answer, Expression, format_plain_text
from sim.lessons.certainty_equivalence.estimate import ModelEstimate, StateActionCounts
from sim.rendering.cards import render_card
from sim.rendering.fitted_table import (
    Cell,
    FittedRow,
    MarkupCell,
    create_fitted_row,
    create_span_cell,
    render_fitted_table,
)
from sim.rendering.graph.text import format_short_probability, truncate_text
from sim.rendering.markup import join_markup, render_element
from sim.rendering.numbers import format_fixed

PAGE_SIZE = 8
MAX_SUCCESSORS_PER_CELL = 3
MAX_NAME_WIDTH = 76
MAX_SUCCESSOR_NAME_WIDTH = 48
_STATE_HEADER = ("s", "N(s)", "n(s, s′)", "P̂(s′ | s)", "r̂(s)")
_STATE_ACTION_HEADER = ("s, a", "N(s, a)", "n(s, a, s′)", "P̂(s′ | s, a)", "r̂(s, a)", "weight")


def render_count_card(estimate: ModelEstimate, highlighted_state_action: int) -> Markup:
    """The page of the table that contains `highlighted_state_action`."""
    has_actions, row_count = bool(estimate.model.actions), len(estimate.state_action_counts)
    start = max(min(highlighted_state_action // PAGE_SIZE * PAGE_SIZE, row_count - PAGE_SIZE), 0)
    stop = min(start + PAGE_SIZE, row_count)
    if not (unvisited_count := row_count - np.count_nonzero(estimate.state_action_counts)):
        hint = "every row has data"
    elif has_actions:
        hint = f"{unvisited_count:,} of {row_count:,} pairs never tried"
    else:
        hint = f"{unvisited_count:,} of {row_count:,} states never left"
    if row_count > PAGE_SIZE:
        hint += f" · rows {start + 1:,}–{stop:,}"
    rows = [
        _create_state_action_row(estimate, state_action, state_action == highlighted_state_action)
        for state_action in range(start, stop)
    ]
    header = _STATE_ACTION_HEADER if has_actions else _STATE_HEADER
    table = render_fitted_table(header, rows, 1.1 if row_count > 4 else 1.4, "counts")
    return render_card("Counts", hint, table, weight=1.1 if has_actions else 1)


def _create_state_action_row(estimate: ModelEstimate, state_action: int, is_highlighted: bool) -> FittedRow:
    model, counts = estimate.model, estimate.count_state_action(state_action)
    state = model.state_action_states[state_action]
    return _create_row(
        estimate.get_names(state_action),
        estimate.format_link_key(state_action),
        counts,
        tuple(model.states[successor.state] for successor in counts.successors[:MAX_SUCCESSORS_PER_CELL]),
        int(estimate.empirical_model.visit_counts[state]) if model.actions else None,
        is_highlighted,
    )


@memoize
def _create_row(
    names: tuple[str, ...],
    link: str,
    counts: StateActionCounts,
    successor_names: tuple[str, ...],
    state_visit_count: int | None,
    is_highlighted: bool,
) -> FittedRow:
    """Cached, since a step changes few rows. `state_visit_count` is None if the model has no actions."""
    visit_count, reward_sum, successors = counts

    def create_successor_cell(build_number: Callable[[int], Expression]) -> MarkupCell:
        entries, text = [], ""
        for successor, name in zip(successors, successor_names, strict=False):
            name, number = (
                truncate_text(name, MAX_SUCCESSOR_NAME_WIDTH),
                build_number(successor.transition_count),
            )
            entries.append(
                render_element("span", render_element("small", name), t" {number} ", data_link=successor.link)
            )
            text += f"{name} {format_plain_text(number)} "
        ellipsis = "…" if len(successors) > len(entries) else ""
        return MarkupCell(join_markup(entries, ellipsis), text + ellipsis)

    label = ", ".join(truncate_text(name, MAX_NAME_WIDTH) for name in names)
    cells: list[Cell] = [create_span_cell(label, data_link=link), f"{visit_count:,}"]
    if visit_count:
        cells += [
            create_successor_cell(lambda count: f"{count:,}"),
            create_successor_cell(lambda count: Answer(format_short_probability(count / visit_count))),
            Answer(format_fixed(reward_sum / visit_count)),
        ]
    else:
        cells += ["–", "unknown", "unknown"]
    if state_visit_count is not None:
        cells.append(Answer(f"{visit_count / state_visit_count:.0%}") if state_visit_count else "–")
    return create_fitted_row(
        *cells, class_="current" if is_highlighted else None if visit_count else "unknown"
    )
