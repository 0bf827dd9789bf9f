"""Loops of tied actions at γ = 1, in which roundoff can mask an advantage.

One step of lookahead cannot resolve an advantage of 1e-30, but a loop that repeats 1e30 times accumulates it.
"""

from dataclasses import replace

import numpy as np

from sim.common.arrays import BoolArray, FloatArray, IntArray
from sim.mdp import Model
from sim.mdp.reachability import (
    find_actions_with_transitions,
    find_possible_transitions,
    label_strong_components,
)
from sim.planning.end_components import find_end_components, select_actions_toward, select_first_actions
from sim.planning.kernels import NO_STATE_ACTION
from sim.planning.policy_evaluation import RELATIVE_TOLERANCE, average_by_state_action, compute_action_values
from sim.planning.precision import RARE_PROBABILITY, create_rounding_error

MAX_UNRESOLVED_ADVANTAGE = 1e-10  # per step, as a fraction of the state's scale


def find_tied_actions(
    model: Model, action_mask: BoolArray, values: FloatArray, scales: FloatArray
) -> BoolArray:
    """[state_action]: the actions in `action_mask` whose q attains the finite `values`, up to roundoff."""
    gaps = values[model.state_action_states] - compute_action_values(model, 1.0, values)
    q_scales = average_by_state_action(model, np.abs(model.rewards) + scales[model.next_state_indices])
    return action_mask & (gaps <= RELATIVE_TOLERANCE * (scales[model.state_action_states] + q_scales))


def propose_policy_actions(
    model: Model, tied_actions: BoolArray, policy_actions: IntArray, values: FloatArray, scales: FloatArray
) -> IntArray:
    """[state]: `policy_actions`, with the `tied_actions` that have or lead to an unresolved advantage."""
    is_unresolved = _find_unresolved_advantages(model, tied_actions, values, scales)
    direct_actions = select_first_actions(model, find_actions_with_transitions(model, is_unresolved))
    target_states = direct_actions != NO_STATE_ACTION
    if not target_states.any():
        return policy_actions
    indirect_actions = select_actions_toward(model, tied_actions, target_states)
    conditions = [target_states, indirect_actions != NO_STATE_ACTION]
    return np.select(conditions, [direct_actions, indirect_actions], policy_actions)


def validate_tied_loops(
    model: Model, tied_actions: BoolArray, selected_actions: BoolArray, values: FloatArray, scales: FloatArray
) -> None:
    """Raise if a switch from `selected_actions` to other `tied_actions` could change `values`."""
    is_rare, states = model.probabilities < RARE_PROBABILITY, model.state_indices
    has_small_reward = (model.rewards > 0) & (model.rewards <= MAX_UNRESOLVED_ADVANTAGE * scales[states])
    is_unresolved = find_possible_transitions(model, tied_actions) & has_small_reward
    is_unresolved |= is_rare & _find_unresolved_advantages(model, tied_actions, values, scales)
    alternative_actions = tied_actions & ~selected_actions
    if not is_unresolved.any() or not alternative_actions.any():
        return
    model_without_rare = replace(model, probabilities=model.probabilities * ~is_rare)
    recurrent_actions = find_end_components(model_without_rare, tied_actions)
    components = label_strong_components(model, tied_actions)
    for required_actions in (recurrent_actions, alternative_actions):
        is_unresolved &= np.isin(components[states], components[model.state_action_states[required_actions]])
    if is_unresolved.any():
        raise create_rounding_error(model, is_unresolved)


def _find_unresolved_advantages(
    model: Model, tied_actions: BoolArray, values: FloatArray, scales: FloatArray
) -> BoolArray:
    """[transition]: whether its TD error is positive, but too improbable to affect q."""
    states, next_states = model.state_indices, model.next_state_indices
    td_errors = model.rewards + values[next_states] - values[states]
    roundoff = RELATIVE_TOLERANCE * (np.abs(model.rewards) + scales[next_states] + scales[states])
    is_negligible = model.probabilities * td_errors <= MAX_UNRESOLVED_ADVANTAGE * scales[states]
    return find_possible_transitions(model, tied_actions) & (td_errors > roundoff) & is_negligible
