"""Notations that put the reward last: (s, a, s′, r) tuples, and signed rewards as in A+3 → B−4 → terminate.

Each is converted to lines in one of `LAYOUTS`.
"""

import re
from itertools import batched, pairwise

from sim.common.diagnostics import Diagnostic
from sim.common.errors import quote_value
from sim.formats.episodes.model_lookup import ModelLookup
from sim.formats.episodes.notation.tokenizer import (
    NumberedLines,
    TokenizedLine,
    Tokens,
    create_discontinuous_tuple_error,
)
from sim.formats.text.cells import parse_reward, try_parse_number
from sim.formats.text.errors import TextError, locate_errors
from sim.formats.text.lines import LINE_PATTERN

_SIGNED_TOKEN = re.compile(r"(.*?\S)( ?[+−–-] ?| )([\d.]{1,99}+(?:/\d{1,99}+)?)")
_EPISODE_LABEL = re.compile(
    r"\W*(?:episode|ep|trajectory|trial|run|τ)[ _#.]?[\d₀-₉]+\s*+(?:[:=]|[,;\s]*$)", re.IGNORECASE
)
_HEADER_BY_WIDTH = {3: "state,next_state,reward", 4: "state,action,next_state,reward"}


def convert_reward_last(
    lines: NumberedLines, text: str, lookup: ModelLookup | None
) -> tuple[NumberedLines, str] | None:
    """The converted lines and their layout, or None. Raises only if the first line is in such a notation."""
    tokens = lines[0][1].tokens
    if any(parts[1] != " " for token in tokens if (parts := _split_signed_token(token, lookup))):
        return _convert_signed_tokens(lines, lookup), "state,reward"
    width = 3 if lookup and len(tokens) % 4 else 4
    try:
        tuples_by_line = [_split_tuples(number, line.tokens, width, lookup) for number, line in lines]
    except TextError:
        if [try_parse_number(token) is None for token in tokens[:4]] == [True, True, True, False]:
            raise
        return None
    if any(len(tuples) > 1 for tuples in tuples_by_line):
        episodes = [(*line, tuples) for line, tuples in zip(lines, tuples_by_line, strict=True)]
    elif lookup or all(try_parse_number(line.tokens[1]) is None for _, line in lines):
        episodes = _join_lines(lines, text)
    else:
        return None  # the second token is a reward, as in A,0,B,1
    converted = [(number, line._replace(tokens=_flatten_tuples(tuples))) for number, line, tuples in episodes]
    return converted, "state,action,reward" if width == 4 else "state,reward"


def validate_not_tuples(lines: NumberedLines) -> None:
    """Reject lines that are valid both as short episodes and as consecutive reward-last tuples."""
    rows = [line.tokens for _, line in lines]
    width = len(rows[0])
    if width not in _HEADER_BY_WIDTH or any(
        len(row) != width or try_parse_number(row[-1]) is None for row in rows
    ):
        return
    if width == 4 and any(try_parse_number(row[0]) is None for row in rows):
        return  # A,0,B,1 is the standard lecture notation
    states = {row[0] for row in rows}
    link_count = sum(row[0] != row[-2] == next_row[0] for row, next_row in pairwise(rows))
    min_link_count = 1 if try_parse_number(rows[0][1]) is None else 2  # numbers may match by coincidence
    if link_count >= min_link_count and all(
        row[-2] == next_row[0] or row[-2] not in states for row, next_row in pairwise(rows)
    ):
        header = _HEADER_BY_WIDTH[width]
        cause = Diagnostic(
            "ambiguous_tuple_lines",
            t"each line may be a whole episode, or one transition with its reward last. "
            t"State the layout for episodes, or put the header {header} above transitions.",
        )
        raise TextError(cause, lines[0][0])


def _split_tuples(line_number: int, tokens: Tokens, width: int, lookup: ModelLookup | None) -> list[Tokens]:
    if len(tokens) % width:
        fields = _HEADER_BY_WIDTH[width]
        cause = Diagnostic(
            "inconsistent_tuple_width", t"the other lines list {fields!r}, and this one does not."
        )
        raise TextError(cause, line_number)
    tuples = list(batched(tokens, width, strict=True))
    for index, (state, *action, next_state, reward_token) in enumerate(tuples):
        with locate_errors(line_number, (index + 1) * width):
            reward = parse_reward(reward_token)
        with locate_errors(line_number):
            if index and tuples[index - 1][-2] != state:
                raise create_discontinuous_tuple_error(index + 1)
            if lookup:
                lookup.resolve_step(state, action[0] if action else None, reward, next_state)  # validates it
    return tuples


def _join_lines(lines: NumberedLines, text: str) -> list[tuple[int, TokenizedLine, list[Tokens]]]:
    """Join consecutive one-tuple lines. Returns each episode's first line number, last line and tuples."""
    label_lines = {
        i for i, line in enumerate(LINE_PATTERN.finditer(text), 1) if _EPISODE_LABEL.match(line[0])
    }
    episodes = [(*lines[0], [lines[0][1].tokens])]
    for (previous_number, previous_line), (line_number, line) in pairwise(lines):
        has_label = not label_lines.isdisjoint(range(previous_number + 1, line_number + 1))
        if previous_line.tokens[-2] != line.tokens[0] or previous_line.is_truncated or has_label:
            episodes.append((line_number, line, [line.tokens]))
        elif line.repeat_count > 1 or previous_line.repeat_count > 1:
            cause = Diagnostic(
                "repeat_count_within_episode",
                "a count repeats a whole episode, so write its tuples on one line.",
            )
            raise TextError(cause, line_number)
        else:
            first_line_number, _, tuples = episodes[-1]
            tuples.append(line.tokens)
            episodes[-1] = first_line_number, line, tuples
    return episodes


def _flatten_tuples(tuples: list[Tokens]) -> Tokens:
    tokens = [tuples[0][0]]
    for _, *action, next_state, reward in tuples:
        tokens += (*action, reward, next_state)
    return tuple(tokens)


def _split_signed_token(token: str, lookup: ModelLookup | None) -> tuple[str, ...] | None:
    """The state, the sign and the digits of a token such as A+3."""
    match = _SIGNED_TOKEN.fullmatch(token)
    if not match or try_parse_number(token) is not None:
        return None
    if lookup and (match[1] not in (states := lookup.model.state_index_by_name) or token in states):
        return None
    return match.groups()


def _convert_signed_tokens(lines: NumberedLines, lookup: ModelLookup | None) -> NumberedLines:
    converted, signs = [], set()
    for line_number, line in lines:
        tokens: list[str] = []
        for column, token in enumerate(line.tokens, 1):
            if parts := _split_signed_token(token, lookup):
                state, sign, digits = parts
                tokens += [state, sign.strip() + digits]
                signs.add(sign)
                with locate_errors(line_number, column):
                    parse_reward(tokens[-1])
            elif 1 < column == len(line.tokens):  # the last state has no reward
                tokens.append(token)
            else:
                token = quote_value(token)
                cause = Diagnostic(
                    "missing_signed_reward",
                    t"expected a state and its signed reward, as in A+0, not {token}.",
                )
                raise TextError(cause, line_number, column)
        converted.append((line_number, line._replace(tokens=tuple(tokens))))
    if not lookup and signs <= {" ", "-"}:
        cause = Diagnostic(
            "ambiguous_hyphen",
            "a hyphen may be part of a state's name, or a reward's sign. "
            "Give a model, or put commas between states and rewards, as in A,-1,B,0.",
        )
        raise TextError(cause, lines[0][0])
    return converted
