"""Sampling episodes from a model.

Episode i of run k has its own SplitMix64 stream, keyed by (seed, k, i). The stream's first variate selects
the start state. Each later one selects the first transition of the current state whose cumulative
probability exceeds it. So the numbers of episodes, runs and threads never change an episode.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from sim.common.arrays import FloatArray, IntArray
from sim.common.errors import InputError, validate_integer
from sim.common.threads import THREAD_COUNT, map_ordered
from sim.mdp.episodes import Episodes
from sim.mdp.model import Model, validate_model
from sim.mdp.policy import Policy
from sim.mdp.probabilities import parse_start_distribution
from sim.mdp.sampling_kernels import (
    SPLITMIX_INCREMENT,
    SamplingTable,
    append_episodes,
    build_sampling_table,
    mix_bits,
)

MAX_TIME_STEPS = 50_000_000  # in one sample, or one run of an experiment
MAX_EPISODES = 10_000_000
MAX_SEED = 2**64 - 1
DEFAULT_MAX_STEPS = 10_000_000  # for an episode that can still terminate
NONTERMINATING_HORIZON = 50  # by default, the steps that an episode takes once it cannot terminate
BLOCK_TIME_STEPS = 50_000  # sampled by one thread at a time

_DEFAULT_CAPACITY = 1 << 15


class TimeStepLimitError(InputError):
    """The episodes exceed `max_time_steps`. The first `completed_episode_count` of them fit."""

    def __init__(self, max_time_steps: int, completed_episode_count: int, episode_count: int) -> None:
        episode_number = completed_episode_count + 1
        super().__init__(
            "too_many_time_steps",
            t"The episodes pass the limit of {max_time_steps:,} tuples in episode {episode_number:,} "
            t"of {episode_count:,}. Take fewer episodes, or cut them off with max_steps.",
        )
        self.completed_episode_count = completed_episode_count


class _SamplerConfig(NamedTuple):
    """The leading arguments of `append_episodes`."""

    table: SamplingTable
    seed: np.uint64
    first_run: int
    episodes_per_run: int
    max_steps: int
    nonterminating_horizon: int


def sample(
    model: Model,
    episodes: int = 10,
    seed: int = 0,
    policy: Policy | None = None,
    max_steps: int | None = None,
    start: str | Mapping[str, float] | None = None,
) -> Episodes:
    """Sample episodes from a model.

    Parameters
    ----------
    model : Model
    episodes : int, optional
        The number of episodes. A larger number never changes the earlier episodes.
    seed : int, optional
        From 0 to 2**64 - 1.
    policy : {state: {action: probability}} or {state: action}, optional
        Uniform by default, and in the states that it omits.
    max_steps : int, optional
        Truncate each episode after this many steps. By default an episode runs until it terminates, for at
        most 10,000,000 steps, and is truncated 50 steps after termination becomes impossible.
    start : str or {state: probability}, optional
        By default, the model's start distribution.

    Returns
    -------
    Episodes

    Raises
    ------
    InputError
        If an argument is invalid, or the episodes exceed 50,000,000 time steps in total.
    """
    action_probabilities, start_probabilities = parse_policy_and_start(model, policy, start)
    episode_count = validate_integer("episodes", episodes, 0, MAX_EPISODES)
    max_steps, seed = validate_max_steps(max_steps), validate_seed(seed)
    return sample_episodes(
        model,
        episode_count,
        seed,
        action_probabilities,
        start_probabilities,
        max_steps,
        thread_count=THREAD_COUNT,
    )


def parse_policy_and_start(
    model: object, policy: Policy | None, start: object
) -> tuple[FloatArray, FloatArray]:
    """Validate a user's arguments, and return the action and start probabilities for `sample_episodes`."""
    model = validate_model(model)
    start_probabilities = (
        model.start
        if start is None
        else parse_start_distribution(start, model.state_index_by_name, model.terminal)
    )
    return model.compute_action_probabilities(policy), start_probabilities


def validate_seed(seed: object) -> int:
    return validate_integer("seed", seed, 0, MAX_SEED)


def validate_max_steps(max_steps: object) -> int | None:
    return None if max_steps is None else validate_integer("max_steps", max_steps, 1, 2**62)


def sample_episodes(
    model: Model,
    episode_count: int,
    seed: int = 0,
    action_probabilities: FloatArray | None = None,
    start_probabilities: FloatArray | None = None,
    max_steps: int | None = None,
    *,
    runs: range = range(1),
    max_time_steps: int = MAX_TIME_STEPS,
    expected_time_steps: int = 0,
    thread_count: int = 1,
) -> Episodes:
    """As `sample`, for validated arguments, with probabilities by state-action pair and by state.

    The result holds `episode_count` episodes of each of `runs` in turn. Above `max_time_steps` in total it
    raises `TimeStepLimitError`. `expected_time_steps` is an initial capacity, which saves reallocation.
    """
    if action_probabilities is None:
        action_probabilities = model.compute_action_probabilities()
    if start_probabilities is None:
        start_probabilities = model.start
    config = _SamplerConfig(
        table=build_sampling_table(model, action_probabilities, start_probabilities),
        seed=np.uint64(seed),
        first_run=runs.start,
        episodes_per_run=episode_count,
        max_steps=max_steps or DEFAULT_MAX_STEPS,
        nonterminating_horizon=max_steps or NONTERMINATING_HORIZON,
    )
    buffer = _EpisodeBuffer(config, range(episode_count * len(runs)), max_time_steps, expected_time_steps)
    buffer.sample_all(thread_count)
    buffer.transition_indices.resize(buffer.time_step_count, refcheck=False)
    return Episodes(
        states=model.states,
        actions=model.actions,
        terminal=model.terminal,
        state_indices=model.state_indices,
        action_indices=model.action_indices,
        rewards=model.rewards,
        next_state_indices=model.next_state_indices,
        transition_indices=buffer.transition_indices,
        episode_offsets=buffer.episode_offsets,
        finished=buffer.finished,
        title=model.title,
    )


class _EpisodeBuffer:
    """Growable arrays for the episodes in `episode_range`. The first `completed_count` are complete."""

    def __init__(
        self, config: _SamplerConfig, episode_range: range, max_time_steps: int, capacity: int
    ) -> None:
        self.config, self.episode_range, self.max_time_steps = config, episode_range, max_time_steps
        self.completed_count = 0
        self.transition_indices = np.empty(min(max_time_steps, capacity or _DEFAULT_CAPACITY), np.int64)
        self.episode_offsets = np.zeros(len(episode_range) + 1, np.int64)
        self.finished = np.empty(len(episode_range), np.bool_)

    @property
    def capacity(self) -> int:
        return len(self.transition_indices)

    @property
    def time_step_count(self) -> int:
        """In the completed episodes."""
        return self.episode_offsets.item(self.completed_count)

    def sample_all(self, thread_count: int) -> None:
        while not self.sample_until_full():
            if self.capacity == self.max_time_steps:
                raise TimeStepLimitError(self.max_time_steps, self.completed_count, len(self.episode_range))
            self.increase_capacity()
            if (
                thread_count > 1
                and self.completed_count
                and 4 * BLOCK_TIME_STEPS < self.capacity < self.max_time_steps
            ):
                self.sample_in_parallel(thread_count)

    def sample_until_full(self) -> bool:
        """Returns whether every episode is complete."""
        arrays = (self.transition_indices, self.episode_offsets, self.finished)
        self.completed_count = append_episodes(
            *self.config, self.episode_range.start, self.completed_count, *arrays
        )
        return self.completed_count == len(self.episode_range)

    def increase_capacity(self) -> None:
        if self.completed_count:
            estimated_total = self.time_step_count * len(self.episode_range) // self.completed_count
            capacity = max(estimated_total * 9 // 8, self.capacity * 3 // 2)
        else:
            capacity = 16 * self.capacity
        completed = self.transition_indices[: self.time_step_count]
        self.transition_indices = np.empty(min(self.max_time_steps, capacity + 1), np.int64)
        self.transition_indices[: len(completed)] = completed

    def sample_in_parallel(self, thread_count: int) -> None:
        """Sample blocks of episodes. Those after a block that overflows are discarded, and sampled later."""
        block_size = max(BLOCK_TIME_STEPS * self.completed_count // self.time_step_count, 1)
        remaining = self.episode_range[self.completed_count :]
        block_ranges = [
            remaining[start : start + block_size] for start in range(0, len(remaining), block_size)
        ]
        map_ordered(block_ranges, self._sample_block, self._append_block, thread_count)

    def _sample_block(self, episode_range: range) -> _EpisodeBuffer:
        block = _EpisodeBuffer(self.config, episode_range, self.max_time_steps, 8 * BLOCK_TIME_STEPS)
        block.sample_until_full()
        return block

    def _append_block(self, episode_range: range, block: _EpisodeBuffer) -> None:
        first_step, end_step = self.time_step_count, self.time_step_count + block.time_step_count
        first, end = self.completed_count, self.completed_count + block.completed_count
        if episode_range.start == first and end_step <= self.capacity:
            self.transition_indices[first_step:end_step] = block.transition_indices[: block.time_step_count]
            self.episode_offsets[first : end + 1] = (
                first_step + block.episode_offsets[: block.completed_count + 1]
            )
            self.finished[first:end] = block.finished[: block.completed_count]
            self.completed_count = end


def sample_indices(population_size: int, sample_size: int, seed: int) -> IntArray:
    """Sample indices below `population_size` with replacement. A smaller sample is a prefix of a larger."""
    mix_array = mix_bits.py_func  # type: ignore[attr-defined]
    increments = np.arange(1, sample_size + 1, dtype=np.uint64) * SPLITMIX_INCREMENT
    rng_states = mix_array(np.array([seed], np.uint64)) + increments
    return (mix_array(rng_states) % np.uint64(population_size)).astype(np.int64)
