"""Write CSV whose text a spreadsheet does not evaluate or convert, and parse names from such CSV."""

import csv
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from types import SimpleNamespace

from sim.formats.text.cells import simplify_number

CHUNK_CHARACTERS = 250_000

# Text that a spreadsheet evaluates as a formula, or converts to a number, a date or a boolean.
_CONVERTED_TEXT = re.compile(
    r"'*(?:\s*[=+\-@#].*|\$?\.?\d[\d.,/:% e+-]*|true|false)", re.DOTALL | re.IGNORECASE
)
_LOSSLESS_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,10}")  # converted, but displayed and saved unchanged


def write_csv(rows: Iterable[Sequence[object]]) -> str:
    """Format rows as CSV that is safe to open in a spreadsheet.

    Parameters
    ----------
    rows : iterable of sequences
        Numbers keep every digit, and None is an empty cell. Text that a spreadsheet would evaluate or
        convert is escaped with a leading apostrophe.

    Returns
    -------
    str
        One record per row, each ending in a line feed.
    """
    return "".join(iterate_csv_chunks(rows))


def iterate_csv_chunks(rows: Iterable[Sequence[object]]) -> Iterator[str]:
    """The text of `write_csv` in chunks. `rows` is consumed lazily."""
    chunk, size = [], 0
    for line in iterate_csv_lines(rows):
        chunk.append(f"{line}\n")
        if (size := size + len(line)) > CHUNK_CHARACTERS:
            yield "".join(chunk)
            chunk, size = [], 0
    yield "".join(chunk)


def iterate_csv_lines(rows: Iterable[Sequence[object]]) -> Iterable[str]:
    """Each record of `write_csv`, without its line ending."""
    format_row = csv.writer(SimpleNamespace(write=str)).writerow  # writerow returns the result of `write`
    convert_cell = lru_cache(maxsize=4096, typed=True)(_convert_cell)  # released with the iterator
    return (format_row(map(convert_cell, row)).removesuffix("\r\n") for row in rows)


def parse_name(cell: str) -> str:
    """The name in a cell, without padding or the apostrophe that `write_csv` escapes it with."""
    name = unicodedata.normalize("NFC", cell.strip())
    return name[1:].strip() if name.startswith("'") and _needs_escape(name[1:]) else name


def _needs_escape(text: str) -> bool:
    return bool(_CONVERTED_TEXT.fullmatch(text)) and not _LOSSLESS_INTEGER.fullmatch(text)


def _convert_cell(value: object) -> object:
    if isinstance(value, str):
        return f"'{value}" if _needs_escape(value) else value
    return simplify_number(float(value)) if isinstance(value, float) else value
