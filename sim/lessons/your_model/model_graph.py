"""The last valid model's exact values, and the card that shows them beside an editor."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

import numpy as np
from markupsafe import Markup

from sim.common.cache import memoize
from sim.lessons.shared.planning.solution import ExactSolution, solve_policy
from sim.lessons.shared.policy import parse_link_policy
from sim.lessons.your_model.draft import STATE, Draft
from sim.lessons.your_model.parameters import Parameters
from sim.lessons.your_model.positions import GRAPH_HEIGHT, GRAPH_WIDTH
from sim.lessons.your_model.validation import diagnose_draft
from sim.mdp import Model, format_name_list
from sim.mdp.notices import format_terminal_notices
from sim.rendering.cards import Hint, render_answer, render_card
from sim.rendering.controls import create_click_attributes
from sim.rendering.graph import BellmanOperator, GraphOverlay, build_graph, compute_color_scale
from sim.rendering.graph.network import NetworkGraph
from sim.rendering.markup import AttributeValue, Content, render_element
from sim.runtime.lesson import TableRow

GRAPH_CARD_WEIGHT = 1.06
MAX_CLICKABLE_STATES = 150
MAX_LISTED_START_STATES = 6
VALUE_DESCRIPTIONS = {
    "chain": "no rewards, so all values are 0",
    "mrp": "exact values",
    "mdp": "values of the uniform policy",
}


@dataclass(frozen=True, eq=False)
class ModelResult:
    """The result of the three tabs that edit the model."""

    parameters: Parameters
    solution: ExactSolution  # of the uniform policy


def compute_model_result(parameters: Parameters) -> ModelResult:
    return ModelResult(parameters, solve_policy(parse_link_policy(parameters.model, ""), parameters.gamma))


def iterate_value_rows(result: ModelResult) -> Iterator[TableRow]:
    yield ["state", "v"]
    yield from map(list, zip(result.parameters.model.states, result.solution.values.tolist(), strict=True))


def render_model_card(result: ModelResult) -> Markup:
    parameters, solution = result.parameters, result.solution
    model, is_stale = parameters.model, parameters.is_model_stale
    graph = build_graph(model, GRAPH_WIDTH, GRAPH_HEIGHT, is_draggable=True)
    is_draggable = isinstance(graph, NetworkGraph)
    selected_state = model.state_index_by_name.get(parameters.state_name)
    overlay = GraphOverlay(
        values=solution.values,
        bellman_operator=BellmanOperator(parameters.gamma),
        color_scale=compute_color_scale(solution.values),
        state_colors=_create_state_colors(parameters.draft, selected_state),
        click_attributes=_create_state_attributes(model, selected_state, is_draggable),
    )
    invitation = "drag a state to move it" if is_draggable else "click a state to find its rows"
    reason = solution.reasons.get(parameters.state_name) or next(iter(solution.reasons.values()), None)
    notices = diagnose_draft(parameters.draft).notices
    return render_card(
        "The last valid model" if is_stale else "Your model",
        Hint(VALUE_DESCRIPTIONS[model.kind], invitation),
        graph.render(overlay),
        render_graph_notes([*_describe_model(model), *notices, render_answer(reason) if reason else None]),
        color="crimson" if is_stale else "neutral",
        weight=GRAPH_CARD_WEIGHT,
        panel="model",
    )


def render_graph_notes(sentences: Iterable[Content]) -> Markup:
    content = [(sentence, " ") for sentence in sentences if sentence]
    return render_element("p", content, class_="note inferred", tabindex="0")


def _create_state_colors(draft: Draft, selected_state: int | None) -> dict[int, str]:
    """The color of an error takes precedence over that of the selection."""
    colors = {} if selected_state is None else {selected_state: "purple"}
    state_indices = draft.base_model.state_index_by_name
    for error in diagnose_draft(draft).errors:
        if error.row_indices and (name := draft.rows[error.row_indices[0]][STATE].strip()) in state_indices:
            colors[state_indices[name]] = "crimson"
    return colors


@memoize
def _describe_model(model: Model) -> tuple[str, ...]:
    """Sentences that name the terminal states and the start states."""
    start_states = [model.states[state] for state in np.flatnonzero(model.start)]
    if 1 < len(start_states) == np.count_nonzero(~model.terminal):
        start_sentence = "Start: any state."
    elif len(start_states) <= MAX_LISTED_START_STATES:
        start_sentence = f"Start: {format_name_list(start_states)}."
    else:
        start_sentence = f"Start: one of {len(start_states):,} states."
    return *format_terminal_notices(model.states, model.terminal), start_sentence


@memoize
def _create_state_attributes(
    model: Model, selected_state: int | None, is_draggable: bool
) -> Mapping[str, Mapping[str, AttributeValue]]:
    """In a large model, only the first states and those of the detail view are clickable."""
    center_state = int(model.start.argmax()) if selected_state is None else selected_state
    successors = model.next_state_indices[model.state_indices == center_state][:MAX_CLICKABLE_STATES].tolist()
    return {
        f"s{state}": create_click_attributes(**{"find.state": model.states[state]})
        | {"data_action": "scrollToSelection", "data_move": f"move.{state}" if is_draggable else None}
        for state in (*range(min(len(model.states), MAX_CLICKABLE_STATES)), center_state, *successors)
    }
