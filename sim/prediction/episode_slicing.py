"""Prefixes and blocks of episodes, which share the arrays of the whole."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np

from sim.mdp.episodes import Episodes

BLOCK_TIME_STEPS = 1 << 19  # per kernel call when there is no log, so that the returns fit in the CPU cache


def truncate_episodes(data: Episodes, step: int) -> Episodes:
    """The first `step` time steps of `data`. An episode in progress at `step` becomes truncated."""
    step = min(max(step, 0), len(data.transition_indices))
    episode_count = data.episode_offsets.searchsorted(step)
    return replace(
        data,
        transition_indices=data.transition_indices[:step],
        episode_offsets=np.append(data.episode_offsets[:episode_count], step),
        finished=data.finished[:episode_count] & (data.episode_offsets[1 : episode_count + 1] <= step),
    )


def split_episodes(data: Episodes) -> Iterator[Episodes]:
    """Blocks of whole episodes, of about `BLOCK_TIME_STEPS` time steps each."""
    if len(data.transition_indices) <= BLOCK_TIME_STEPS:
        yield data
        return
    boundaries = data.episode_offsets.searchsorted(range(0, len(data.transition_indices), BLOCK_TIME_STEPS))
    for start, stop in pairwise([*boundaries, len(data)]):
        offsets = data.episode_offsets[start : stop + 1]
        yield replace(
            data,
            transition_indices=data.transition_indices[offsets[0] : offsets[-1]],
            episode_offsets=offsets - offsets[0],
            finished=data.finished[start:stop],
        )
