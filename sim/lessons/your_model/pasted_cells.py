"""Parses cells that are pasted from a spreadsheet into the transition table."""

from dataclasses import replace

from sim.common.errors import InputError
from sim.formats import try_parse_number
from sim.formats.models.edge_list import OPTIONAL_ROLES, REQUIRED_ROLES
from sim.formats.tables.header import Header, find_header
from sim.formats.tables.table import iterate_rows
from sim.formats.text.spreadsheet import parse_name
from sim.lessons.your_model.draft import ACTION, NEXT_STATE, PROBABILITY, REWARD, STATE, Draft
from sim.mdp import Row

_IGNORED_COLUMN = -1


def find_edge_list_header(text: str) -> Header | None:
    """The header of `text`, if it has every required column of an edge list."""
    header = find_header(text, (*REQUIRED_ROLES, *OPTIONAL_ROLES))
    return header if header and {*REQUIRED_ROLES} <= {*header.roles} else None


def has_extra_columns(header: Header) -> bool:
    """Whether `header` names a column that the transition table lacks."""
    return any(
        heading and role not in Row._fields
        for heading, role in zip(header.headings, header.roles, strict=True)
    )


def paste_cells(draft: Draft, row_index: int, column: int, text: str) -> Draft:
    """Fill `draft` down and to the right of a cell. A `text` with a header replaces all rows instead."""
    if header := find_edge_list_header(text):
        columns = [
            Row._fields.index(role) if role in Row._fields else _IGNORED_COLUMN for role in header.roles
        ]
        block = _parse_block(text[header.body_offset :], header.delimiter)
        return replace(draft, rows=()).fill_cells(0, columns, block)
    block = _parse_block(text, _detect_delimiter(text))
    if column == STATE and _is_action_column_omitted(draft, block):
        return draft.fill_cells(row_index, (STATE, NEXT_STATE, PROBABILITY, REWARD), block)
    columns = list(range(column, REWARD + 1))
    if any(any(cells[len(columns) :]) for cells in block):
        raise InputError(
            "too_many_pasted_columns",
            "These cells reach past the last column. Paste them further left, or under “Paste a file”.",
        )
    return draft.fill_cells(row_index, columns, block)


def _detect_delimiter(text: str) -> str:
    """A single comma or semicolon is taken as part of a cell, as in the decimal 0,25."""
    first_line = text.lstrip().partition("\n")[0]
    if "\t" in first_line:
        return "\t"
    return next((delimiter for delimiter in ";," if first_line.count(delimiter) > 1), "\t")


def _parse_block(text: str, delimiter: str) -> list[list[str]]:
    """An empty line yields one empty cell, so that later lines stay aligned with their rows."""
    rows = iterate_rows(text.rstrip("\r\n"), delimiter)
    return [[parse_name(cell) for cell in cells] or [""] for _, cells in rows]


def _is_action_column_omitted(draft: Draft, block: list[list[str]]) -> bool:
    """Whether `draft` has no actions, and each row of `block` is state, next state, probability[, reward]."""
    if any(cells[ACTION].strip() for cells in draft.rows):
        return False
    numbers = (try_parse_number(cells[2]) if len(cells) in (3, 4) else None for cells in block if any(cells))
    return all(number is not None and 0 <= number <= 1 for number in numbers)
