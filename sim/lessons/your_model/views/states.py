"""The editable table of states: their names, start probabilities and terminal flags."""

from markupsafe import Markup

from sim.common.cache import memoize
from sim.lessons.your_model.controls import render_model_controls, render_model_library
from sim.lessons.your_model.draft import Draft
from sim.lessons.your_model.inputs import render_cell_input, render_hidden_label
from sim.lessons.your_model.model_graph import (
    ModelResult,
    compute_model_result,
    iterate_value_rows,
    render_model_card,
)
from sim.lessons.your_model.pagination import get_page_number, get_row_indices, render_pagination
from sim.lessons.your_model.validation import START_PROBABILITY, diagnose_draft, is_terminal_state
from sim.lessons.your_model.validation_messages import render_draft_status
from sim.rendering.cards import render_card, render_row, render_table, render_table_row
from sim.rendering.markup import Content, render_element
from sim.runtime.lesson import Cursor, View


def render_frame(result: ModelResult, cursor: Cursor) -> Content:
    parameters = result.parameters
    draft, row_count = parameters.draft, max(len(parameters.draft.states), 1)
    page_number = min(parameters.page_number, get_page_number(row_count - 1))
    editor = render_card(
        "States",
        "a new name applies to every row; new states come from Transitions",
        _render_state_table(draft, page_number, parameters.state_name),
        render_pagination(
            page_number,
            row_count,
            parameters.state_name,
            previous_label="Previous page of states",
            next_label="Next page of states",
        ),
        render_draft_status(draft),
    )
    return render_model_library(), render_row(editor, render_model_card(result))


@memoize
def _render_state_table(draft: Draft, page_number: int, selected_state: str) -> Markup:
    errors = diagnose_draft(draft).errors
    start_error = next((error.diagnostic for error in errors if error.column == START_PROBABILITY), None)
    rows = [
        _render_state_row(draft, index, start_error, selected_state)
        for index in get_row_indices(page_number, len(draft.states))
    ]
    header = [render_hidden_label("Number"), "Name", "Start probability", "Terminal"]
    return render_table(
        header, rows, class_="editable", aria_label="States", data_identity=f"states {page_number}"
    )


def _render_state_row(draft: Draft, index: int, start_error: str | None, selected_state: str) -> Markup:
    name = draft.states[index]
    start_probability, is_terminal = draft.start_probabilities.get(name, ""), is_terminal_state(draft, name)
    model_index = draft.base_model.state_index_by_name.get(name)
    return render_table_row(
        str(index + 1),
        render_cell_input(f"name.{index}", name, f"Name of state {index + 1}"),
        render_cell_input(
            f"share.{index}",
            start_probability,
            f"Start probability of {name}",
            start_error if start_probability else None,
            placeholder="0" if is_terminal or draft.start_probabilities else "equal",
            data_live=True,
        ),
        render_element(
            "input",
            type="checkbox",
            data_setting=f"end.{index}",
            aria_label=f"{name} is terminal",
            checked=is_terminal,
        ),
        class_="selected" if name == selected_state else None,
        data_link=None if model_index is None else f"s{model_index}",
    )


VIEW = View(
    compute_model_result,
    render_frame,
    render_controls=render_model_controls,
    iterate_rows=iterate_value_rows,
    key="states",
    label="States",
)
