"""The rows under a header, stored as dictionary-encoded columns so that each distinct cell is parsed once."""

import csv
import io
import re
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import count, islice
from typing import TYPE_CHECKING

import numpy as np

from sim.common.arrays import BoolArray, IntArray
from sim.common.diagnostics import Diagnostic
from sim.common.errors import InputError
from sim.formats.tables.header import Header
from sim.formats.text.cells import DecimalSeparators, parse_flag
from sim.formats.text.errors import TextError, locate_errors
from sim.formats.text.spreadsheet import parse_name

if TYPE_CHECKING:
    from _csv import Reader

MISSING_ID = -1  # the id of an empty cell
_CHUNK_ROW_COUNT = 256  # rows transposed at once: few enough to stay in the CPU cache
_COMMENT_OR_QUOTED = re.compile(r'(?:^|(?<=\r)) *(# [^\r\n]*)|"[^"]*"', re.MULTILINE)


class Table:
    """The cell of a role in row i is `categories[role][codes[role][i]]`.

    Empty rows and comments are skipped, and row indices count only the remaining rows.
    """

    def __init__(
        self, text: str, header: Header, required: Sequence[str], optional: Sequence[str], max_rows: int
    ) -> None:
        self.header = header
        self._body = clear_comments(text[header.body_offset :], header.delimiter, len(header.headings))
        self.columns = header.resolve_columns(required, optional)  # {role: column index}
        if max(self._body.count("\n"), self._body.count("\r")) > max_rows:
            raise InputError(
                "too_many_table_rows", t"The table has more than {max_rows:,} rows, which is the limit."
            )
        self.categories, self.codes = self._read_columns(self.columns)

        cell_counts = sum(~self.is_blank(role) * 1 for role in self.columns)
        first_role = min(self.columns, key=self.columns.__getitem__)
        is_comment = (cell_counts == 1) & self._match_cells(first_role, lambda cell: cell.startswith("# "))
        self._record_indices: IntArray = np.flatnonzero((cell_counts > 0) & ~is_comment)  # [row]
        if not len(self._record_indices):
            raise TextError(Diagnostic("empty_table", "the header has no rows under it."), header.line_number)
        self._drop_skipped_rows(self.columns)

    def __len__(self) -> int:
        return len(self._record_indices)

    @property
    def extra_columns(self) -> dict[int, str]:
        """{column index: heading} of the columns that have a heading but no role."""
        used = set(self.columns.values())
        return {i: heading for i, heading in enumerate(self.header.headings) if heading and i not in used}

    @cached_property
    def decimal_separators(self) -> DecimalSeparators:
        numeric_cells = [*self.categories.get("reward", ()), *self.categories.get("probability", ())]
        return DecimalSeparators(numeric_cells, self.header.delimiter)

    def read_extra_columns(self, column_indices: Iterable[int]) -> dict[int, tuple[list[str], IntArray]]:
        """{column index: (categories, codes)}. Columns not read before cost one pass over the text."""
        columns = {f"column {index}": index for index in column_indices}
        if unread_columns := {key: index for key, index in columns.items() if key not in self.codes}:
            categories, codes = self._read_columns(unread_columns)
            self.categories |= categories
            self.codes |= codes
            self._drop_skipped_rows(unread_columns)
        return {index: (self.categories[key], self.codes[key]) for key, index in columns.items()}

    def assign_role(self, column_index: int, role: str) -> None:
        self.categories[role], self.codes[role] = self.read_extra_columns([column_index])[column_index]
        self.columns[role] = column_index

    def is_blank(self, role: str) -> BoolArray:
        return self._match_cells(role, lambda cell: not cell.strip())

    def parse_categories[T](self, role: str, parse: Callable[[str], T]) -> list[T]:
        """Apply `parse` to each distinct cell. An InputError is located at the cell's first occurrence."""
        values: list[T] = []
        try:
            for cell in self.categories[role]:
                values.append(parse(cell))
        except InputError as error:
            row_index = int(np.argmax(self.codes[role] == len(values)))
            raise self.create_error(error.diagnostic, row_index, role) from None
        return values

    def parse_column[T](self, role: str, parse: Callable[[str], T], default: T) -> list[T]:
        """Each row's value, or `default` if the cell is empty or the table has no such column."""
        if role not in self.columns:
            return [default] * len(self)
        values = self.parse_categories(role, lambda cell: parse(cell) if cell.strip() else default)
        return [values[code] for code in self.codes[role].tolist()]

    def parse_flags(self, role: str) -> BoolArray:
        if role not in self.columns:
            return np.zeros(len(self), dtype=np.bool_)
        return np.array(self.parse_categories(role, parse_flag), dtype=np.bool_)[self.codes[role]]

    def encode_names(self, role: str, ids: dict[str, int]) -> IntArray:
        """The id of each row's name, or `MISSING_ID`. New names are added to `ids`."""
        if role not in self.columns:
            return np.full(len(self), MISSING_ID)
        return assign_ids(self.parse_categories(role, parse_name), ids)[self.codes[role]]

    def reject_rows(self, is_invalid: BoolArray, role: str, code: str, message: str) -> None:
        """Raise a TextError at the first invalid row, if there is one."""
        if is_invalid.any():
            raise self.create_error(Diagnostic(code, message), int(np.argmax(is_invalid)), role)

    def create_error(self, cause: Diagnostic, row_index: int, role: str | None) -> TextError:
        return TextError(cause, int(self._line_numbers[row_index]), self.columns[role] + 1 if role else None)

    @cached_property
    def _line_numbers(self) -> IntArray:
        line_numbers = np.fromiter((line_number for line_number, _ in self._iterate_records()), np.int64)
        return line_numbers[self._record_indices]

    def _iterate_records(self) -> Iterator[tuple[int, list[str]]]:
        return iterate_rows(self._body, self.header.delimiter, self.header.line_number)

    def _match_cells(self, role: str, predicate: Callable[[str], bool]) -> BoolArray:
        return np.array([predicate(cell) for cell in self.categories[role]], dtype=np.bool_)[self.codes[role]]

    def _drop_skipped_rows(self, keys: Iterable[str]) -> None:
        for key in keys:
            if len(self) < len(self.codes[key]):
                codes = self.codes[key][self._record_indices]
                used_codes, self.codes[key] = np.unique(codes, return_inverse=True)
                self.categories[key] = [self.categories[key][code] for code in used_codes.tolist()]

    def _read_columns(self, columns: dict[str, int]) -> tuple[dict[str, list[str]], dict[str, IntArray]]:
        """The categories and the codes of each of `columns`, which is {key: column index}."""
        width = max(i for i, heading in enumerate(self.header.headings) if heading) + 1
        code_by_cell: dict[str, dict[str, int]] = {key: defaultdict(count().__next__) for key in columns}
        codes = {key: array("q") for key in columns}
        reader = _create_reader(self._body, self.header.delimiter)
        try:
            while chunk := list(islice(reader, _CHUNK_ROW_COUNT)):
                if set(map(len, chunk)) != {width}:
                    chunk = [_resize_row(cells, width) for cells in chunk]
                transposed = list(zip(*chunk, strict=True))
                for key, index in columns.items():
                    codes[key].fromlist(list(map(code_by_cell[key].__getitem__, transposed[index])))
        except csv.Error, InputError:
            for line_number, cells in self._iterate_records():  # read again, row by row, to locate the error
                with locate_errors(line_number, width + 1):
                    _resize_row(cells, width)
            raise
        categories = {key: list(code_by_cell[key]) for key in columns}
        return categories, {key: np.frombuffer(codes[key], np.int64) for key in columns}


def assign_ids(names: Iterable[str], ids: dict[str, int]) -> IntArray:
    """The id of each name, or `MISSING_ID` for an empty one. New names are added to `ids`."""
    return np.array([ids.setdefault(name, len(ids)) if name else MISSING_ID for name in names], np.int64)


def iterate_rows(text: str, delimiter: str, line_offset: int = 0) -> Iterator[tuple[int, list[str]]]:
    """Each row's first line number and its cells. `line_offset` lines precede `text`."""
    reader = _create_reader(text, delimiter)
    line_number = line_offset + 1
    try:
        for cells in reader:
            yield line_number, cells
            line_number = line_offset + reader.line_num + 1
    except csv.Error as error:
        reason = str(error)
        cause = Diagnostic(
            "malformed_csv",
            t"a quotation mark is out of place or never closed, or a cell is too long ({reason}).",
        )
        raise TextError(cause, line_number) from None


def clear_comments(text: str, delimiter: str = ",", row_width: int = 0) -> str:
    """Empty each line that begins with "# ". One with `row_width` cells is kept, as a name may begin so."""

    def clear_comment(match: re.Match[str]) -> str:
        with suppress(csv.Error):
            if not match[1] or len(next(_create_reader(match[1], delimiter))) == row_width:
                return match[0]
        return ""

    return _COMMENT_OR_QUOTED.sub(clear_comment, text) if "#" in text else text


def _create_reader(text: str, delimiter: str) -> Reader:
    lines = io.TextIOWrapper(io.BytesIO(text.encode()), encoding="utf-8", newline="")
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)


def _resize_row(cells: list[str], width: int) -> list[str]:
    """Pad `cells` to `width`, or drop the empty cells beyond it."""
    if "".join(cells[width:]).strip():
        raise InputError(
            "too_many_cells",
            t"the row has more cells than the header's {width}. Put quotes around a cell that holds "
            t"the separator, such as a decimal comma.",
        )
    return cells[:width] + [""] * (width - len(cells))
