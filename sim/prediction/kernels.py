"""The compiled update rules. Each serves both a step-by-step history and a bulk experiment.

A kernel reads `EpisodeArrays`, updates an `EstimatorState`, and returns the number of updates. For a history
it also fills an `UpdateLog`; for an experiment, the estimator's `snapshots`. No kernel allocates memory.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from sim.common.arrays import BoolArray, FloatArray, IntArray
from sim.common.jit import compile_inline, compile_kernel

MIN_ELIGIBILITY = 1e-20  # smaller traces are set to 0, so a time step costs only the active states

type TargetFunction = Callable[[float, float, float, float], float]
"""(value, reward, discount, next_value) → target. `discount` is 0 if the episode terminated."""


class EpisodeArrays(NamedTuple):
    """The arrays of `Episodes`. Indices are unsigned, so numba omits its test for negative indices."""

    state_indices: Any
    rewards: FloatArray
    next_state_indices: Any
    transition_indices: Any
    episode_offsets: IntArray
    terminated: BoolArray


class EstimatorState(NamedTuple):
    """One column of estimates for each step size α = step_sizes[column] / N(s)^power."""

    values: FloatArray  # [state, column]
    visit_counts: IntArray  # [state]: N(s)
    step_sizes: FloatArray | tuple[float, ...]  # [column]; a 1-tuple lets numba unroll the column loops
    power: float
    step_size_decay: FloatArray  # a table of 1 / N^power, because `pow` costs more than an update
    initial_values: FloatArray  # [state]
    # An experiment concatenates many runs, and the estimator is reset after each. Empty for a history.
    snapshots: FloatArray  # [run, state, episode, column]
    episodes_without_data: IntArray  # [run, state]: the episodes that ended with N(s) = 0


class UpdateLog(NamedTuple):
    """One row for each update. Empty arrays disable logging."""

    steps: IntArray
    time_steps: IntArray
    states: IntArray
    bootstrap_values: FloatArray
    targets: FloatArray
    step_sizes: FloatArray
    values_before: FloatArray
    values_after: FloatArray


class EligibilityState(NamedTuple):
    """The working arrays of TD(λ)."""

    traces: FloatArray  # [state]: e(s)
    active_states: Any  # its leading entries are the states with a nonzero trace
    step_size_decay: FloatArray  # [state]: 1 / N(s)^power


@compile_inline
def _get_transition(episodes: EpisodeArrays, t: int) -> tuple[Any, float, Any]:
    """(s, r, s′) at time step `t`."""
    index = episodes.transition_indices[np.uint64(t)]
    return episodes.state_indices[index], episodes.rewards[index], episodes.next_state_indices[index]


@compile_inline
def _count_visit(estimator: EstimatorState, state: Any) -> float:
    """Increment N(state), and return 1 / N(state)^power."""
    estimator.visit_counts[state] = count = estimator.visit_counts[state] + 1
    if estimator.power == 0:
        return 1.0
    if estimator.power == 1:
        return 1 / count
    table = estimator.step_size_decay
    return table[count - 1] if count <= len(table) else count**-estimator.power


@compile_inline
def _log_update(log: UpdateLog, index: int, step: int, t: int, state: Any, update: Any) -> None:
    if len(log.steps):
        i = np.uint64(index)
        log.steps[i], log.time_steps[i], log.states[i] = step, t, state
        log.bootstrap_values[i], log.targets[i], log.step_sizes[i] = update[0], update[1], update[2]
        log.values_before[i], log.values_after[i] = update[3], update[4]


@compile_inline
def compute_td_target(value: float, reward: float, discount: float, next_value: float) -> float:
    """r + γ V(s′). With `discount` 0 it is `reward`, even if `next_value` is not finite."""
    return reward + discount * next_value if discount else reward


@compile_inline
def _update_value(
    estimator: EstimatorState,
    state: Any,
    reward_sum: float,
    discount: float,
    bootstrap_state: Any,
    compute_target: TargetFunction,
) -> Any:
    """V(state) ← V(state) + α (target − V(state)) in each column. Returns the last column's log entry."""
    values, decay = estimator.values, _count_visit(estimator, state)
    bootstrap_value = target = alpha = before = after = 0.0
    for column in range(len(estimator.step_sizes)):
        before, bootstrap_value = values[state, column], values[bootstrap_state, column]
        target = compute_target(before, reward_sum, discount, bootstrap_value)
        alpha = estimator.step_sizes[column] * decay
        values[state, column] = after = before + alpha * (target - before)
    return bootstrap_value, target, alpha, before, after


@compile_inline
def _end_episode(estimator: EstimatorState, episode: int) -> None:
    """In an experiment, store a snapshot of the values, and reset the estimator at the end of a run."""
    run_count, state_count, episodes_per_run, _ = estimator.snapshots.shape
    column_count = len(estimator.step_sizes)
    if run_count:
        run, run_episode = divmod(np.uint64(episode), np.uint64(episodes_per_run))
        for state in range(state_count):
            estimator.episodes_without_data[run, state] += estimator.visit_counts[state] == 0
            for column in range(column_count):
                estimator.snapshots[run, state, run_episode, column] = estimator.values[state, column]
        if run_episode == episodes_per_run - 1:
            for state in range(state_count):
                estimator.visit_counts[state] = 0
                for column in range(column_count):
                    estimator.values[state, column] = estimator.initial_values[state]


@compile_kernel
def fill_returns(episodes: EpisodeArrays, gamma: float, returns: FloatArray) -> None:
    """G_t = r_t + γ G_{t+1}, backward through each episode; NaN in a truncated episode."""
    for episode in range(len(episodes.terminated)):
        total = 0.0 if episodes.terminated[episode] else np.nan
        for t in range(episodes.episode_offsets[episode + 1] - 1, episodes.episode_offsets[episode] - 1, -1):
            returns[np.uint64(t)] = total = _get_transition(episodes, t)[1] + gamma * total


@compile_kernel
def monte_carlo(
    episodes: EpisodeArrays,
    estimator: EstimatorState,
    log: UpdateLog,
    gamma: float,
    returns: FloatArray,
    first_visit_only: bool,
    last_visit_episodes: IntArray,
) -> int:
    """When an episode terminates, update each visited state toward its return, in time order."""
    update_count = 0
    for episode in range(len(episodes.terminated)):
        end = episodes.episode_offsets[episode + 1]
        if episodes.terminated[episode]:
            for t in range(episodes.episode_offsets[episode], end):
                state = _get_transition(episodes, t)[0]
                if first_visit_only and last_visit_episodes[state] == episode:
                    continue
                last_visit_episodes[state] = episode
                update = _update_value(estimator, state, returns[np.uint64(t)], 0.0, state, compute_td_target)
                _log_update(log, update_count, end, t, state, update)
                update_count += 1
        _end_episode(estimator, episode)
    return update_count


@compile_inline
def run_one_step_updates(
    episodes: EpisodeArrays,
    estimator: EstimatorState,
    log: UpdateLog,
    gamma: float,
    compute_target: TargetFunction,
) -> int:
    """The body of a one-step kernel: after each time step, update V(s) toward `compute_target`."""
    for episode in range(len(episodes.terminated)):
        end = episodes.episode_offsets[episode + 1]
        terminal_time_step = end - 1 if episodes.terminated[episode] else end
        for t in range(episodes.episode_offsets[episode], end):
            state, reward, next_state = _get_transition(episodes, t)
            discount = 0.0 if t == terminal_time_step else gamma
            update = _update_value(estimator, state, reward, discount, next_state, compute_target)
            _log_update(log, t, t + 1, t, state, update)
        _end_episode(estimator, episode)
    return len(episodes.transition_indices)


@compile_kernel
def td(episodes: EpisodeArrays, estimator: EstimatorState, log: UpdateLog, gamma: float) -> int:
    """TD(0): after each time step, update V(s) toward r + γ V(s′)."""
    return run_one_step_updates(episodes, estimator, log, gamma, compute_td_target)


@compile_kernel
def n_step_td(
    episodes: EpisodeArrays,
    estimator: EstimatorState,
    log: UpdateLog,
    gamma: float,
    n: int,
    suffixes: FloatArray,
) -> int:
    """Update V(s_t) toward r_t + … + γ^(n−1) r_{t+n−1} + γ^n V(s_{t+n}), once those time steps are observed.

    With the episode split into blocks of `n` time steps, each reward sum is a suffix of one block plus a
    prefix of the next, so the cost is independent of `n`. `suffixes` receives each suffix's sum and discount.
    """
    for episode in range(len(episodes.terminated)):
        block_start, end = episodes.episode_offsets[episode], episodes.episode_offsets[episode + 1]
        while block_start < end:  # `range` with a variable step could raise
            block_size = min(n, end - block_start)
            suffix_sum, suffix_discount = 0.0, 1.0
            for i in range(block_size - 1, -1, -1):
                suffix_sum = _get_transition(episodes, block_start + i)[1] + gamma * suffix_sum
                suffix_discount = gamma * suffix_discount
                suffixes[i, 0], suffixes[i, 1] = suffix_sum, suffix_discount
            prefix_sum, prefix_discount = 0.0, 1.0
            for i in range(block_size):
                t, step = block_start + i, min(block_start + i + n, end)
                state, last_state = _get_transition(episodes, t)[0], _get_transition(episodes, step - 1)[2]
                reward_sum = suffixes[i, 0] + suffixes[i, 1] * prefix_sum
                terminated = step == end and episodes.terminated[episode]
                discount = 0.0 if terminated else suffixes[i, 1] * prefix_discount
                update = _update_value(estimator, state, reward_sum, discount, last_state, compute_td_target)
                _log_update(log, t, step, t, state, update)
                if step < end:
                    prefix_sum += prefix_discount * _get_transition(episodes, step)[1]
                    prefix_discount = gamma * prefix_discount
            block_start += block_size
        _end_episode(estimator, episode)
    return len(episodes.transition_indices)


@compile_kernel
def td_lambda(
    episodes: EpisodeArrays,
    estimator: EstimatorState,
    log: UpdateLog,
    gamma: float,
    lam: float,
    eligibility: EligibilityState,
    output_steps: IntArray,
    output_values: FloatArray,
) -> int:
    """TD(λ) with accumulating traces: e ← γλe, e(s) ← e(s) + 1, and V ← V + α δ e after each time step.

    The log has only the visited state, so `output_values[i]` receives every value at `output_steps[i]`.
    """
    values, traces, decay = estimator.values, eligibility.traces, eligibility.step_size_decay
    active_count = output_index = 0
    for episode in range(len(episodes.terminated)):
        end = episodes.episode_offsets[episode + 1]
        active_count = _decay_traces(eligibility, active_count, 0.0)
        for t in range(episodes.episode_offsets[episode], end):
            state, reward, next_state = _get_transition(episodes, t)
            active_count = _decay_traces(eligibility, active_count, gamma * lam)
            if traces[state] == 0:
                eligibility.active_states[active_count] = state
                active_count += 1
            traces[state] += 1
            decay[state] = _count_visit(estimator, state)
            discount = 0.0 if t == end - 1 and episodes.terminated[episode] else gamma
            for column in range(len(estimator.step_sizes)):
                before, next_value = values[state, column], values[next_state, column]
                target = compute_td_target(before, reward, discount, next_value)
                alpha, td_error = estimator.step_sizes[column], target - before
                for i in range(active_count):
                    active = eligibility.active_states[i]
                    values[active, column] += alpha * decay[active] * traces[active] * td_error
                update = next_value, target, alpha * decay[state], before, values[state, column]
                _log_update(log, t, t + 1, t, state, update)
            while output_index < len(output_steps) and output_steps[output_index] == t + 1:
                for i in range(len(values)):
                    output_values[output_index, i] = values[i, 0]
                output_index += 1
        _end_episode(estimator, episode)
    return len(episodes.transition_indices)


@compile_inline
def _decay_traces(eligibility: EligibilityState, active_count: int, factor: float) -> int:
    """Multiply the traces by `factor`, and return the new number of active states."""
    remaining_count = 0
    for i in range(active_count):
        state = eligibility.active_states[i]
        eligibility.traces[state] *= factor
        if eligibility.traces[state] < MIN_ELIGIBILITY:
            eligibility.traces[state] = 0
        else:
            eligibility.active_states[np.uint64(remaining_count)] = state
            remaining_count += 1
    return remaining_count
