"""Edits of states: `name.INDEX`, `share.INDEX`, `end.INDEX`, `move.INDEX`, `start.state` and `find.state`."""

from dataclasses import replace

from sim.common.errors import InputError, create_unknown_name_error, quote_value
from sim.lessons.shared.state_selection import STATE_NAME
from sim.lessons.your_model.draft import Draft
from sim.lessons.your_model.edits.saving import save_draft, save_edited_model
from sim.lessons.your_model.link_parameters import read_draft
from sim.lessons.your_model.pagination import go_to_row
from sim.lessons.your_model.positions import GRAPH_HEIGHT, GRAPH_WIDTH
from sim.rendering.graph import move_state
from sim.runtime.parameters import parse_float, parse_integer
from sim.runtime.query import Edit, QueryReader


def apply_state_edit(reader: QueryReader, edit: Edit) -> bool:
    draft = read_draft(reader)
    match edit.kind, edit.target.split("."):
        case "name", [index]:
            _rename_state(reader, draft, _get_state_name(draft, index), edit.value.strip())
        case "share", [index]:
            _set_start_probability(reader, draft, _get_state_name(draft, index), edit.value)
        case "end", [index]:
            _set_terminal(reader, draft, _get_state_name(draft, index), edit.value == "1")
        case "move", [index]:  # an index into the graph's model, not into the draft
            state = parse_integer("The state", index, 0, len(draft.base_model.states) - 1)
            _set_position(reader, draft, state, edit.value)
        case "start", ["state"]:
            _set_start_state(reader, draft, edit.value.strip())
        case "find", ["state"]:
            _select_state(reader, draft, edit.value.strip())
        case _:
            return False
    return True


def _get_state_name(draft: Draft, index_text: str) -> str:
    return draft.states[parse_integer("The state", index_text, 0, len(draft.states) - 1)]


def _rename_state(reader: QueryReader, draft: Draft, old_name: str, new_name: str) -> None:
    state, existing_state = quote_value(old_name), quote_value(new_name)
    if not new_name:
        raise InputError("empty_state_name", t"The state {state} needs a name.")
    if new_name != old_name and new_name in draft.states:
        raise InputError(
            "duplicate_state_name",
            t"There is already a state called {existing_state}, so {state} keeps its name.",
        )
    save_draft(reader, draft.rename_states({old_name: new_name}))


def _set_start_probability(reader: QueryReader, draft: Draft, name: str, probability: str) -> None:
    entries = {**draft.start_probabilities, name: probability}.items()
    save_draft(reader, replace(draft, start_probabilities={state: text for state, text in entries if text}))


def _set_terminal(reader: QueryReader, draft: Draft, name: str, is_terminal: bool) -> None:
    has_ignored_rows = name in draft.terminal_states and name in draft.first_row_indices
    terminal_states = draft.terminal_states | {name} if is_terminal else draft.terminal_states - {name}
    draft = replace(draft, terminal_states=terminal_states)
    if is_terminal or has_ignored_rows:
        save_draft(reader, draft)
        return
    # A nonterminal state needs an outgoing transition, so add one for the user to complete.
    row_index = len(draft.rows)
    save_draft(reader, draft.splice_rows(row_index, 0, [(name, "", "", "1", "0")]))
    reader.view_key = "transitions"
    go_to_row(reader, row_index)


def _set_position(reader: QueryReader, draft: Draft, state: int, coordinates: str) -> None:
    x, _, y = coordinates.partition(" ")
    model = move_state(
        draft.base_model, state, parse_float("x", x), parse_float("y", y), GRAPH_WIDTH, GRAPH_HEIGHT
    )
    if model is not draft.base_model:
        save_edited_model(reader, model, draft)


def _set_start_state(reader: QueryReader, draft: Draft, name: str) -> None:
    """An empty `name` selects the uniform distribution."""
    if name and name not in draft.states:
        raise create_unknown_name_error("state", name, draft.states)
    save_draft(reader, replace(draft, start_probabilities={name: "1"} if name else {}))


def _select_state(reader: QueryReader, draft: Draft, name: str) -> None:
    """Highlight the state, and go to its page if the current table has a row for it."""
    if name and name not in draft.base_model.state_index_by_name and name not in draft.states:
        raise create_unknown_name_error("state", name, draft.states)
    reader.write(STATE_NAME, name)
    if reader.view_key == "states":
        if name in draft.states:
            go_to_row(reader, draft.states.index(name))
    elif name in draft.first_row_indices:
        go_to_row(reader, draft.first_row_indices[name])
