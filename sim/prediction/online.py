"""Allocation of the kernels' arrays, and the calls that run the kernels."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from sim.common.arrays import FloatArray, IntArray
from sim.mdp.episodes import Episodes
from sim.prediction import kernels
from sim.prediction.kernels import EligibilityState, EpisodeArrays, EstimatorState, UpdateLog

if TYPE_CHECKING:
    from sim.prediction.methods import MethodConfig

_DECAY_TABLE_SIZE = 2**15


def get_episode_arrays(data: Episodes) -> EpisodeArrays:
    """Views of the arrays of `data`, in the types that the kernels take."""
    return EpisodeArrays(
        data.state_indices.view(np.uint64),
        data.rewards,
        data.next_state_indices.view(np.uint64),
        data.transition_indices.view(np.uint64),
        data.episode_offsets,
        data.finished,
    )


def create_estimator(
    initial_values: FloatArray,
    step_sizes: Sequence[float],
    power: float,
    run_count: int = 0,
    episodes_per_run: int = 0,
) -> EstimatorState:
    """An estimator with no visits, and with snapshot storage for `run_count` runs."""
    state_count, column_count = len(initial_values), len(step_sizes)
    return EstimatorState(
        initial_values[:, None].repeat(column_count, axis=1),
        np.zeros(state_count, np.int64),
        tuple(step_sizes) if column_count == 1 else np.array(step_sizes),
        power,
        _compute_decay_table(power),
        initial_values,
        np.empty((run_count, state_count, episodes_per_run, column_count)),
        np.zeros((run_count, state_count), np.int64),
    )


@lru_cache(8)
def _compute_decay_table(power: float) -> FloatArray:
    """1 / N^power for N = 1, 2, …; empty for the powers that the kernels evaluate directly."""
    return np.arange(1.0, 1 if power in (0, 1) else _DECAY_TABLE_SIZE) ** -power


def create_log(row_count: int) -> UpdateLog:
    return UpdateLog(*np.empty((3, row_count), np.int64), *np.empty((5, row_count)))


_NO_LOG = create_log(0)
_NO_STEPS = np.empty(0, np.int64)


def compute_returns(data: Episodes, gamma: float) -> FloatArray:
    """[time step]: the return G_t; NaN in a truncated episode."""
    returns = np.empty(len(data.transition_indices))
    kernels.fill_returns(get_episode_arrays(data), float(gamma), returns)
    return returns


def run_kernel(
    data: Episodes,
    config: MethodConfig,
    gamma: float,
    estimator: EstimatorState,
    log: UpdateLog = _NO_LOG,
    returns: FloatArray | None = None,
) -> int:
    """Update `estimator` from `data`, and return the number of updates.

    A caller that runs several methods on the same data may pass its `returns` to avoid recomputing them.
    """
    method = config.method
    assert method.kernel is not None, f"{method.name} refits a model and has no kernel"
    arguments = method.build_arguments(data, config)
    if method.requires_returns:
        arguments = (compute_returns(data, gamma) if returns is None else returns, *arguments)
    return method.kernel(get_episode_arrays(data), estimator, log, gamma, *arguments)


def build_monte_carlo_arguments(data: Episodes, config: MethodConfig) -> tuple[bool, IntArray]:
    return config.method.first_visit_only, np.full(len(data.states), -1, np.int64)


def build_n_step_arguments(data: Episodes, config: MethodConfig) -> tuple[int, FloatArray]:
    return config.n, np.empty((min(config.n, len(data.transition_indices)), 2))


def build_td_lambda_arguments(
    data: Episodes, config: MethodConfig
) -> tuple[float, EligibilityState, IntArray, FloatArray]:
    state_count = len(data.states)
    return config.lam, _create_eligibility_state(state_count), _NO_STEPS, np.empty((0, state_count))


def _create_eligibility_state(state_count: int) -> EligibilityState:
    return EligibilityState(np.zeros(state_count), np.empty(state_count, np.uint64), np.empty(state_count))


def replay_with_traces(
    data: Episodes, config: MethodConfig, gamma: float, estimator: EstimatorState, steps: IntArray = _NO_STEPS
) -> tuple[FloatArray, FloatArray]:
    """The final eligibility traces [state], and the values [step, state] at the sorted `steps`."""
    kernel, eligibility = config.method.kernel, _create_eligibility_state(len(data.states))
    assert kernel is not None
    values = estimator.initial_values[None].repeat(len(steps), axis=0)
    start = steps.searchsorted(1)  # the rows for step 0 keep the initial values
    outputs = steps[start:], values[start:]
    kernel(get_episode_arrays(data), estimator, _NO_LOG, gamma, config.lam, eligibility, *outputs)
    return eligibility.traces, values


def estimate_cost(data: Episodes, config: MethodConfig, gamma: float) -> float:
    """An upper bound on the number of single-value updates that the method's kernel makes on `data`."""
    trace_decay = gamma * config.lam
    if not config.method.has_eligibility_traces or not len(data) or not trace_decay:
        return len(data.transition_indices)
    lifetime = 1 + math.log(kernels.MIN_ELIGIBILITY) / math.log(trace_decay) if trace_decay < 1 else math.inf
    lengths = np.diff(data.episode_offsets)
    return float(lengths @ np.minimum(lengths, min(lifetime, len(data.states))))
