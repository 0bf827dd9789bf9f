"""Parse a text in the lecture notation into episodes."""

import re
from contextlib import suppress
from dataclasses import replace
from functools import cache
from itertools import chain

import numpy as np

from sim.common.diagnostics import Diagnostic
from sim.common.errors import InputError
from sim.formats.episodes.limits import validate_time_step_count
from sim.formats.episodes.model_lookup import ModelLookup
from sim.formats.episodes.notation.layouts import LAYOUTS, parse_layout
from sim.formats.episodes.notation.line_parser import AmbiguousLayoutError, LineParser
from sim.formats.episodes.notation.reward_last import convert_reward_last, validate_not_tuples
from sim.formats.episodes.notation.tokenizer import NumberedLines, TokenizedLine, tokenize_line
from sim.formats.text.errors import TextError
from sim.formats.text.lines import LINE_PATTERN, iterate_leading_lines
from sim.mdp import Model, format_case_notices
from sim.mdp.episodes import Episodes, Reading

_MAX_TITLE_LINES = 5
_COMMENT = re.compile(r"#(?:\s|#|$)|(?:episode|trajectory) \d+:?[,;\s]*$", re.IGNORECASE)
# A name such as x1, in a position where it cannot be a repeat count.
_X_STATE = re.compile(r"(?:^|[\s,;(>→])x\d+ *[,;→\t-]|(?:^|[\n(])x\d+ ", re.IGNORECASE)


def parse_notation(text: str, model: Model | None, layout: str | None) -> Episodes:
    """Parse `text` in `layout`, or infer one of `LAYOUTS`.

    The reward-last notations are the fallback if inference fails, or gives transitions that `model` lacks.
    """
    layouts = LAYOUTS if layout is None else (parse_layout(layout),)
    title_lines: list[int] = []
    lines: NumberedLines = []
    try:
        title_lines, lines = _split_titles(_tokenize_text(text, model), text, model)
        data = _build_episodes(title_lines, lines, model, layouts)
    except TextError as error:
        if layout is None and lines and not model:
            validate_not_tuples(lines)
        if layout is not None or isinstance(error, AmbiguousLayoutError):
            raise
        if fallback := _parse_reward_last(title_lines, lines, text, model):
            return fallback
        raise
    if layout is None and not model:
        validate_not_tuples(lines)
    elif layout is None and model and data.notices and not _is_consistent(data, model):
        with suppress(TextError):
            fallback = _parse_reward_last(title_lines, lines, text, model)
            if fallback and _is_consistent(fallback, model):
                return fallback
    return data


def _parse_reward_last(
    title_lines: list[int], lines: NumberedLines, text: str, model: Model | None
) -> Episodes | None:
    if not lines or "(" in text or "[" in text:  # tuples were joined as (s, a, r, s′), so tokenize again
        title_lines, lines = _split_titles(_tokenize_text(text, model, joins_tuples=False), text, model)
    converted = convert_reward_last(lines, text, ModelLookup(model) if model else None)
    if not converted:
        return None
    lines, layout = converted
    return _build_episodes(title_lines, lines, model, (layout,))


def _is_consistent(data: Episodes, model: Model) -> bool:
    """Whether `model` has every transition in `data`."""
    return bool((data.match_model_transitions(model) >= 0).all())


def _build_episodes(
    title_lines: list[int], lines: NumberedLines, model: Model | None, layouts: tuple[str, ...]
) -> Episodes:
    """Each distinct line is parsed once, and then repeated."""
    first_line_numbers: dict[TokenizedLine, int] = {}
    for line_number, line in lines:
        first_line_numbers.setdefault(line, line_number)
    parser = LineParser(model, set(chain.from_iterable(line.tokens for line in first_line_numbers)))
    episodes = parser.parse_lines(first_line_numbers, layouts)
    notices = [
        Diagnostic("title_line", t"Line {line_number} was read as a title.") for line_number in title_lines
    ]
    notices += parser.infer_endings(episodes)

    readings = tuple(Reading(line_number, episodes[line], line.repeat_count) for line_number, line in lines)
    validate_time_step_count(sum(len(reading.episode) * reading.repeat_count for reading in readings))
    index_by_line = {line: index for index, line in enumerate(episodes)}
    indices = np.repeat([index_by_line[line] for _, line in lines], [line.repeat_count for _, line in lines])
    data = Episodes.from_steps(episodes.values(), model.states if model else ()).select_episodes(indices)
    case_notices = [] if model else format_case_notices(data.states)
    data = replace(data, readings=readings, notices=(*notices, *case_notices))
    return parser.lookup.annotate_episodes(data) if parser.lookup else data


def _tokenize_text(text: str, model: Model | None, joins_tuples: bool = True) -> NumberedLines:
    """Tokenize each line that is not empty or a comment."""
    # An estimate, to reject an oversized text before it is tokenized.
    validate_time_step_count(max(text.count("\n"), text.count(",") // 3, text.count(" ") // 6))
    has_x_states = ("x" in text or "X" in text) and bool(_X_STATE.search(text))
    states = model.state_index_by_name if model else ()
    tokenize = cache(lambda content: tokenize_line(content, states, has_x_states, joins_tuples))  # per call
    lines = []
    for line_number, match in enumerate(LINE_PATTERN.finditer(text), 1):
        content = match[0].strip()
        if content.strip(",;\t ") and not _COMMENT.match(content):
            try:
                line = tokenize(content)
            except InputError as error:
                raise TextError(error.diagnostic, line_number) from None
            if "" in line.tokens:
                cause = Diagnostic("empty_token", "an item is missing.")
                raise TextError(cause, line_number, line.tokens.index("") + 1)
            lines.append((line_number, line))
    if not lines:
        raise InputError("no_episodes_found", "The text has no episodes. Write one a line, as in A,0,B,1.")
    return lines


def _split_titles(lines: NumberedLines, text: str, model: Model | None) -> tuple[list[int], NumberedLines]:
    """The titles' line numbers, and the other lines.

    Above lines with commas or arrows, "Homework 3" is a title and not a state with its reward.
    """
    contents = [match[0].strip().strip(",;") for match in iterate_leading_lines(text)]
    line_numbers = [number for number, _ in lines[: _MAX_TITLE_LINES + 1] if number <= len(contents)]
    title_count = next(
        (i for i, number in enumerate(line_numbers) if re.search(r"[,;\t>→]", contents[number - 1])), 0
    )
    if title_count:
        names = {token for _, line in lines[title_count:] for token in line.tokens}
        names.update(model.states if model else ())
        if not any(token in names for _, line in lines[:title_count] for token in line.tokens[:1]):
            return line_numbers[:title_count], lines[title_count:]
    return [], lines
