"""Edits of the transition table: `cell.ROW.COLUMN`, `paste.ROW.COLUMN`, `insert.ROW` and `remove.ROW`."""

from dataclasses import replace

from sim.common.errors import InputError
from sim.lessons.shared.row_references import find_row
from sim.lessons.shared.state_selection import STATE_NAME
from sim.lessons.your_model.draft import EMPTY_ROW, NEXT_STATE, REWARD, STATE, Draft
from sim.lessons.your_model.edits.documents import (
    import_model,
    is_titled_blank_model,
    report_notices,
    write_model_file,
)
from sim.lessons.your_model.edits.saving import save_draft, save_model
from sim.lessons.your_model.file_parsing import try_parse_model
from sim.lessons.your_model.limits import MAX_ROWS
from sim.lessons.your_model.link_parameters import MODEL, read_draft
from sim.lessons.your_model.pagination import go_to_row
from sim.lessons.your_model.pasted_cells import find_edge_list_header, has_extra_columns, paste_cells
from sim.lessons.your_model.validation import build_model
from sim.mdp import Model
from sim.runtime.parameters import parse_integer
from sim.runtime.query import Edit, QueryReader


def apply_transition_edit(reader: QueryReader, edit: Edit) -> bool:
    draft = read_draft(reader)
    match edit.kind, edit.target.split("."):
        case "cell", [row, column]:
            _set_cell(reader, *_parse_cell_indices(draft, row, column), edit.value)
        case "paste", [row, column]:
            _paste_text(reader, *_parse_cell_indices(draft, row, column), edit.value)
        case "insert", [row]:
            if (index := _find_referenced_row(draft, row, edit.value)) is not None:
                new_row = (*draft.get_row(index)[:NEXT_STATE], *EMPTY_ROW[NEXT_STATE:])
                save_draft(reader, draft.splice_rows(index + 1, 0, [new_row]))
                go_to_row(reader, index + 1)
        case "remove", [row]:
            if (index := _find_referenced_row(draft, row, edit.value)) is not None:
                save_draft(reader, draft.splice_rows(index, 1, []))
        case _:
            return False
    return True


def _parse_cell_indices(draft: Draft, row: str, column: str) -> tuple[int, int]:
    """The row may be the empty one after the last."""
    row_index = parse_integer("The row", row, 0, len(draft.rows))
    return row_index, parse_integer("The column", column, STATE, REWARD)


def _find_referenced_row(draft: Draft, row: str, reference: str) -> int | None:
    return find_row(draft.rows, parse_integer("The row", row, 0, MAX_ROWS), reference)


def _set_cell(reader: QueryReader, row_index: int, column: int, text: str) -> None:
    save_draft(reader, read_draft(reader).fill_cells(row_index, [column], [[text]]))
    reader.write(STATE_NAME, read_draft(reader).rows[row_index][STATE].strip())


def _paste_text(reader: QueryReader, row_index: int, column: int, text: str) -> None:
    """`text` is imported as a file if it has a header, or if it is in the first cell and is not cells."""
    draft, header = read_draft(reader), find_edge_list_header(text)
    is_space_aligned = "\t" not in text and "  " in text  # as numpy and pandas print a matrix
    is_file = header or (
        (row_index, column) == (0, STATE) and (is_space_aligned or not _is_valid_as_cells(draft, text))
    )
    if is_file and isinstance(model := try_parse_model(text), Model):
        import_model(reader, model, is_replacement=True)
        report_notices(reader, model)
    elif header and has_extra_columns(header):
        # The table would drop those columns, so the file tab shows the text and its error.
        write_model_file(reader, text, is_replacement=True)
        reader.view_key = "file"
    else:
        new_draft = paste_cells(draft, row_index, column, text)
        is_different_model = header or (column == STATE and set(new_draft.rows).isdisjoint(draft.rows))
        if is_different_model and not is_titled_blank_model(reader):
            reader.update_library("models", "close")
            save_model(reader, replace(draft.base_model, title=Model.title, credit=""))
            new_draft = replace(new_draft, base_model=reader.read(MODEL), title=Model.title)
        save_draft(reader, new_draft)


def _is_valid_as_cells(draft: Draft, text: str) -> bool:
    """Whether pasting `text` into the first cell gives a valid model."""
    try:
        return build_model(paste_cells(draft, 0, STATE, text)).model is not None
    except InputError:
        return False
