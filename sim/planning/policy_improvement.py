"""Greedy actions, and the improvement of a deterministic policy until it is optimal.

A deterministic policy is `policy_actions` [state]: a state-action index, or NO_STATE_ACTION to terminate.
"""

from functools import partial

import numpy as np

from sim.common.arrays import BoolArray, FloatArray, IntArray
from sim.common.errors import InputError
from sim.mdp import Model
from sim.planning.kernels import (
    NO_STATE_ACTION,
    get_model_arrays,
    improve_policy_actions,
    mark_greedy_actions,
)
from sim.planning.policy_evaluation import RELATIVE_TOLERANCE, compute_values_and_scales
from sim.planning.precision import PrecisionError
from sim.planning.tied_loops import find_tied_actions, propose_policy_actions

LONG_HORIZON_GAMMA = 0.999  # above it, an advantage at the level of roundoff can sum to a significant gain
MIN_RELATIVE_GAIN = 1e-10  # as a fraction of a value's scale
EXTRA_ITERATIONS = 1000  # beyond one for each state-action pair


def find_greedy_actions(
    model: Model, gamma: float, values: FloatArray, scales: FloatArray | None = None
) -> BoolArray:
    """[state_action]: whether it ties for the maximum one-step lookahead on `values` [state]."""
    scales = np.abs(values) if scales is None else scales
    state_count, value_count = len(model.states), len(values)
    if not value_count == len(scales) == state_count:
        raise InputError(
            "value_count_mismatch",
            t"The model has {state_count:,} states, but there are {value_count:,} values.",
        )
    return mark_greedy_actions(get_model_arrays(model), float(gamma), values, scales, RELATIVE_TOLERANCE)


def build_deterministic_policy(model: Model, policy_actions: IntArray) -> FloatArray:
    """[state_action]: the action probabilities of `policy_actions`."""
    action_probabilities = np.zeros(len(model.state_action_states))
    action_probabilities[policy_actions[policy_actions != NO_STATE_ACTION]] = 1
    return action_probabilities


def improve_policy(
    model: Model, gamma: float, action_mask: BoolArray, policy_actions: IntArray
) -> tuple[FloatArray, FloatArray]:
    """Improve `policy_actions` in place within `action_mask`, and return its values and scales.

    It stops when the policy is optimal, or has a closed class whose undiscounted value is not finite.
    """
    improve = partial(improve_policy_actions, get_model_arrays(model), float(gamma), action_mask)
    visited_hashes, max_iterations = set(), len(action_mask) + EXTRA_ITERATIONS
    for _ in range(max_iterations):
        values, scales = _evaluate_policy_actions(model, gamma, policy_actions)
        policy_hash = hash(policy_actions.tobytes())
        if policy_hash in visited_hashes or (gamma == 1 and not np.isfinite(values).all()):
            return values, scales
        visited_hashes.add(policy_hash)
        if improve(policy_actions, values.copy(), scales.copy(), RELATIVE_TOLERANCE):
            continue
        if gamma <= LONG_HORIZON_GAMMA:
            return values, scales
        candidate = policy_actions.copy()
        if improve(candidate, values.copy(), scales.copy(), 1e-16):
            gains = _evaluate_policy_actions(model, gamma, candidate)[0] - values
            if (gains >= -MIN_RELATIVE_GAIN * scales).all() and (gains > MIN_RELATIVE_GAIN * scales).any():
                policy_actions[:] = candidate
                continue
        if gamma < 1 or not _switch_to_tied_actions(model, action_mask, policy_actions, values, scales):
            return values, scales
    raise InputError(
        "policy_improvement_limit",
        t"The policy still improves after {max_iterations:,} rounds at γ = {gamma:.12g}. Lower γ.",
    )


def _evaluate_policy_actions(
    model: Model, gamma: float, policy_actions: IntArray
) -> tuple[FloatArray, FloatArray]:
    return compute_values_and_scales(model, gamma, build_deterministic_policy(model, policy_actions))


def _switch_to_tied_actions(
    model: Model, action_mask: BoolArray, policy_actions: IntArray, values: FloatArray, scales: FloatArray
) -> bool:
    """Switch `policy_actions` to tied actions where exact evaluation shows a gain. Returns whether it did."""
    tied_actions = find_tied_actions(model, action_mask, values, scales)
    candidate = propose_policy_actions(model, tied_actions, policy_actions, values, scales)
    if (candidate == policy_actions).all():
        return False
    try:
        candidate_values, candidate_scales = _evaluate_policy_actions(model, 1.0, candidate)
    except PrecisionError:
        return False
    has_gain = candidate_values - values > MIN_RELATIVE_GAIN * (scales + candidate_scales)
    should_switch = (candidate != policy_actions) & has_gain
    policy_actions[should_switch] = candidate[should_switch]
    return bool(should_switch.any())
