"""The editable table of transitions."""

from collections.abc import Mapping, Sequence

from markupsafe import Markup

from sim.common.cache import memoize
from sim.lessons.shared.row_references import format_row_reference
from sim.lessons.your_model.controls import render_model_controls, render_model_library
from sim.lessons.your_model.draft import ACTION, NEXT_STATE, STATE, Cells, Draft
from sim.lessons.your_model.inputs import (
    create_cell_focus_attributes,
    create_focus_attributes,
    render_cell_input,
    render_hidden_label,
)
from sim.lessons.your_model.model_graph import (
    ModelResult,
    compute_model_result,
    iterate_value_rows,
    render_model_card,
)
from sim.lessons.your_model.pagination import get_page_number, get_row_indices, render_pagination
from sim.lessons.your_model.validation import diagnose_draft
from sim.lessons.your_model.validation_messages import render_draft_status
from sim.mdp import Model
from sim.rendering.cards import render_card, render_row, render_table, render_table_row
from sim.rendering.controls import create_click_attributes, render_button, render_control_group
from sim.rendering.markup import Content, join_markup, render_element
from sim.runtime.lesson import Cursor, View

COLUMN_LABELS = ("State", "Action", "Next state", "Probability", "Reward")
PLACEHOLDERS = ("new", "optional", "", "1/4 or 25%", "0")
MAX_LINKED_TRANSITIONS = 10


def render_frame(result: ModelResult, cursor: Cursor) -> Content:
    parameters = result.parameters
    draft, new_row_index = parameters.draft, len(parameters.draft.rows)  # an empty row follows the last
    page_number = min(parameters.page_number, get_page_number(new_row_index))
    add_button = render_button("Add a row", **create_cell_focus_attributes(new_row_index, STATE))
    editor = render_card(
        "Transitions",
        "type, or paste cells from a spreadsheet",
        _render_transition_table(draft, page_number, parameters.state_name),
        render_pagination(
            page_number,
            new_row_index + 1,
            parameters.state_name,
            previous_label="Previous page of rows",
            next_label="Next page of rows",
        ),
        render_draft_status(draft, add_button),
    )
    return render_model_library(), render_row(editor, render_model_card(result))


@memoize
def _render_transition_table(draft: Draft, page_number: int, selected_state: str) -> Markup:
    indices = get_row_indices(page_number, len(draft.rows) + 1)
    cell_errors: dict[tuple[int, int], str] = {}  # by row index and column
    row_messages: dict[int, list[str]] = {}  # an error's message follows its last visible row
    for error in diagnose_draft(draft).errors:
        if visible_indices := [index for index in error.row_indices if index in indices]:
            cell_errors |= {(index, error.column): error.diagnostic for index in visible_indices}
            row_messages.setdefault(visible_indices[-1], []).append(error.diagnostic)
    rows = [
        join_markup(
            _render_transition_row(draft, index, cell_errors, selected_state),
            _render_error_row(row_messages.get(index, ())),
        )
        for index in indices
    ]
    header = [render_hidden_label("Row"), *COLUMN_LABELS, render_hidden_label("Add or remove")]
    return render_table(
        header, rows, class_="editable", aria_label="Transitions", data_identity=f"transitions {page_number}"
    )


def _render_transition_row(
    draft: Draft, index: int, cell_errors: Mapping[tuple[int, int], str], selected_state: str
) -> Markup:
    cells, is_new_row = draft.get_row(index), index == len(draft.rows)
    inputs = [
        render_cell_input(
            f"cell.{index}.{column}",
            cell,
            f"{COLUMN_LABELS[column]}, row {index + 1}",
            cell_errors.get((index, column)),
            placeholder=is_new_row and PLACEHOLDERS[column],
            data_live=True,
            data_paste=f"paste.{index}.{column}",
        )
        for column, cell in enumerate(cells)
    ]
    state = cells[STATE].strip()
    is_selected = state and state == selected_state
    return render_table_row(
        str(index + 1),
        *inputs,
        None if is_new_row else _render_row_buttons(draft, index),
        class_="ignored" if state in draft.terminal_states else "selected" if is_selected else None,
        data_link=_format_transition_links(draft.base_model, cells),
    )


def _render_row_buttons(draft: Draft, index: int) -> Markup:
    reference = format_row_reference(draft.rows, index)
    insert_button = render_button(
        "+",
        aria_label=f"Add a row under row {index + 1}",
        title="Add another outcome",
        **create_click_attributes(**{f"insert.{index}": reference}),
        **create_focus_attributes(f"cell.{index + 1}.{NEXT_STATE}"),
    )
    remove_button = render_button(
        "✕",
        aria_label=f"Remove row {index + 1}",
        title="Remove",
        data_single_click=True,
        **create_click_attributes(**{f"remove.{index}": reference}),
    )
    return render_control_group(insert_button, remove_button)


def _render_error_row(messages: Sequence[str]) -> Markup:
    """It exists even without `messages`, so that a new error does not shift the focused row in the DOM."""
    cell = render_element("td", " ".join(messages), colspan=len(COLUMN_LABELS) + 1, class_="color-crimson")
    return render_element("tr", render_element("td"), cell, class_="error-row", hidden=not messages)


def _format_transition_links(model: Model, cells: Cells) -> str | None:
    """The `data-link` keys of the graph edges that represent this row."""
    state, action, next_state = cells[STATE].strip(), cells[ACTION].strip() or None, cells[NEXT_STATE].strip()
    if state not in model.state_index_by_name:
        return None
    state_actions = model.get_state_actions(model.state_index_by_name[state])
    offsets = model.transition_offsets
    transitions = range(offsets[state_actions.start], offsets[state_actions.stop])
    links = [f"r{index}" for index in transitions if model.rows[index][:3] == (state, action, next_state)]
    return " ".join(links[:MAX_LINKED_TRANSITIONS]) or None


VIEW = View(
    compute_model_result,
    render_frame,
    render_controls=render_model_controls,
    iterate_rows=iterate_value_rows,
    key="transitions",
    label="Transitions",
)
