"""Convert the console output of numpy, pandas and R to delimited text with the same line numbers."""

import re

from sim.common.diagnostics import Diagnostic
from sim.formats.tables.aligned import normalize_aligned_table
from sim.formats.text.errors import TextError
from sim.formats.text.lines import LINE_BREAK_PATTERN, compute_line_number

_MAX_SEARCH_LENGTH = 20_000  # pandas and numpy elide after the first few rows, and R at the end
_ELLIPSIS_ROW = re.compile(r"^[ \t]*+\.{2,3},?(?:[ \t]++\.{2,3})*+[ \t]*+\r?$", re.MULTILINE)
_ELLIPSIS_COLUMN = re.compile(
    r"(?:  \.{3} |\t\.{3}\t)(?=\S| +\S)[^\n]{0,999}\n[^\n]{0,999}?(?:  |\t)\.{3}[ \t]"
)
_R_OMISSION = re.compile(r"\[ reached .{0,40}max\.print")
_DIMENSIONS_FOOTER = re.compile(r"^\[?\d+ rows [x×] \d+ columns\]?(?=\s*$)", re.MULTILINE)
_THREE_AXES = re.compile(r"\][\s,]*+\[[^][]*+\]\s*+\][\s,]*+\[\s*+\[|^, , \w[^,\n]*+\n\r?\n ", re.MULTILINE)
_NESTED_LIST = re.compile(r"^ *(?:\w+ *= *)?(?:[\w.]+\( *)?(?=\[\s*+(?:array\()?\[)", re.MULTILINE)
_SCALAR_REPR = re.compile(r"\bnp\.\w+\(([^()]*)\)")
_ARRAY_REPR = re.compile(r"array\(|(?<=\])(?:,\s*+(?:dtype=[\w.'<>]+|shape=\([\d, ]*\)))*+,?\s*+\)")
_BRACKETED_ROW = re.compile(r"\[([^][]*+)\],?")


def unwrap_array(text: str) -> str:
    """`text` without the brackets of a printed array. Any other text is unchanged."""
    if "[" in text and (match := _THREE_AXES.search(text)):
        cause = Diagnostic(
            "three_axis_array",
            "this array has three axes. Write an edge list, or use Model.from_arrays in Python.",
        )
        raise TextError(cause, compute_line_number(text, match.start()))
    if text.startswith("<") and "Coords\tValues" in text:
        cause = Diagnostic(
            "sparse_matrix_summary", "this is a sparse matrix's summary. Print its .toarray() instead."
        )
        raise TextError(cause, 1)
    if "[" in text and (prefix := _NESTED_LIST.search(text)):
        return text[: prefix.start()] + _unwrap_nested_list(text[prefix.end() :])
    if text.lstrip().startswith("["):  # one pair of brackets around the matrix, or around each row
        return re.sub(r"[\[\]]", "", re.sub(r"\] *+,? *+(?=\[)", "\n", text))
    return text


def normalize_table_text(text: str) -> str:
    """A printed data frame or R matrix as quoted, space-delimited cells. Any other text is unchanged."""
    return normalize_aligned_table(_DIMENSIONS_FOOTER.sub("", text) if " columns" in text[-200:] else text)


def validate_not_truncated(text: str) -> None:
    """Reject output in which the printer elided rows or columns."""
    match = (
        _ELLIPSIS_COLUMN.search(text, 0, _MAX_SEARCH_LENGTH)
        or _ELLIPSIS_ROW.search(text, 0, _MAX_SEARCH_LENGTH)
        or _R_OMISSION.search(text, max(len(text) - _MAX_SEARCH_LENGTH, 0))
    )
    if match:
        cause = Diagnostic(
            "truncated_output",
            "the output was truncated when it was printed, so entries are missing. "
            "Save it whole, with to_csv, np.savetxt or write.csv.",
        )
        raise TextError(cause, compute_line_number(text, match.start()))


def _unwrap_nested_list(text: str) -> str:
    """One line per inner list. The line breaks within a wrapped row are moved to its end."""
    text = _ARRAY_REPR.sub("", _SCALAR_REPR.sub(r"\1", text))
    has_several_rows = len(_BRACKETED_ROW.findall(text)) > 1

    def format_row(row: re.Match[str]) -> str:
        is_next_row_on_line = text[row.end() : row.end() + 20].lstrip(" ,").startswith("[")
        cells, break_count = LINE_BREAK_PATTERN.subn(" ", row[1]) if has_several_rows else (row[1], 0)
        return cells + "\n" * (break_count + is_next_row_on_line)

    return re.sub(r"[\[\]]", "", _BRACKETED_ROW.sub(format_row, text))
