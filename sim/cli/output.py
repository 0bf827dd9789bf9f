"""Tables and JSON on stdout, and notices on stderr."""

import json
import math
import sys
import unicodedata
from collections.abc import Iterable, Mapping, Sequence


def print_notices(notices: Iterable[str]) -> None:
    for notice in notices:
        print(f"note: {escape_control_characters(notice)}", file=sys.stderr)


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Right-align numbers and left-align text, by display width: a CJK character takes two columns."""
    columns = []
    for title, *values in zip(header, *rows, strict=True):
        cells = [_format_cell(value) for value in (title, *values)]
        widths = list(map(_compute_display_width, cells))
        max_width = max(widths)
        pad = str.ljust if any(isinstance(value, str) for value in values) else str.rjust
        columns.append(
            [pad(cell, max_width + len(cell) - width) for cell, width in zip(cells, widths, strict=True)]
        )
    sys.stdout.writelines("  ".join(cells).rstrip() + "\n" for cells in zip(*columns, strict=True))


def print_json(result: Mapping[str, object]) -> None:
    """JSON has no ±∞ or NaN, so they are the strings that float() and Number() read back."""
    try:
        text = json.dumps(result, ensure_ascii=False, allow_nan=False)
    except ValueError:
        text = json.dumps(_encode_nonfinite(result), ensure_ascii=False, allow_nan=False)
    print(text)


def escape_control_characters(text: str) -> str:
    """Prevent a name from a file from sending escape sequences to the terminal."""
    if text.isprintable():
        return text
    return "".join(repr(char)[1:-1] if unicodedata.category(char) == "Cc" else char for char in text)


def _encode_nonfinite(value: object) -> object:
    if isinstance(value, Mapping):
        return {key: _encode_nonfinite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_encode_nonfinite(item) for item in value]
    return json.dumps(value) if isinstance(value, float) and not math.isfinite(value) else value


def _format_cell(value: object) -> str:
    if isinstance(value, float):
        return "undefined" if math.isnan(value) else f"{value:z.6g}"
    return "" if value is None else escape_control_characters(str(value))


def _compute_display_width(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(
        1 + (unicodedata.east_asian_width(char) in "WF") for char in text if not unicodedata.combining(char)
    )
