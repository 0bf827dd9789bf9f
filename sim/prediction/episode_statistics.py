"""Descriptive statistics of episodes: the successors of a state, and each episode's discounted sum."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sim.common.arrays import FloatArray, IntArray
from sim.mdp.episodes import Episodes
from sim.prediction.online import compute_returns

BEFORE_START = -1


class StateVisits(NamedTuple):
    """The time steps that start in one state, in order."""

    time_steps: IntArray  # [visit]
    next_states: IntArray  # [visit]
    context_indices: IntArray  # [visit]: its row of `contexts`
    contexts: IntArray  # [context, context_length]: the preceding states, oldest first, or BEFORE_START


def find_state_visits(data: Episodes, state: int, context_length: int = 0) -> StateVisits:
    """The visits to `state`, grouped by the `context_length` states that precede each."""
    time_steps = np.flatnonzero((data.state_indices == state)[data.transition_indices])
    context_indices = np.zeros(len(time_steps), np.int64)
    preceding_states = np.empty((len(time_steps), context_length), np.int64)
    if context_length:
        episode_starts = data.episode_offsets[data.episode_offsets.searchsorted(time_steps, "right") - 1]
        for position in range(context_length):
            earlier_time_steps = time_steps - context_length + position
            states = data.state_indices[data.transition_indices[earlier_time_steps.clip(0)]]
            preceding_states[:, position] = np.where(
                earlier_time_steps >= episode_starts, states, BEFORE_START
            )
            keys = context_indices * (len(data.states) + 1) + preceding_states[:, position] + 1
            _, context_indices = np.unique(keys, return_inverse=True)
    contexts = np.empty((context_indices.max(initial=-1) + 1, context_length), np.int64)
    contexts[context_indices] = preceding_states
    next_states = data.next_state_indices[data.transition_indices[time_steps]]
    return StateVisits(time_steps, next_states, context_indices, contexts)


def compute_discounted_sums(data: Episodes, gamma: float) -> FloatArray:
    """[episode]: Σ γ^k r_k, the return of a terminated episode or the partial return of a truncated one."""
    terminated = data if data.finished.all() else replace(data, finished=np.ones_like(data.finished))
    return compute_returns(terminated, gamma)[data.episode_offsets[:-1]]


def compute_truncated_tails(data: Episodes, gamma: float, values: FloatArray) -> FloatArray:
    """[episode]: γ^T v(S_T), the expected return that truncation omits; 0 if the episode terminated."""
    if not gamma:
        return np.zeros(len(data))
    last_states = data.next_state_indices[data.transition_indices[data.episode_offsets[1:] - 1]]
    return np.where(data.finished, 0.0, gamma ** np.diff(data.episode_offsets) * values[last_states])


def compute_running_mean(samples: FloatArray) -> FloatArray:
    """[n]: the mean of the first n + 1 samples."""
    return np.cumsum(samples) / np.arange(1, len(samples) + 1)
