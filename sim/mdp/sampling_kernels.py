"""The compiled sampler: SplitMix64, and inverse transform sampling with a guide table."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim.common.arrays import BoolArray, FloatArray, IntArray
from sim.common.cache.decorators import memoize_by_content
from sim.common.errors import InputError
from sim.common.jit import compile_inline, compile_kernel
from sim.mdp.model import Model
from sim.mdp.reachability import find_states_reaching, find_states_with_actions

SPLITMIX_INCREMENT = np.uint64(0x9E3779B97F4A7C15)

_PROBABILITY_BITS = 53  # cumulative probabilities are integer multiples of 2^−53
_CAN_TERMINATE, _TERMINAL, _NONTERMINATING = 0, 1, 2


class SamplingTable(NamedTuple):
    """One distribution per state, whose outcomes are its transitions, and a last one for the start."""

    outcome_offsets: NDArray[np.uint64]  # [distribution + 1], into the outcomes
    cumulative_probabilities: NDArray[np.uint64]  # [outcome], in fixed point
    next_states: NDArray[np.uint32]  # [outcome]
    state_kinds: NDArray[np.uint8]  # [state]
    # [distribution, top `guide_bits` bits of a variate]: the first outcome that such a variate can select
    guide_outcomes: NDArray[np.uint32]
    guide_next_states: NDArray[np.uint32]
    guide_bits: np.uint64


@memoize_by_content
def build_sampling_table(
    model: Model, action_probabilities: FloatArray, start_probabilities: FloatArray
) -> SamplingTable:
    state_count, action_mask = len(model.states), action_probabilities > 0
    terminal = ~find_states_with_actions(model, action_mask)
    if (
        start_probabilities.shape != (state_count,)
        or not start_probabilities.sum() > 0
        or start_probabilities[terminal].any()
    ):
        raise InputError(
            "start_without_action", "Episodes must start in states where the policy takes an action."
        )
    can_terminate = find_states_reaching(model, action_mask, terminal) if terminal.any() else terminal
    state_kinds = np.where(terminal, _TERMINAL, np.where(can_terminate, _CAN_TERMINATE, _NONTERMINATING))

    transition_probabilities = action_probabilities[model.transition_state_actions] * model.probabilities
    probabilities = np.concatenate([transition_probabilities, start_probabilities])
    offsets = np.append(model.transition_offsets[model.action_offsets], len(probabilities)).astype(np.int64)
    next_states = np.concatenate([model.next_state_indices, np.arange(state_count)]).astype(np.uint32)
    # The finest guide table that fits in the CPU cache. Its size affects only the speed, never a sample.
    guide_bits = max(
        min(8, (32_768 // state_count).bit_length() - 1),
        (2 * len(model.state_indices) // state_count).bit_length(),
    )
    cumulative_probabilities = np.empty(len(probabilities), np.int64)
    guide_outcomes = np.zeros((state_count + 1) << guide_bits, np.uint32)
    _fill_sampling_table(offsets, probabilities, guide_bits, cumulative_probabilities, guide_outcomes)
    return SamplingTable(
        outcome_offsets=offsets.view(np.uint64),
        cumulative_probabilities=cumulative_probabilities.view(np.uint64),
        next_states=next_states,
        state_kinds=state_kinds.astype(np.uint8),
        guide_outcomes=guide_outcomes,
        guide_next_states=next_states[guide_outcomes],
        guide_bits=np.uint64(guide_bits),
    )


@compile_kernel
def _fill_sampling_table(
    offsets: IntArray,
    probabilities: FloatArray,
    guide_bits: int,
    cumulative_probabilities: IntArray,
    guide_outcomes: NDArray[np.uint32],
) -> None:
    for distribution in range(len(offsets) - 1):
        total, partial_sum, bucket = 0.0, 0.0, 0
        for outcome in range(offsets[distribution], offsets[distribution + 1]):
            total += probabilities[outcome]
        for outcome in range(offsets[distribution], offsets[distribution + 1]):
            partial_sum += probabilities[outcome]
            cumulative_probabilities[outcome] = (
                int(partial_sum / total * 2.0**_PROBABILITY_BITS)
                if partial_sum < total
                else 1 << _PROBABILITY_BITS
            )
            while bucket << (_PROBABILITY_BITS - guide_bits) < cumulative_probabilities[outcome]:
                guide_outcomes[(distribution << guide_bits) + bucket] = outcome
                bucket += 1


@compile_inline
def mix_bits(bits: Any) -> Any:
    """SplitMix64's output function."""
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@compile_inline
def _sample_transition(table: SamplingTable, distribution: Any, rng_state: Any) -> tuple[Any, Any]:
    """The outcome of `distribution` that `rng_state` selects, and its next state."""
    variate, one = mix_bits(rng_state) >> np.uint64(64 - _PROBABILITY_BITS), np.uint64(1)
    bucket = variate >> (np.uint64(_PROBABILITY_BITS) - table.guide_bits)
    guide_index = (np.uint64(distribution) << table.guide_bits) + bucket
    outcome, next_state = np.uint64(table.guide_outcomes[guide_index]), table.guide_next_states[guide_index]
    if variate >= table.cumulative_probabilities[outcome]:
        last = table.outcome_offsets[distribution + 1] - one
        while outcome < last:  # binary search
            middle = (outcome + last) >> one
            is_above = variate >= table.cumulative_probabilities[middle]
            outcome, last = (middle + one, last) if is_above else (outcome, middle)
        next_state = table.next_states[outcome]
    return outcome, next_state


@compile_inline
def _start_episode(table: SamplingTable, seed: Any, run_index: int, episode_index: int) -> tuple[Any, Any]:
    """The generator's state and the start state for one episode of one run."""
    run_key = mix_bits(mix_bits(seed + SPLITMIX_INCREMENT) + np.uint64(run_index + 1) * SPLITMIX_INCREMENT)
    rng_state = mix_bits(run_key + np.uint64(episode_index + 1) * SPLITMIX_INCREMENT) + SPLITMIX_INCREMENT
    return rng_state, _sample_transition(table, np.uint32(len(table.state_kinds)), rng_state)[1]


@compile_kernel
def append_episodes(
    table: SamplingTable,
    seed: Any,
    first_run: int,
    episodes_per_run: int,
    max_steps: int,
    nonterminating_horizon: int,
    first_episode: int,
    completed_count: int,
    transition_indices: IntArray,
    episode_offsets: IntArray,
    finished: BoolArray,
) -> int:
    """Sample episodes until `finished` or `transition_indices` is full. Returns the new `completed_count`.

    The arrays begin at `first_episode`, counted over all runs, and hold `completed_count` episodes.
    """
    time_step, state_kinds = episode_offsets[completed_count], table.state_kinds
    run_offset, index_in_run = divmod(first_episode + completed_count, max(episodes_per_run, 1))
    run_index = first_run + run_offset
    next_start = _start_episode(table, seed, run_index, index_in_run)
    for episode in range(completed_count, len(finished)):
        # Start the next episode early, so that the CPU overlaps its hashing with this episode's steps.
        is_same_run = index_in_run + 1 < episodes_per_run
        run_index, index_in_run = (run_index, index_in_run + 1) if is_same_run else (run_index + 1, 0)
        (rng_state, state), next_start = next_start, _start_episode(table, seed, run_index, index_in_run)
        episode_end, current_kind = time_step + max_steps, _CAN_TERMINATE
        while time_step < episode_end and state_kinds[state] != _TERMINAL:
            if state_kinds[state] == _NONTERMINATING:
                episode_end, current_kind = (
                    min(episode_end, time_step + nonterminating_horizon),
                    _NONTERMINATING,
                )
            if time_step == len(transition_indices):
                return episode
            loop_end = min(episode_end, len(transition_indices))
            while time_step < loop_end and state_kinds[state] == current_kind:
                rng_state += SPLITMIX_INCREMENT
                transition_indices[np.uint64(time_step)], state = _sample_transition(table, state, rng_state)
                time_step += 1
        episode_offsets[episode + 1], finished[episode] = time_step, state_kinds[state] == _TERMINAL
    return len(finished)
