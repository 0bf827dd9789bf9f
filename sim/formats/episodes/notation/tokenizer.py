"""Split one line of the lecture notation into tokens: its states, actions and rewards."""

import re
from collections.abc import Container
from itertools import chain
from sys import intern
from typing import NamedTuple

from sim.common.errors import InputError
from sim.formats.text.cells import try_parse_flag, try_parse_number
from sim.formats.text.spreadsheet import parse_name

type Tokens = tuple[str, ...]
type NumberedLines = list[tuple[int, TokenizedLine]]

_MAX_SUFFIX_LENGTH = 60  # of a repeat count or an ellipsis
_PADDING = " \t\u00a0,;"
_ARROW = r"[-=–—−]{1,3}>|[→⟶⇒➔➜↦]"
_QUOTED = r'"(?:[^"]|"")*"'
# A bullet, a list number or a label such as "Episode 1:".
_LINE_PREFIX = re.compile(
    r"(?:[-*•]\s+|\(?\d{1,6}[.)]\s+(?![,;]))?"
    r"(?:(?:episode|ep|e|trajectory|trial|run|sample|τ|tau)?[ _#.]?[\d₀-₉]{0,6} ?"
    r"(?<=.)(?::\s+|[:=]\s*(?=[(\[]))"
    r"|(?:episode|trajectory|τ)[ _#]?[\d₀-₉]{0,6} ?[:=]\s*)?",
    re.IGNORECASE,
)
_REPEAT_COUNT = re.compile(
    r"(?:×|\s\*|\([x×*]|(?P<before_x>[\s,;])x) ?(\d+)\)?$"
    r"|\(?\b(?:(?:observed|seen) )?(\d+) ?(?:times\)?|[x×]\))$",
    re.IGNORECASE,
)
_ELLIPSIS = re.compile(rf"(?:{_ARROW})?\s*(?:\.{{3,}}|…|⋯|\. \. \.)$")
_LABELED_ARROW = re.compile(
    r"[-–—]{1,2}[(\[]([^()\[\]]{1,99})[)\]][-–—]{0,2}[>→]"
    r"|\s--(-?[^>-][^>]{0,99}?)-->"
)
_ROLE_PREFIX = re.compile(r"[sar]_?[\d₀-₉]*['′]? ?= ?(?=.)", re.IGNORECASE)  # as in r₁ = 0
_TUPLE = re.compile(r"(?:^|(?<=[\s,;>→)\]]))[(\[]([^()\[\]]*)[)\]]")
_PLAIN_TEXT = re.compile(r"[A-Za-z0-9_,.+-]*[A-Za-z0-9]")  # the fast path, for generated text
_SPECIAL_CHARACTER = re.compile(r'["()\[\]=>→⟶⇒➔➜↦]')


class TokenizedLine(NamedTuple):
    tokens: Tokens
    repeat_count: int
    is_truncated: bool  # whether it ends with an ellipsis


def tokenize_line(text: str, states: Container[str], has_x_states: bool, joins_tuples: bool) -> TokenizedLine:
    """Tokenize one episode. The names in `states` are never split.

    With `has_x_states`, a final x6 may be a state and not a repeat count.
    With `joins_tuples`, tuples are read as (s, a, r, s′), and the state that two share is listed once.
    """
    text = text.strip().strip(_PADDING)
    if _PLAIN_TEXT.fullmatch(text) and not _REPEAT_COUNT.search(text, max(len(text) - 12, 0)):
        return TokenizedLine(tuple(map(intern, text.split(","))), 1, False)
    if re.fullmatch(r'"[^"]*"', text):  # a spreadsheet saved the line as one cell
        text = text[1:-1].strip()
    if '"' not in text:
        text = text.partition(" # ")[0].rstrip(_PADDING)
        text = _LABELED_ARROW.sub(lambda arrow: f" → {arrow[1] or arrow[2]} → ", text)
    text = text[_LINE_PREFIX.match(text).end() :]  # type: ignore[union-attr]
    text, repeat_count = _strip_repeat_count(text, states, has_x_states)
    text, has_outer_ellipsis = _strip_ellipsis(text)
    text, has_inner_ellipsis = _strip_ellipsis(_strip_brackets(text))
    if tuples := _split_tuples(text, states):
        tokens = _join_tuples(tuples) if joins_tuples else list(chain.from_iterable(tuples))
    else:
        tokens = [text] if text in states else _split_tokens(text)
    return TokenizedLine(tuple(tokens), repeat_count, has_outer_ellipsis or has_inner_ellipsis)


def create_discontinuous_tuple_error(tuple_number: int) -> InputError:
    return InputError(
        "discontinuous_tuple", t"tuple {tuple_number} does not start where the one before it ends."
    )


def _strip_repeat_count(text: str, states: Container[str], has_x_states: bool) -> tuple[str, int]:
    match = _REPEAT_COUNT.search(text, max(len(text) - _MAX_SUFFIX_LENGTH, 0))
    if not match:
        return text, 1
    before_x, token = match["before_x"], match[0][1:]
    remainder = text[: match.start() + bool(before_x)].rstrip(" ")
    is_separate_token = re.search(r"[,;>→\t]$", remainder) or not re.search(r"[,;>→\t]", remainder)
    if before_x and is_separate_token and (has_x_states or token.strip() in states):
        return text, 1
    count = match[2] or match[3]
    if before_x in (",", ";") and not states:
        raise InputError(
            "ambiguous_repeat_count",
            t'{token} may be a count or a state. Write ×{count} for a count, or "{token}" for a state.',
        )
    if not int(count):
        raise InputError("zero_repeat_count", "a repeat count is 1 or more.")
    return remainder.rstrip(_PADDING), int(count)


def _strip_ellipsis(text: str) -> tuple[str, bool]:
    """`text` without a final ellipsis or period, and whether it had an ellipsis."""
    match = _ELLIPSIS.search(text, max(len(text) - _MAX_SUFFIX_LENGTH, 0))
    return (text[: match.start()].rstrip(_PADDING), True) if match else (text.removesuffix("."), False)


def _strip_brackets(text: str) -> str:
    """`text` without a pair of brackets that encloses all of it."""
    if text[:1] + text[-1:] not in ("()", "[]", "{}", "⟨⟩"):
        return text
    second_opening, first_closing = text.find(text[0], 1), text.find(text[-1])
    return text[1:-1].strip() if second_opening < first_closing else text


def _split_tuples(text: str, states: Container[str]) -> list[list[str]]:
    """Each tuple's tokens, if the line consists only of bracketed tuples."""
    matches = list(_TUPLE.finditer(text)) if text[:1] in "([" and text not in states else []
    if matches and not re.sub(rf"{_ARROW}|[\s,;]", "", _TUPLE.sub("", text)) and matches[0][0] not in states:
        return [_split_tokens(match[1]) for match in matches]
    return []


def _join_tuples(tuples: list[list[str]]) -> list[str]:
    """Concatenate tuples. The state that consecutive (s, a, r, s′) or (s, r, s′) share is kept once."""
    first_tuple = tuples[0]
    if len(tuples) > 1 and all(
        len(fields) == 5 and try_parse_flag(fields[4]) is not None for fields in tuples
    ):
        raise InputError(
            "five_element_tuples",
            "write tuples of five one a line, under a header such as (s, a, r, s′, done).",
        )
    if len(first_tuple) != 4 and not (len(first_tuple) == 3 and try_parse_number(first_tuple[2]) is None):
        return list(chain.from_iterable(tuples))
    tokens = first_tuple[:1]
    for tuple_number, fields in enumerate(tuples, 1):
        if fields[:1] != tokens[-1:]:
            raise create_discontinuous_tuple_error(tuple_number)
        tokens += fields[1:]
    return tokens


def _split_tokens(text: str) -> list[str]:
    unquoted = re.sub(_QUOTED, "", text) if '"' in text else text
    if '"' in unquoted:
        raise InputError("unclosed_quote", "a quotation mark is never closed.")
    # In a line with semicolons or tabs, a comma between digits is a decimal separator.
    if ";" in unquoted and re.search(r"(?<!\d),|,(?!\d)", re.sub(r"\([^()]*\)", "", unquoted)):
        raise InputError(
            "mixed_separators",
            "the line has both commas and semicolons. Use one, and put each episode on its own line.",
        )
    if ";" in unquoted or "\t" in unquoted:
        separator = r"[;\t]|(?<!\d),|,(?!\d)"
    else:
        separator = "," if "," in re.sub(r"\([^()]*\)", "", unquoted) else ""
    if not _SPECIAL_CHARACTER.search(text):
        cells = re.split(separator, text) if separator else text.split()
    else:
        if re.search(_ARROW, unquoted):
            separator = f"{_ARROW}|{separator or ','}"
        cells = _split_outside_brackets(text, separator or r"\s+")
    return list(map(_parse_token, cells)) or [""]


def _split_outside_brackets(text: str, separator: str) -> list[str]:
    cells, start = [], 0
    for match in re.finditer(rf"{_QUOTED}|\([^()]*\)|({separator})", text):
        if match[1]:
            cells.append(text[start : match.start()])
            start = match.end()
    return [*cells, text[start:]]


def _parse_token(cell: str) -> str:
    cell = cell.strip()
    if _PLAIN_TEXT.fullmatch(cell):
        return intern(cell)
    if re.fullmatch(_QUOTED, cell):
        return parse_name(cell[1:-1].replace('""', '"'))
    if re.fullmatch(r"'[^']+'|[‘“][^’”]+[’”]", cell):  # Python's quotes, or typographic quotes
        return parse_name(cell[1:-1])
    prefix = _ROLE_PREFIX.match(cell)
    return parse_name(cell[prefix.end() :] if prefix else cell)
