"""Queries on a Monte Carlo run's updates, for the tabs' cards."""

import numpy as np

from sim.common.arrays import IntArray
from sim.prediction import LearningHistory

MAX_RECENT_TIME_STEPS = 200


def is_sample_mean(history: LearningHistory) -> bool:
    """Whether the step size is 1/N(s)."""
    return history.config.alpha == history.config.power == 1


def find_state_updates(history: LearningHistory, state: int, step: int) -> IntArray:
    """The indices of the updates of `state` up to `step`."""
    return np.flatnonzero(history.states[: history.count_updates(step)] == state)


def select_states(
    history: LearningHistory, step: int, candidates: IntArray, followed_state: int, max_count: int
) -> list[int]:
    """Up to `max_count` of `candidates`, sorted. The followed and most recently updated have priority."""
    if len(candidates) <= max_count:
        return candidates.tolist()
    episodes, update_count = history.data, history.count_updates(step)
    transitions = episodes.transition_indices[: history.steps[update_count - 1] if update_count else 0]
    recent_states = episodes.state_indices[transitions[:-MAX_RECENT_TIME_STEPS:-1]].tolist()
    followed_states = [followed_state] if followed_state in candidates else []
    ranked_states = dict.fromkeys([*followed_states, *recent_states, *candidates[:max_count].tolist()])
    return sorted(list(ranked_states)[:max_count])
