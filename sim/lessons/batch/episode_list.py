"""The data as a list of distinct episodes with their counts, and the edits of that list."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from sim.common.cache import memoize
from sim.common.errors import InputError
from sim.lessons.shared.episodes.sources import parse_source
from sim.lessons.shared.row_references import find_row
from sim.mdp import Model
from sim.mdp.episodes import Episode, Episodes
from sim.rendering.numbers import format_compact
from sim.runtime.parameters import parse_integer
from sim.runtime.query import Edit

MAX_LINES = 40
MAX_TIME_STEPS_PER_LINE = 300
MAX_EPISODE_COUNT = 100_000
LINE_EDIT_KINDS = ("count", "more", "fewer", "line", "append")
_COUNT_INCREMENTS = {"more": 1, "fewer": -1}
_UNQUOTED_NAME_PATTERN = re.compile(r"(?!x\d)\w+", re.IGNORECASE)  # x6 would parse as a count


class EpisodeLine(NamedTuple):
    text: str
    episode_count: int


@dataclass(frozen=True, eq=False)
class EpisodeList:
    lines: tuple[EpisodeLine, ...]  # the first MAX_LINES distinct episodes, in order of appearance
    distinct_count: int
    line_indices: list[int]  # [episode]
    is_editable: bool  # whether parsing `lines` with the link's model reproduces the episodes


@memoize
def build_episode_list(episodes: Episodes, model: Model) -> EpisodeList:
    transition_bytes = episodes.transition_indices.tobytes()
    byte_ranges = pairwise((episodes.episode_offsets * episodes.transition_indices.itemsize).tolist())
    index_by_key: dict[tuple[bytes, bool], int] = {}
    line_indices = [
        index_by_key.setdefault((transition_bytes[start:stop], terminated), len(index_by_key))
        for (start, stop), terminated in zip(byte_ranges, episodes.finished.tolist(), strict=True)
    ]
    counts = Counter(line_indices)
    listed_episodes = [episodes[line_indices.index(index)] for index in range(min(len(counts), MAX_LINES))]
    lines = tuple(
        EpisodeLine(_format_episode(episode), counts[index]) for index, episode in enumerate(listed_episodes)
    )
    is_editable = (
        len(counts) <= MAX_LINES
        and all(len(episode) <= MAX_TIME_STEPS_PER_LINE for episode in listed_episodes)
        and _is_lossless(lines, listed_episodes, model)
    )
    return EpisodeList(lines, len(counts), line_indices, is_editable)


def apply_line_edit(episode_list: EpisodeList, edit: Edit) -> str:
    """The text of all episodes after `edit`.

    `count.1=5` sets a line's count, `more.1` and `fewer.1` change it by one, and `line.1=B,1` replaces its
    text. `append.episode`, or the index after the last line, adds a line.
    """
    if not episode_list.is_editable:
        raise InputError(
            "episodes_not_editable",
            "These episodes cannot be edited line by line. Type or upload them under “Typed episodes”.",
        )
    line_count, increment = len(episode_list.lines), _COUNT_INCREMENTS.get(edit.kind)
    lines = [*episode_list.lines, EpisodeLine("", 1)]
    if edit.kind == "append":
        index = line_count
    else:
        index = parse_integer("The line index", edit.target, 0, MAX_LINES if increment else line_count)
    if increment:  # relative, so that no click is lost while an earlier request is pending
        current_index = find_row([line.text for line in episode_list.lines], index, edit.value)
        if current_index is not None:
            text, count = lines[current_index]
            lines[current_index] = EpisodeLine(text, min(count + increment, MAX_EPISODE_COUNT))
    elif edit.kind == "count":
        count = parse_integer("An episode's count", edit.value, 0, MAX_EPISODE_COUNT)
        lines[index] = lines[index]._replace(episode_count=count)
    else:
        lines[index] = lines[index]._replace(text=edit.value.strip())
    line_texts = [text if count == 1 else f"{text} ×{count}" for text, count in lines if text and count]
    if not line_texts:
        raise InputError("no_episodes_left", "Keep at least one episode.")
    return "\n".join(line_texts)


def _format_episode(episode: Episode) -> str:
    tokens = []
    for state, action, reward, _ in episode[:MAX_TIME_STEPS_PER_LINE]:
        tokens.append(_quote_name(state))
        if action is not None:
            tokens.append(_quote_name(action))
        compact_reward = format_compact(reward).replace("−", "-")
        tokens.append(compact_reward if float(compact_reward) == reward else repr(reward))
    final_state = episode[-1].next_state
    if final_state != "END" or not episode.finished:
        tokens.append(_quote_name(final_state))
    return ", ".join(tokens) + ("" if episode.finished else " ...")


def _quote_name(name: str) -> str:
    return name if _UNQUOTED_NAME_PATTERN.fullmatch(name) else '"' + name.replace('"', '""') + '"'


def _is_lossless(lines: Sequence[EpisodeLine], episodes: list[Episode], model: Model) -> bool:
    """Whether parsing `lines` with `model` gives `episodes`."""
    try:
        parsed = list(parse_source("\n".join(line.text for line in lines), model).episodes) if lines else []
    except InputError:
        return False
    return parsed == episodes and all(
        actual.finished == expected.finished for actual, expected in zip(parsed, episodes, strict=True)
    )
