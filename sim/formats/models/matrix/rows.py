"""Split a matrix's text into sparse rows, and separate its header from them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from sim.common.errors import InputError
from sim.formats.models.matrix.label_matching import is_numbered_sequence, normalize_integer
from sim.formats.tables.header import DELIMITERS, get_role
from sim.formats.tables.table import iterate_rows
from sim.formats.text.cells import try_parse_number
from sim.formats.text.lines import iterate_leading_lines
from sim.formats.text.spreadsheet import parse_name
from sim.mdp import MAX_STATES, MAX_TRANSITIONS

FORMATS_HINT = (
    "A model is an edge list under a header such as state,action,next_state,probability,reward; "
    "a square matrix of probabilities; or a JSON file saved by Bellman Lab."
)
_ZERO = re.compile(r"0(?:[.,]0*)?(?:e\+00|%)?")
_QUOTED = re.compile(r'"[^"]*"')


@dataclass(frozen=True)
class MatrixRow:
    """A row of the text. A large matrix is mostly zeros, so only its other cells are stored."""

    line_number: int
    first_cell: str
    cells: dict[int, str]  # {column index: cell}, without zeros and empty cells
    zeros: dict[int, str]  # the first occurrence of each spelling of zero, which in a header is a label
    width: int  # up to the last cell that is not empty
    padded_width: int  # with the trailing empty cells

    def is_numeric(self) -> bool:
        """Whether most cells after the first are numbers or empty."""
        text_count = sum(try_parse_number(cell) is None for index, cell in self.cells.items() if index)
        return self.width > 1 and 2 * text_count < self.width - 1

    def parse_labels(self) -> dict[int, str]:
        """{column index: label}, if this row is the header."""
        cells = self.cells | self.zeros
        return {index: parse_name(cells[index]) for index in sorted(cells)}


def detect_delimiter(text: str) -> str:
    """The first of `DELIMITERS` that occurs in at least half of the leading lines that have a digit."""
    lines = [_QUOTED.sub("x", line[0]) for line in iterate_leading_lines(text) if re.search(r"\d", line[0])]
    for delimiter in DELIMITERS:
        if sum(delimiter in line.strip(" ") for line in lines) >= max(len(lines) / 2, 1):
            return delimiter
    return ","


def parse_rows(text: str, delimiter: str, column_order: Sequence[int] = ()) -> list[MatrixRow]:
    """The rows that are not empty or comments. `column_order`, if given, selects and reorders the columns."""
    rows, entry_count = [], 0
    for line_number, record in iterate_rows(text, delimiter):
        if column_order:
            record = [record[i] if i < len(record) else "" for i in column_order]
        zero_spellings = set(filter(_ZERO.fullmatch, set(record)))
        cells = {
            index: stripped
            for index, cell in enumerate(record)
            if cell not in zero_spellings and (stripped := cell.strip())
        }
        zeros = {record.index(zero): zero for zero in zero_spellings}
        if (cells or zeros) and not record[0].startswith("# "):
            width = next(i for i in range(len(record), 0, -1) if record[i - 1].strip())
            rows.append(MatrixRow(line_number, parse_name(record[0]), cells, zeros, width, len(record)))
        entry_count += len(cells)
        if entry_count > MAX_TRANSITIONS or len(rows) > MAX_STATES:
            raise InputError(
                "matrix_too_large",
                t"A matrix is limited to {MAX_STATES:,} rows and {MAX_TRANSITIONS:,} entries other than 0.",
            )
    return rows


def split_header(rows: list[MatrixRow]) -> tuple[MatrixRow | None, list[MatrixRow]]:
    """The header, if there is one, and the data rows. Titles are dropped.

    Labels may be numbers, so the header is either the first numeric row or a row above it.
    """
    numeric_index = next((i for i, row in enumerate(rows) if row.is_numeric()), None)
    if numeric_index is None:
        raise InputError("no_model_found", t"No model was found in this text. {FORMATS_HINT}")
    first_row, later_rows = rows[numeric_index], rows[numeric_index + 1 :]
    labels, row_labels = [*first_row.parse_labels().values()], {row.first_cell for row in later_rows}
    has_unique_labels = len(set(labels)) == len(labels) == first_row.width - (not first_row.first_cell)
    matches_row_labels = _is_numeric_header(first_row, labels, row_labels)

    # Rows with only a label may follow the header: the name of the index, or states with no entries.
    index = next((i for i in reversed(range(numeric_index)) if len(rows[i].parse_labels()) > 1), None)
    if index is not None:
        candidate = rows[index]
        shared_labels = {first_row.first_cell, *row_labels} & {*candidate.parse_labels().values()}
        has_same_width = abs(candidate.width - first_row.width) <= 1
        if index == numeric_index - 1:
            is_header = shared_labels or (has_same_width and not (has_unique_labels and matches_row_labels))
        else:
            has_index_name = get_role(rows[index + 1].first_cell) == "state"
            is_header = has_index_name or (has_same_width and (shared_labels or not candidate.first_cell))
        if is_header:
            return candidate, _drop_index_name(candidate, rows[index + 1 :])

    has_corner = try_parse_number(first_row.first_cell) is None
    if len(later_rows) > 1 and has_corner and _drop_index_name(first_row, later_rows) != later_rows:
        header, data_rows = split_header([first_row, *later_rows[1:]])
        if header:
            return header, data_rows
    matches_row_numbers = len(labels) == len(later_rows) and is_numbered_sequence(labels)
    if has_unique_labels and (matches_row_numbers or matches_row_labels):
        return first_row, later_rows
    return None, rows[numeric_index:]


def _is_numeric_header(row: MatrixRow, labels: list[str], row_labels: set[str]) -> bool:
    """Whether the numeric `row`, whose cells are `labels`, looks like the header of labeled rows."""
    if try_parse_number(row.first_cell) is not None or not row_labels or "" in row_labels:
        return False
    shared_count = len({*map(normalize_integer, row_labels)} & {*map(normalize_integer, labels)})
    if 2 * shared_count > len(row_labels):
        return True
    return not row.first_cell and all(try_parse_number(label) is None for label in row_labels)


def _drop_index_name(header: MatrixRow, rows: list[MatrixRow]) -> list[MatrixRow]:
    """pandas prints the name of the index on its own line, under the header."""
    name = rows[0].first_cell
    is_state = name.casefold() in {label.casefold() for i, label in header.parse_labels().items() if i}
    return rows[1:] if rows[0].width == 1 and not is_state and try_parse_number(name) is None else rows
