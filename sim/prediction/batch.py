"""Repeated passes over the same episodes, and the error that each method's limit minimizes.

`method` names a batch method. Results are arrays [pass, state] whose row 0 holds the initial values.
"""

from typing import NamedTuple

import numpy as np

from sim.common.arrays import FloatArray, IntArray
from sim.common.errors import InputError, create_unknown_name_error, validate_integer, validate_number
from sim.common.jit import compile_kernel
from sim.mdp.episodes import Episodes
from sim.mdp.sampling import sample_indices, validate_seed
from sim.prediction import online
from sim.prediction.certainty_equivalence import estimate_model
from sim.prediction.initial_values import InitialValues, build_initial_values
from sim.prediction.methods import MAX_COST, METHODS, Method

MAX_RESULT_SIZE = 20_000_000  # passes × states
_NO_BOOTSTRAP = -1


class FitErrors(NamedTuple):
    """Mean squared errors of some values on the data, per visit. NaN if there are no visits."""

    return_error: FloatArray  # of G − V(s), which batch MC minimizes
    bellman_error: FloatArray  # of r̂(s) + γ Σ P̂(s′|s) V(s′) − V(s), which batch TD makes 0


class BatchSamples(NamedTuple):
    """[sample]: the terms of every target that one sweep uses."""

    gamma: float
    states: IntArray
    reward_sums: FloatArray  # a reward, or a return
    bootstrap_states: IntArray  # −1 where the target is `reward_sums` alone
    counts: IntArray

    @np.errstate(all="ignore")
    def count_targets(self, state: int, values: FloatArray) -> tuple[FloatArray, IntArray]:
        """The distinct targets of `state` under `values`, in descending order, and their multiplicities."""
        selected = self.states == state
        bootstrap_values = np.append(values, 0)[self.bootstrap_states[selected]]
        targets = self.reward_sums[selected] + self.gamma * bootstrap_values
        negated_targets, groups = np.unique(-targets, return_inverse=True)
        return -negated_targets, np.bincount(groups, self.counts[selected]).astype(np.int64)


def collect_batch_samples(data: Episodes, method: str, gamma: float) -> BatchSamples:
    """The samples behind `run_batch_sweeps`, for a view that explains a sweep."""
    if _get_online_method(method).requires_returns:
        states, returns = _collect_returns(data, gamma)
        no_bootstrap, ones = np.full(len(states), _NO_BOOTSTRAP), np.ones(len(states), np.int64)
        return BatchSamples(gamma, states, returns, no_bootstrap, ones)
    model = estimate_model(data)
    counts = np.append(model.continuation_counts, model.termination_counts)
    bootstrap_states = np.append(data.next_state_indices, np.full(len(data.rewards), _NO_BOOTSTRAP))
    states, rewards, observed = np.tile(data.state_indices, 2), np.tile(data.rewards, 2), counts > 0
    return BatchSamples(
        gamma, states[observed], rewards[observed], bootstrap_states[observed], counts[observed]
    )


def sample_replay_order(data: Episodes, passes: int, seed: int = 0) -> IntArray:
    """[pass]: a uniformly random episode index."""
    passes = _validate_pass_count(data, passes)
    if passes and not len(data):
        raise InputError("no_episodes_to_replay", "There are no episodes to replay.")
    return sample_indices(len(data), passes, validate_seed(seed))


def run_batch_sweeps(
    data: Episodes,
    method: str,
    gamma: float,
    alpha: float,
    passes: int,
    initial: InitialValues = 0.0,
    *,
    summed: bool = False,
) -> FloatArray:
    """Each pass sums every increment in the data, divides by N(s), and updates all states together.

    `summed` omits the division, and therefore diverges once α N(s) exceeds 2.
    """
    online_method, gamma = _get_online_method(method), validate_number("gamma", gamma, 0, 1)
    initial_values = build_initial_values(initial, data.states, data.terminal)
    alpha, passes = validate_number("alpha", alpha, 0, 1), _validate_pass_count(data, passes)
    if (cost := passes * len(data.state_indices)) > MAX_COST:
        raise InputError(
            "sweeps_too_costly",
            t"The sweeps would cost about {cost:.2g} updates; the limit is {MAX_COST:.2g}. "
            t"Take fewer passes.",
        )
    if online_method.requires_returns:
        visit_counts, reward_sums, _ = _sum_returns(data, gamma)
        bootstrap_weights = np.zeros(len(data.state_indices))
    else:
        visit_counts, reward_sums, bootstrap_weights = _sum_transitions(data, gamma)
    values = np.empty((passes + 1, len(initial_values)))
    values[0] = initial_values
    step_sizes = alpha / np.maximum(visit_counts * (not summed), 1)
    states, next_states = data.state_indices, data.next_state_indices
    _fill_sweeps(states, next_states, bootstrap_weights, reward_sums, visit_counts, step_sizes, values)
    return values


@np.errstate(all="ignore")
def compute_fit_errors(data: Episodes, gamma: float, values: FloatArray) -> FitErrors:
    """Both errors of `values`, whose shape is [state] or [pass, state]."""
    visit_counts, return_sums, within_state_error = _sum_returns(data, gamma)
    mean_errors = np.where(visit_counts > 0, (return_sums - visit_counts * values) ** 2 / visit_counts, 0)
    return_error = (within_state_error + mean_errors.sum(axis=-1)) / visit_counts.sum()

    visit_counts, reward_sums, bootstrap_weights = _sum_transitions(data, gamma)
    td_error_sums, bootstraps = reward_sums - visit_counts * values, bootstrap_weights > 0
    bootstrap_terms = bootstrap_weights[bootstraps] * values[..., data.next_state_indices[bootstraps]]
    np.add.at(td_error_sums.T, data.state_indices[bootstraps], bootstrap_terms.T)
    squared_errors = np.where(visit_counts > 0, td_error_sums**2 / visit_counts, 0)
    return FitErrors(return_error, squared_errors.sum(axis=-1) / visit_counts.sum())


def _collect_returns(data: Episodes, gamma: float) -> tuple[IntArray, FloatArray]:
    """The state and the return at each time step of the terminated episodes."""
    returns = online.compute_returns(data, gamma)
    has_return = ~np.isnan(returns)
    return data.state_indices[data.transition_indices[has_return]], returns[has_return]


def _sum_returns(data: Episodes, gamma: float) -> tuple[FloatArray, FloatArray, float]:
    """[state]: the count and the sum of the returns; and their sum of squares about the state means."""
    states, returns = _collect_returns(data, gamma)
    counts, sums = (
        np.bincount(states, weights, len(data.states)).astype(np.float64) for weights in (None, returns)
    )
    return counts, sums, float(np.square(returns - sums[states] / counts[states]).sum())


def _sum_transitions(data: Episodes, gamma: float) -> tuple[FloatArray, FloatArray, FloatArray]:
    """[state]: the visit count and the reward sum; and [transition]: γ times its count of bootstraps."""
    model = estimate_model(data)
    return (
        model.sum_by_state(model.transition_counts),
        model.sum_by_state(model.transition_counts * data.rewards),
        float(gamma) * model.continuation_counts.astype(np.float64),
    )


def _get_online_method(batch_method: str) -> Method:
    online_methods = {name: method.online_method for name, method in METHODS.items() if method.online_method}
    if batch_method not in online_methods:
        raise create_unknown_name_error("batch method", batch_method, online_methods)
    return online_methods[batch_method]


def _validate_pass_count(data: Episodes, passes: int) -> int:
    return validate_integer("passes", passes, 0, MAX_RESULT_SIZE // max(len(data.states), 1))


@compile_kernel
def _fill_sweeps(
    states: IntArray,
    next_states: IntArray,
    bootstrap_weights: FloatArray,
    reward_sums: FloatArray,
    visit_counts: FloatArray,
    step_sizes: FloatArray,
    values: FloatArray,
) -> None:
    for row in range(1, len(values)):
        previous, current = values[row - 1], values[row]
        for state in range(len(previous)):
            current[state] = reward_sums[state] - visit_counts[state] * previous[state]
        for transition in range(len(states)):
            if bootstrap_weights[transition]:
                current[states[transition]] += (
                    bootstrap_weights[transition] * previous[next_states[transition]]
                )
        for state in range(len(previous)):
            current[state] = previous[state] + step_sizes[state] * current[state]
