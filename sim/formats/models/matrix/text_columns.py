"""A matrix's non-numeric columns after the first: row labels in another position, and annotations."""

from typing import NamedTuple

from sim.common.diagnostics import Diagnostic
from sim.common.errors import quote_value
from sim.formats.models.matrix.label_matching import is_label_column
from sim.formats.models.matrix.rows import MatrixRow
from sim.formats.tables.extra_columns import classify_heading, describe_rejected_column, try_parse_cost
from sim.formats.tables.header import get_role
from sim.formats.text.cells import try_parse_flag, try_parse_number
from sim.formats.text.errors import TextError
from sim.formats.text.spreadsheet import parse_name
from sim.mdp import Model


class AnnotationColumn(NamedTuple):
    heading: str
    cells: list[str]  # [row]


def split_text_columns(
    header: MatrixRow | None, rows: list[MatrixRow]
) -> tuple[list[int], list[AnnotationColumn]]:
    """The indices of the columns to read, with the row labels first, and the other text columns.

    Both are empty if no column after the first contains only text.
    """
    text_indices = [
        index
        for index, cell in rows[0].cells.items()
        if index
        and try_parse_number(cell) is None
        and all(try_parse_number(row.cells.get(index, "0")) is None for row in rows)
    ]
    if not header or not text_indices or len(rows) < 2:
        return [], []
    headings = header.parse_labels()
    label_index = _find_label_column(text_indices, set(headings.values()), rows)
    annotation_indices = [
        i for i in text_indices if i != label_index and get_role(headings.get(i, "")) != "reward"
    ]
    excluded_indices = {label_index, *annotation_indices}
    if not any(row.first_cell for row in rows):
        excluded_indices.add(0)
    width = max(row.width for row in (header, *rows))
    column_order = [label_index, *(i for i in range(width) if i not in excluded_indices)]
    return column_order, [
        AnnotationColumn(headings.get(i, ""), [row.cells[i] for row in rows]) for i in annotation_indices
    ]


def validate_annotations(
    annotations: list[AnnotationColumn], row_states: list[str], model: Model, line_number: int
) -> None:
    """Reject costs, and flags for terminal or start states that disagree with `model`."""
    for heading, cells in annotations:
        kind, flags = classify_heading(heading), list(map(try_parse_flag, cells))
        if kind == "cost" and any(map(try_parse_cost, cells)):
            raise TextError(describe_rejected_column(heading, kind), line_number)
        if kind in ("terminated", "done", "start") and None not in flags:
            model_flags = model.start > 0 if kind == "start" else model.terminal
            for state, flag in zip(row_states, flags, strict=True):
                if flag and not model_flags[model.state_index_by_name[state]]:
                    raise TextError(_describe_ignored_flag(heading, state, kind), line_number)


def _find_label_column(text_indices: list[int], headings: set[str], rows: list[MatrixRow]) -> int:
    for index in text_indices:
        names = {parse_name(row.cells[index]) for row in rows}
        if len(names) == len(rows) and is_label_column(names, headings):
            return index
    return 0


def _describe_ignored_flag(heading: str, state: str, kind: str) -> Diagnostic:
    heading, state = quote_value(heading), quote_value(state)
    if kind == "start":
        return Diagnostic(
            "ignored_start_flag", t"{heading} marks {state}, but is not read. Put its row first."
        )
    return Diagnostic("ignored_terminal_flag", t"{heading} marks {state}, but is not read. Empty its row.")
