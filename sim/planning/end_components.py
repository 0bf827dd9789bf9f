"""Qualitative analysis of an MDP: where some policy can stay for ever, or arrive with probability 1."""

import numpy as np

from sim.common.arrays import BoolArray, IntArray
from sim.common.jit import compile_allocating_kernel
from sim.mdp import Model
from sim.mdp.reachability import (
    build_adjacency_matrix,
    compute_distances,
    find_actions_with_transitions,
    find_possible_transitions,
    label_strong_components,
)
from sim.planning.kernels import NO_STATE_ACTION
from sim.planning.policy_evaluation import average_by_state_action


def find_end_components(model: Model, action_mask: BoolArray) -> BoolArray:
    """[state_action]: whether some policy within `action_mask` takes it infinitely often."""
    while action_mask.any():
        action_mask = _prune_actions_into_sinks(model, action_mask, np.zeros_like(model.terminal))
        components = label_strong_components(model, action_mask)
        is_exit = components[model.state_indices] != components[model.next_state_indices]
        exit_actions = action_mask & find_actions_with_transitions(model, is_exit)
        if not exit_actions.any():
            break
        action_mask = action_mask & ~exit_actions
    return action_mask


def find_almost_sure_actions(model: Model, action_mask: BoolArray, target_states: BoolArray) -> BoolArray:
    """[state_action]: whether it is in `action_mask` and leaves `target_states` reachable almost surely."""
    while True:
        distances = compute_distances(build_adjacency_matrix(model, action_mask).T, target_states)
        is_unsafe = np.isinf(distances)[model.next_state_indices]
        unsafe_actions = action_mask & find_actions_with_transitions(model, is_unsafe)
        if not unsafe_actions.any():
            return action_mask
        action_mask = _prune_actions_into_sinks(model, action_mask & ~unsafe_actions, target_states)


def select_actions_toward(model: Model, action_mask: BoolArray, target_states: BoolArray) -> IntArray:
    """[state]: its action in `action_mask` that is most likely to reduce the distance to `target_states`.

    It is NO_STATE_ACTION for a target state, and for a state with no path to one.
    """
    distances = compute_distances(build_adjacency_matrix(model, action_mask).T, target_states)
    is_closer = distances[model.next_state_indices] < distances[model.state_indices]
    probabilities = average_by_state_action(model, is_closer) * action_mask
    max_probabilities = np.zeros(len(target_states))
    np.maximum.at(max_probabilities, model.state_action_states, probabilities)
    is_most_likely = probabilities == max_probabilities[model.state_action_states]
    return select_first_actions(model, (probabilities > 0) & is_most_likely)


def select_first_actions(model: Model, action_mask: BoolArray) -> IntArray:
    """[state]: its first state-action index in `action_mask`, or NO_STATE_ACTION."""
    state_actions = np.flatnonzero(action_mask)[::-1]  # the last assignment to a state is the one that stays
    policy_actions = np.full(len(model.states), NO_STATE_ACTION)
    policy_actions[model.state_action_states[state_actions]] = state_actions
    return policy_actions


def _prune_actions_into_sinks(model: Model, action_mask: BoolArray, exempt_states: BoolArray) -> BoolArray:
    """`action_mask` without the actions that can enter a sink, repeated to a fixed point.

    A sink is a state, not in `exempt_states`, with no remaining action that can leave it.
    """
    state_count, changes_state = len(exempt_states), model.state_indices != model.next_state_indices
    incoming = np.flatnonzero(find_possible_transitions(model, action_mask) & changes_state)
    incoming = incoming[np.argsort(model.next_state_indices[incoming], kind="stable")]
    incoming_offsets = np.searchsorted(model.next_state_indices[incoming], np.arange(state_count + 1))
    exit_actions = action_mask & find_actions_with_transitions(model, changes_state)
    exit_counts = np.bincount(model.state_action_states[exit_actions], minlength=state_count) + exempt_states
    incoming_actions, pruned_mask = model.transition_state_actions[incoming], action_mask.copy()
    _propagate_sinks(incoming_offsets, incoming_actions, model.state_action_states, exit_counts, pruned_mask)
    return pruned_mask


@compile_allocating_kernel
def _propagate_sinks(
    incoming_offsets: IntArray,
    incoming_actions: IntArray,
    state_action_states: IntArray,
    exit_counts: IntArray,
    action_mask: BoolArray,
) -> None:
    sinks = [state for state in range(len(exit_counts)) if exit_counts[state] == 0]
    while sinks:
        sink = sinks.pop()
        for state_action in incoming_actions[incoming_offsets[sink] : incoming_offsets[sink + 1]]:
            if action_mask[state_action]:
                action_mask[state_action] = False
                predecessor = state_action_states[state_action]
                exit_counts[predecessor] -= 1
                if exit_counts[predecessor] == 0:
                    sinks.append(predecessor)
