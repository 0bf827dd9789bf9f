"""Lines of a text, with any of the line endings LF, CR and CRLF."""

import re
from collections.abc import Iterator
from itertools import islice

LINE_PATTERN = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")  # includes the line ending
LINE_BREAK_PATTERN = re.compile(r"\r\n?|\n")
_MAX_LEADING_LINES = 100


def iterate_leading_lines(text: str) -> Iterator[re.Match[str]]:
    """The lines that are searched for a header, a title or a delimiter."""
    return islice(LINE_PATTERN.finditer(text), _MAX_LEADING_LINES)


def compute_line_number(text: str, offset: int) -> int:
    return len(LINE_BREAK_PATTERN.findall(text, 0, offset)) + 1
