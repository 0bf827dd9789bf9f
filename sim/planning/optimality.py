"""The Bellman optimality equation, solved exactly by policy improvement.

At γ = 1 values are ordered ∞ > finite > NaN > −∞. The states whose optimal value is not finite are determined
from the model's end components; for the rest, improvement starts from a policy whose values are finite.
"""

from typing import NamedTuple

import numpy as np

from sim.common.arrays import BoolArray, FloatArray, IntArray, set_read_only
from sim.common.cache import memoize
from sim.mdp import Model
from sim.mdp.reachability import (
    NO_CLOSED_CLASS,
    find_actions_with_transitions,
    find_possible_transitions,
    find_states_with_actions,
    label_closed_classes,
    label_strong_components,
)
from sim.planning.end_components import (
    find_almost_sure_actions,
    find_end_components,
    select_actions_toward,
    select_first_actions,
)
from sim.planning.kernels import NO_STATE_ACTION, get_model_arrays, improve_policy_actions
from sim.planning.policy_evaluation import RELATIVE_TOLERANCE, compute_state_values, compute_values_and_scales
from sim.planning.policy_improvement import build_deterministic_policy, find_greedy_actions, improve_policy
from sim.planning.precision import create_rounding_error
from sim.planning.tied_loops import find_tied_actions, validate_tied_loops


class Optimum(NamedTuple):
    values: FloatArray  # [state]: v*; q* is compute_action_values(model, gamma, values)
    optimal_action_mask: BoolArray  # [state_action]: whether its q* ties for the maximum
    action_probabilities: FloatArray  # [state_action]: a deterministic policy that attains v*


def compute_optimum(model: Model, gamma: float) -> Optimum:
    """v*, every optimal action, and one optimal policy."""
    if gamma == 1:
        values, optimal_action_mask, action_probabilities = _compute_undiscounted_optimum(model)
        return Optimum(values.copy(), optimal_action_mask.copy(), action_probabilities.copy())
    all_actions = np.ones(len(model.state_action_states), dtype=np.bool_)
    policy_actions = np.where(model.terminal, NO_STATE_ACTION, model.action_offsets[:-1])
    values, scales = np.zeros(len(model.states)), np.zeros(len(model.states))
    improve_policy_actions(
        get_model_arrays(model), float(gamma), all_actions, policy_actions, values, scales, RELATIVE_TOLERANCE
    )
    values, scales = improve_policy(model, gamma, all_actions, policy_actions)
    action_probabilities = build_deterministic_policy(model, policy_actions)
    return Optimum(values, find_greedy_actions(model, gamma, values, scales), action_probabilities)


@memoize
def get_cached_optimum(model: Model, gamma: float) -> Optimum:
    """As `compute_optimum`, with read-only arrays that are shared between calls."""
    set_read_only(*(optimum := compute_optimum(model, float(gamma))))
    return optimum


def compute_true_values(model: Model, gamma: float, action_probabilities: FloatArray | None) -> FloatArray:
    """[state]: a policy's values, or v* for None. Cached, because most sliders do not affect them."""
    if action_probabilities is None:
        return get_cached_optimum(model, gamma).values.copy()
    return _get_cached_values(model, gamma, action_probabilities.tobytes()).copy()


@memoize
def _get_cached_values(model: Model, gamma: float, policy_bytes: bytes) -> FloatArray:
    return compute_state_values(model, float(gamma), np.frombuffer(policy_bytes))


@memoize
def _compute_undiscounted_optimum(model: Model) -> Optimum:
    """Each `*_policy` [state] is partial: NO_STATE_ACTION outside the states that it applies to."""
    all_actions = np.ones(len(model.state_action_states), dtype=np.bool_)
    recurrent_actions = find_end_components(model, all_actions)
    positive_loop_policy, zero_mean_actions = _find_nonnegative_loops(model, recurrent_actions)
    zero_reward_actions = recurrent_actions & ~find_actions_with_transitions(model, model.rewards != 0)
    zero_loop_policy = select_first_actions(model, find_end_components(model, zero_reward_actions))
    in_positive_loop = positive_loop_policy != NO_STATE_ACTION
    in_zero_loop = zero_loop_policy != NO_STATE_ACTION

    # A value is finite or ∞ if and only if some policy reaches a target state almost surely.
    target_states = model.terminal | in_zero_loop | in_positive_loop
    safe_actions = find_almost_sure_actions(model, all_actions, target_states)
    unbounded_policy = _merge_policies(
        positive_loop_policy, select_actions_toward(model, safe_actions, in_positive_loop)
    )
    is_unbounded = unbounded_policy != NO_STATE_ACTION

    finite_actions = safe_actions & ~is_unbounded[model.state_action_states]
    finite_policy = _merge_policies(
        zero_loop_policy, select_actions_toward(model, finite_actions, target_states)
    )
    finite_policy[is_unbounded] = NO_STATE_ACTION
    values, scales = improve_policy(model, 1.0, finite_actions, finite_policy)
    tied_actions = _find_valid_ties(model, finite_actions, finite_policy, values, scales)
    if in_zero_loop.any():  # prefer termination where it ties with a loop of zero reward
        terminating_actions = find_almost_sure_actions(model, tied_actions, model.terminal)
        terminating_policy = select_actions_toward(model, terminating_actions, model.terminal)
        finite_policy = _merge_policies(terminating_policy, finite_policy)

    # The other states cannot avoid a loop whose sum is −∞ or oscillates. Prefer NaN to −∞.
    unsafe_actions = ~find_states_with_actions(model, safe_actions)[model.state_action_states]
    oscillating_actions = find_end_components(model, zero_mean_actions & unsafe_actions)
    oscillating_policy = select_first_actions(model, oscillating_actions)
    policy_actions = _merge_policies(
        unbounded_policy,
        finite_policy,
        oscillating_policy,
        select_actions_toward(model, unsafe_actions, is_unbounded | (oscillating_policy != NO_STATE_ACTION)),
        select_first_actions(model, unsafe_actions),
    )
    action_probabilities = build_deterministic_policy(model, policy_actions)
    if in_zero_loop.any() or not finite_actions.all():
        values, scales = compute_values_and_scales(model, 1.0, action_probabilities)
    return Optimum(values, find_greedy_actions(model, 1.0, values, scales), action_probabilities)


def _find_nonnegative_loops(model: Model, recurrent_actions: BoolArray) -> tuple[IntArray, BoolArray]:
    """A partial policy [state] for the loops of positive mean reward, and the actions in loops of mean 0.

    Start from the policy that terminates in every state. Improvement closes a loop only if its mean reward is
    positive. If none closes, the values are a potential that no action exceeds, and a loop has mean 0 if and
    only if all of its actions attain that potential.
    """
    positive_loop_policy, policy_actions = np.full((2, len(model.states)), NO_STATE_ACTION)
    components = label_strong_components(model, recurrent_actions)
    while True:  # each pass removes a component, because only a closed class makes a value infinite
        values, scales = improve_policy(model, 1.0, recurrent_actions, policy_actions)
        if np.isfinite(values).all():
            break
        action_mask = build_deterministic_policy(model, policy_actions) > 0
        in_loop = (label_closed_classes(model, action_mask) != NO_CLOSED_CLASS) & ~np.isfinite(values)
        if (is_uncertain := in_loop & (values != np.inf)).any():  # its mean reward is within roundoff of 0
            uncertain_actions = action_mask & is_uncertain[model.state_action_states]
            raise create_rounding_error(model, find_possible_transitions(model, uncertain_actions))
        positive_loop_policy[in_loop] = policy_actions[in_loop]
        is_removed = np.isin(components, components[in_loop])
        policy_actions[is_removed] = NO_STATE_ACTION
        recurrent_actions = recurrent_actions & ~is_removed[model.state_action_states]
    return positive_loop_policy, _find_valid_ties(model, recurrent_actions, policy_actions, values, scales)


def _find_valid_ties(
    model: Model, action_mask: BoolArray, policy_actions: IntArray, values: FloatArray, scales: FloatArray
) -> BoolArray:
    """`find_tied_actions`, but raises if roundoff may mask an advantage over `policy_actions`."""
    tied_actions = find_tied_actions(model, action_mask, values, scales)
    selected_actions = build_deterministic_policy(model, policy_actions) > 0
    validate_tied_loops(model, tied_actions, selected_actions, values, scales)
    return tied_actions


def _merge_policies(*policies: IntArray) -> IntArray:
    """[state]: the action of the first partial policy that has one."""
    return np.select([policy != NO_STATE_ACTION for policy in policies], policies, NO_STATE_ACTION)
