"""Analysis of the Markov chain that a policy induces.

`start` is a distribution [state]; None means `model.start`.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sim.common.arrays import FloatArray, IntArray
from sim.common.errors import validate_integer
from sim.mdp import Model
from sim.mdp.reachability import (
    NO_CLOSED_CLASS,
    compute_periods,
    find_states_reaching,
    label_closed_classes,
)
from sim.planning.kernels import propagate_distribution
from sim.planning.policy_evaluation import (
    MAX_ARRAY_SIZE,
    build_absorbing_chain,
    compute_state_values,
    compute_stationary_probabilities,
    compute_transition_probabilities,
    sum_by_group,
    sum_by_state,
)
from sim.planning.precision import create_range_error


class ClosedClass(NamedTuple):
    """A closed communicating class: an episode that enters it never terminates."""

    state_indices: IntArray
    period: int
    stationary_distribution: FloatArray  # over `state_indices`


def compute_expected_rewards(model: Model, action_probabilities: FloatArray) -> FloatArray:
    """[state]: R^π, the expected reward of the next step."""
    return sum_by_state(model, compute_transition_probabilities(model, action_probabilities) * model.rewards)


def find_closed_classes(model: Model, action_probabilities: FloatArray) -> list[ClosedClass]:
    """Each closed class, with its period and stationary distribution. Terminal states are not listed."""
    action_mask = action_probabilities > 0
    labels = label_closed_classes(model, action_mask)
    if labels.max() == NO_CLOSED_CLASS:
        return []
    stationary = compute_stationary_probabilities(model, action_probabilities, labels)
    periods = compute_periods(model, action_mask)
    order = np.argsort(labels, kind="stable")
    return [
        ClosedClass(members, int(periods[members[0]]), stationary[members])
        for members in np.split(order, np.flatnonzero(np.diff(labels[order])) + 1)
        if labels[members[0]] != NO_CLOSED_CLASS
    ]


def compute_state_distributions(
    model: Model, action_probabilities: FloatArray, step_count: int, start: FloatArray | None = None
) -> FloatArray:
    """[t, state]: the state distribution at t = 0 … `step_count`. Terminal states are absorbing."""
    state_count = len(model.states)
    step_count = validate_integer("The number of steps", step_count, 0, MAX_ARRAY_SIZE // state_count)
    history = np.zeros((step_count + 1, state_count))
    history[0] = model.start if start is None else start
    probabilities = compute_transition_probabilities(model, action_probabilities)
    propagate_distribution(
        model.state_indices, model.next_state_indices, probabilities, model.terminal, history
    )
    return history


def compute_long_run_distribution(
    model: Model, action_probabilities: FloatArray, start: FloatArray | None = None
) -> FloatArray:
    """[state]: the time average of the state distribution, which exists for a periodic chain too."""
    labels = label_closed_classes(model, action_probabilities > 0)
    visits = _count_visits_until_closed(model, action_probabilities, model.start if start is None else start)
    if labels.max() == NO_CLOSED_CLASS:
        return visits * model.terminal
    entry_probabilities = np.bincount(labels + 1, visits)[labels + 1]
    stationary = compute_stationary_probabilities(model, action_probabilities, labels)
    return visits * model.terminal + entry_probabilities * stationary


def compute_expected_steps(model: Model, action_probabilities: FloatArray) -> FloatArray:
    """[state]: the expected length of an episode that starts there; inf if it may not terminate."""
    action_mask = action_probabilities > 0
    is_closed = label_closed_classes(model, action_mask) != NO_CLOSED_CLASS
    is_infinite = find_states_reaching(model, action_mask, is_closed)
    probabilities = compute_transition_probabilities(model, action_probabilities)
    chain = build_absorbing_chain(model, 1.0, probabilities * ~is_infinite[model.state_indices])
    return np.where(is_infinite, np.inf, chain.compute_total(np.where(model.terminal, 0.0, 1.0)))


def compute_step_probabilities(
    model: Model, action_probabilities: FloatArray, path: Sequence[int] | IntArray
) -> FloatArray:
    """[step]: P^π(s, s′) along a `path` of state indices; 0 for a step from a terminal state."""
    state_count, states = len(model.states), np.asarray(path, dtype=np.int64)
    path_pairs, pair_indices = np.unique(states[:-1] * state_count + states[1:], return_inverse=True)
    model_pairs = model.state_indices * state_count + model.next_state_indices
    positions = np.searchsorted(path_pairs, model_pairs)
    is_on_path = np.append(path_pairs, -1)[positions] == model_pairs
    probabilities = compute_transition_probabilities(model, action_probabilities) * is_on_path
    return sum_by_group(positions, probabilities, len(path_pairs))[pair_indices]


def compute_return_variance(model: Model, gamma: float, action_probabilities: FloatArray) -> FloatArray:
    """[state]: Var(G) = E[δ²] + γ² P Var(G), where δ = r + γv(s′) − v(s). NaN where v is not finite."""
    values = compute_state_values(model, gamma, action_probabilities)
    is_included = is_finite = np.isfinite(values)
    if gamma == 1:
        is_included = is_finite & (label_closed_classes(model, action_probabilities > 0) == NO_CLOSED_CLASS)
    values[~is_finite] = 0
    probabilities = compute_transition_probabilities(model, action_probabilities)
    probabilities *= is_included[model.state_indices]
    td_errors = model.rewards + gamma * values[model.next_state_indices] - values[model.state_indices]
    # Roundoff must not give a deterministic return a variance.
    td_errors[np.abs(td_errors) < 1e-14 * np.abs(values[model.state_indices])] = 0
    with np.errstate(over="ignore"):
        step_variance = sum_by_state(model, probabilities * td_errors * td_errors)
    if (has_overflow := np.isinf(step_variance)).any():
        raise create_range_error(model, has_overflow)
    variance = build_absorbing_chain(model, gamma**2, probabilities).compute_total(step_variance)
    return np.where(is_finite, np.maximum(variance, 0), np.nan)


def _count_visits_until_closed(
    model: Model, action_probabilities: FloatArray, start: FloatArray
) -> FloatArray:
    """[state]: the expected visits if an episode terminates on entering a closed class."""
    is_transient = label_closed_classes(model, action_probabilities > 0) == NO_CLOSED_CLASS
    probabilities = compute_transition_probabilities(model, action_probabilities)
    chain = build_absorbing_chain(model, 1.0, probabilities * is_transient[model.state_indices])
    return chain.compute_visits(start)
