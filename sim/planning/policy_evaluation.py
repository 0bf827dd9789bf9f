"""Exact policy evaluation: the Bellman expectation equation, solved as a linear system.

A state whose `action_probabilities` are all 0 counts as terminal. A value's scale is what it would be with
absolute rewards; roundoff in the value is proportional to it.
"""

from contextlib import suppress

import numpy as np

from sim.common.arrays import BoolArray, FloatArray, IntArray, set_read_only
from sim.common.cache.decorators import memoize_by_content
from sim.common.jit import compile_allocating_kernel
from sim.mdp import Model
from sim.mdp.reachability import (
    NO_CLOSED_CLASS,
    find_possible_transitions,
    find_states_reaching,
    label_closed_classes,
    memoize_by_graph,
)
from sim.planning.linear_solvers.absorbing_chain import MAX_DENSE_STATES, AbsorbingChain
from sim.planning.precision import PrecisionError

RELATIVE_TOLERANCE = 1e-12  # sums that differ by less than this fraction of their scale are equal
MAX_ARRAY_SIZE = 20_000_000  # elements in one dense matrix or recorded history


def compute_state_values(model: Model, gamma: float, action_probabilities: FloatArray) -> FloatArray:
    """[state]: v = R + γPv. At γ = 1 it may hold ±inf or NaN; `explain_nontermination` says why."""
    return compute_values_and_scales(model, gamma, action_probabilities)[0]


def compute_values_and_scales(
    model: Model, gamma: float, action_probabilities: FloatArray
) -> tuple[FloatArray, FloatArray]:
    """The policy's values [state] and their scales [state]."""
    probabilities = compute_transition_probabilities(model, action_probabilities)
    divergent_values = None
    if gamma == 1:
        labels = label_closed_classes(model, action_probabilities > 0)
        if labels.max() != NO_CLOSED_CLASS:
            divergent_values = _compute_divergent_values(model, action_probabilities, labels)
            is_determined = (labels != NO_CLOSED_CLASS) | (divergent_values != 0)
            if is_determined.all():
                return divergent_values.copy(), np.zeros_like(divergent_values)
            probabilities[is_determined[model.state_indices]] = 0
    rewards = _sum_rewards_and_scales(model.state_indices, probabilities, model.rewards, len(model.states))
    totals = _zero_roundoff(build_absorbing_chain(model, gamma, probabilities).compute_totals(rewards))
    return totals[0] if divergent_values is None else totals[0] + divergent_values, totals[1]


@compile_allocating_kernel
def _sum_rewards_and_scales(
    states: IntArray, probabilities: FloatArray, rewards: FloatArray, state_count: int
) -> FloatArray:
    """[2, state]: the expected reward of a step, and its expected absolute reward."""
    sums = np.zeros((2, state_count))
    for transition in range(len(states)):
        sums[0, states[transition]] += probabilities[transition] * rewards[transition]
        sums[1, states[transition]] += probabilities[transition] * abs(rewards[transition])
    return sums


@compile_allocating_kernel
def _zero_roundoff(totals: FloatArray) -> FloatArray:
    """In `totals` [2, state], values and scales, set to +0 each value whose rewards cancel up to roundoff."""
    for state in range(totals.shape[1]):
        if abs(totals[0, state]) < 1e-15 * totals[1, state] or totals[0, state] == 0:
            totals[0, state] = 0.0
    return totals


def compute_action_values(model: Model, gamma: float, values: FloatArray) -> FloatArray:
    """[state_action]: q(s, a) = Σ p · (r + γ v(s′)), one step of lookahead from any `values` [state]."""
    with np.errstate(invalid="ignore"):  # ∞ − ∞ is undefined, so NaN is the correct result
        next_values = np.where(gamma * model.probabilities > 0, values[model.next_state_indices], 0)
        return average_by_state_action(model, model.rewards + gamma * next_values)


def compute_transition_probabilities(model: Model, action_probabilities: FloatArray) -> FloatArray:
    """[transition]: π(a|s) · p, the probability that a step from its state takes that transition."""
    return action_probabilities[model.transition_state_actions] * model.probabilities


def average_by_state_action(model: Model, quantities: FloatArray | BoolArray) -> FloatArray:
    """[state_action]: the expectation of `quantities` [transition]."""
    return sum_by_group(model.transition_state_actions, model.probabilities * quantities)


def sum_by_state(model: Model, quantities: FloatArray) -> FloatArray:
    """[state]: the sum of `quantities` [transition] over its outgoing transitions."""
    return sum_by_group(model.state_indices, quantities, len(model.states))


def sum_by_group(group_indices: IntArray, quantities: FloatArray, group_count: int = 0) -> FloatArray:
    """[group]: the sum of its `quantities`. Unlike `np.bincount`, it gives floats for empty input too."""
    return np.bincount(group_indices, quantities, group_count).astype(np.float64, copy=False)


def build_absorbing_chain(model: Model, gamma: float, probabilities: FloatArray) -> AbsorbingChain:
    """The chain of `probabilities` [transition] that terminates with probability 1 − γ at each step.

    A state whose `probabilities` are all 0 terminates immediately.
    """
    arrays = _discount_transitions(
        model.state_indices, model.next_state_indices, probabilities, float(gamma), len(model.states)
    )
    return AbsorbingChain(*arrays, model)


@compile_allocating_kernel
def _discount_transitions(
    states: IntArray, next_states: IntArray, probabilities: FloatArray, gamma: float, state_count: int
) -> tuple[IntArray, IntArray, FloatArray, FloatArray]:
    """The arrays of an `AbsorbingChain`, which omits self-loops and transitions of probability 0."""
    termination_probabilities, count = np.ones(state_count), 0
    kept_states, kept_next_states = np.empty_like(states), np.empty_like(next_states)
    discounted = np.empty_like(probabilities)
    for transition in range(len(states)):
        if probabilities[transition] > 0:
            termination_probabilities[states[transition]] = 1 - gamma
            if states[transition] != next_states[transition]:
                kept_states[count], kept_next_states[count] = states[transition], next_states[transition]
                discounted[count] = gamma * probabilities[transition]
                count += 1
    return kept_states[:count], kept_next_states[:count], discounted[:count], termination_probabilities


@memoize_by_content
def compute_stationary_probabilities(
    model: Model, action_probabilities: FloatArray, class_labels: IntArray
) -> FloatArray:
    """[state]: its probability in the stationary distribution of its closed class; 0 outside a class."""
    is_closed, states = class_labels != NO_CLOSED_CLASS, np.arange(len(class_labels))
    probabilities = compute_transition_probabilities(model, action_probabilities)
    probabilities *= is_closed[model.state_indices]

    def count_visits_per_cycle(is_reference: BoolArray) -> FloatArray:
        """[state]: the expected visits between two visits to its class's reference state."""
        from_reference = is_reference[model.state_indices]
        start = sum_by_group(model.next_state_indices, probabilities * from_reference, len(states))
        return build_absorbing_chain(model, 1.0, probabilities * ~from_reference).compute_visits(start)

    # A rare reference state is slow in a large chain and can overflow. Finding a frequent one costs a solve.
    visits = None
    if len(states) <= MAX_DENSE_STATES:
        with suppress(PrecisionError):
            visits = count_visits_per_cycle(class_labels == states)
    if visits is None:
        discounted_chain = build_absorbing_chain(model, 1 - 1e-6, probabilities)
        order = np.argsort(-discounted_chain.compute_visits(is_closed / is_closed.sum()))
        most_visited = order[np.unique(class_labels[order], return_index=True)[1]]
        visits = count_visits_per_cycle(np.isin(states, most_visited) & is_closed)
    class_visits = np.bincount(class_labels + 1, visits)[class_labels + 1]
    set_read_only(stationary := np.divide(visits, class_visits, np.zeros(len(states)), where=is_closed))
    return stationary


def compute_average_rewards(
    model: Model, action_probabilities: FloatArray, class_labels: IntArray
) -> FloatArray:
    """[state]: the long-run reward per step of its closed class; 0 outside a class."""
    stationary = compute_stationary_probabilities(model, action_probabilities, class_labels)
    probabilities = compute_transition_probabilities(model, action_probabilities)
    terms = stationary[model.state_indices] * probabilities * model.rewards
    bins, bin_count = class_labels[model.state_indices] + 1, len(class_labels) + 1
    averages, scales = np.bincount(bins, terms, bin_count), np.bincount(bins, np.abs(terms), bin_count)
    return np.where(np.abs(averages) > RELATIVE_TOLERANCE * scales, averages, 0.0)[class_labels + 1]


def _compute_divergent_values(
    model: Model, action_probabilities: FloatArray, class_labels: IntArray
) -> FloatArray:
    """[state]: what the closed classes contribute to its undiscounted value: 0, ±inf or NaN."""
    action_mask = action_probabilities > 0
    is_positive, is_negative = _find_reward_signs(model, action_mask)
    if (is_positive & is_negative).any():  # the average decides; a class that averages 0 keeps both signs
        averages = compute_average_rewards(model, action_probabilities, class_labels)
        is_positive, is_negative = (
            is_positive & (~is_negative | (averages >= 0)),
            is_negative & (~is_positive | (averages <= 0)),
        )
    return _propagate_divergence(model, action_mask, is_positive, is_negative)


@memoize_by_graph
def _find_reward_signs(model: Model, action_mask: BoolArray) -> tuple[BoolArray, BoolArray]:
    """[state]: whether its closed class has a positive reward, and whether it has a negative one."""
    labels = label_closed_classes(model, action_mask)
    transition_labels = labels[model.state_indices]
    in_class = find_possible_transitions(model, action_mask) & (transition_labels != NO_CLOSED_CLASS)
    return (
        np.isin(labels, transition_labels[in_class & (model.rewards > 0)]),
        np.isin(labels, transition_labels[in_class & (model.rewards < 0)]),
    )


@memoize_by_graph
def _propagate_divergence(
    model: Model, action_mask: BoolArray, is_positive: BoolArray, is_negative: BoolArray
) -> FloatArray:
    """[state]: inf if it can reach a positive class, −inf if a negative one, NaN if both, or else 0."""
    reaches_positive = find_states_reaching(model, action_mask, is_positive)
    reaches_negative = find_states_reaching(model, action_mask, is_negative)
    return np.array([0.0, np.inf, -np.inf, np.nan])[reaches_positive + 2 * reaches_negative]
