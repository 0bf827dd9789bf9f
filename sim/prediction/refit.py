"""Solving the empirical model repeatedly as the data accumulate.

A frame needs hundreds of solutions and an experiment millions, so small models are counted and solved in
one compiled loop. Large ones use `EmpiricalModel.compute_values`, which gives the same numbers.
"""

import numpy as np

from sim.common.arrays import FloatArray, IntArray
from sim.common.jit import compile_inline, compile_kernel
from sim.mdp.episodes import Episodes
from sim.planning.policy_evaluation import RELATIVE_TOLERANCE
from sim.prediction.certainty_equivalence import EmpiricalModel, estimate_model
from sim.prediction.kernels import EpisodeArrays
from sim.prediction.online import get_episode_arrays

MAX_DENSE_STATES = 200
# With n states, a state's row has its transition counts to each state, then columns at n + these offsets.
_TERMINATIONS, _REWARD_SUM, _ABSOLUTE_REWARD_SUM, _VISITS = range(4)
_EXTRA_COLUMN_COUNT = 4


def solve_at_steps(
    data: Episodes, gamma: float, initial_values: FloatArray, steps: IntArray
) -> tuple[FloatArray, IntArray]:
    """The values [run, state, i] at `steps[run, i]`, and [run, state] how many of those steps had N(s) = 0.

    `steps` must be nondecreasing. Each run counts only the time steps after the previous run's last step.
    """
    state_count, (run_count, steps_per_run) = len(initial_values), steps.shape
    values = np.empty((run_count, state_count, steps_per_run))
    steps_without_data = np.zeros((run_count, state_count), np.int64)
    if state_count <= MAX_DENSE_STATES:
        shape = state_count, state_count + _EXTRA_COLUMN_COUNT
        scratch, episodes = (np.empty(shape), np.empty(shape)), get_episode_arrays(data)
        _count_and_solve(episodes, gamma, initial_values, steps, *scratch, values, steps_without_data)
        return values, steps_without_data
    start_step = 0
    for run in range(run_count):
        model = estimate_model(data, 0)
        for i, step in enumerate(steps[run].tolist()):
            increment, start_step = estimate_model(data, step, start_step), step
            model = EmpiricalModel(
                data,
                model.transition_counts + increment.transition_counts,
                model.termination_counts + increment.termination_counts,
            )
            values[run, :, i] = model.compute_values(gamma, initial_values)
            steps_without_data[run] += model.visit_counts == 0
    return values, steps_without_data


def estimate_cost(data: Episodes, solution_count: int) -> float:
    """The approximate cost of `solution_count` solutions, in single-value updates."""
    n = len(data.states)
    solution_cost = n**2 + n**3 / 50 if n <= MAX_DENSE_STATES else 2e5 + 200 * len(data.state_indices)
    return len(data.transition_indices) + solution_count * solution_cost


@compile_kernel
def _count_and_solve(
    episodes: EpisodeArrays,
    gamma: float,
    initial_values: FloatArray,
    steps: IntArray,
    counts: FloatArray,
    system: FloatArray,
    values: FloatArray,
    steps_without_data: IntArray,
) -> None:
    n, t, episode = len(initial_values), 0, 0
    for run in range(len(steps)):
        for state in range(n):
            for column in range(n + _EXTRA_COLUMN_COUNT):
                counts[state, column] = 0
        for i in range(steps.shape[1]):
            while t < steps[run, i]:
                transition = episodes.transition_indices[t]
                t += 1
                ends_episode = t == episodes.episode_offsets[episode + 1]
                terminated = ends_episode and episodes.terminated[episode]
                row = counts[episodes.state_indices[transition]]
                row[
                    np.uint64(n + _TERMINATIONS) if terminated else episodes.next_state_indices[transition]
                ] += 1
                row[n + _REWARD_SUM] += episodes.rewards[transition]
                row[n + _ABSOLUTE_REWARD_SUM] += abs(episodes.rewards[transition])
                row[n + _VISITS] += 1
                episode += ends_episode
            for state in range(n):
                steps_without_data[run, state] += counts[state, n + _VISITS] == 0
            _build_system(counts, gamma, initial_values, system)
            _solve_system(system, values[run, :, i])


@compile_inline
def _build_system(counts: FloatArray, gamma: float, initial_values: FloatArray, system: FloatArray) -> None:
    """Copy `counts` to `system`, converting a fraction 1 − γ of the transitions into terminations."""
    n = len(initial_values)
    for state in range(n):
        for column in range(n):
            system[state, column] = gamma * counts[state, column]
        visits, terminations = counts[state, n + _VISITS], counts[state, n + _TERMINATIONS]
        discounted_terminations = terminations + (1 - gamma) * (visits - terminations)
        system[state, n + _TERMINATIONS] = discounted_terminations if visits else 1.0
        system[state, n + _REWARD_SUM] = counts[state, n + _REWARD_SUM] if visits else initial_values[state]
        system[state, n + _ABSOLUTE_REWARD_SUM] = counts[state, n + _ABSOLUTE_REWARD_SUM]


@compile_inline
def _solve_system(system: FloatArray, values: FloatArray) -> None:
    """Eliminate the states in order, redistributing their transitions and rewards; then back-substitute.

    The elimination never subtracts, so an outflow of exactly 0 identifies the last state of a closed class.
    That state's reward is the reward of one cycle, whose sign determines the value of the class.
    """
    n = len(system)
    for state in range(n):
        row, outflow = system[state], 0.0
        for column in range(state + 1, n + _TERMINATIONS + 1):
            outflow += row[np.uint64(column)]
        if outflow == 0:
            reward, magnitude = row[n + _REWARD_SUM], row[n + _ABSOLUTE_REWARD_SUM]
            has_sign = abs(reward) > RELATIVE_TOLERANCE * magnitude
            row[n + _REWARD_SUM] = 0.0 if magnitude == 0 else reward * np.inf if has_sign else np.nan
            row[n + _TERMINATIONS] = outflow = 1.0
        row[state] = outflow
        for predecessor in range(state + 1, n):
            if system[predecessor, state] > 0:
                factor = system[predecessor, state] / outflow
                for column in range(state + 1, n + _ABSOLUTE_REWARD_SUM + 1):
                    system[predecessor, np.uint64(column)] += factor * row[np.uint64(column)]
    for state in range(n - 1, -1, -1):
        total = system[state, n + _REWARD_SUM]
        for successor in range(state + 1, n):
            if system[state, successor]:
                total += system[state, successor] * values[successor]
        values[state] = total / system[state, state]
