"""The compiled loops of dynamic programming. They check no bounds, so callers pass a model's own arrays."""

import numpy as np
from numpy.typing import NDArray

from sim.common.arrays import BoolArray, FloatArray, IntArray
from sim.common.jit import compile_allocating_kernel, compile_inline
from sim.mdp import Model

NO_STATE_ACTION = -1  # in `policy_actions`, for a state where the policy terminates
SWEEPS_PER_IMPROVEMENT = 30  # a sweep costs far less than a linear solve, and propagates gains many steps

type IndexArray = NDArray[np.uint32]  # 32 bits, so that more of a large model fits in the CPU cache

# action_offsets, transition_offsets, next_state_indices, probabilities, rewards [transition]
type ModelArrays = tuple[IntArray, IntArray, IntArray, FloatArray, FloatArray]

# action_offsets, transition_offsets, next_state_indices, γ · probabilities, expected rewards [state_action]
type BellmanEquations = tuple[IndexArray, IndexArray, IndexArray, FloatArray, FloatArray]


def get_model_arrays(model: Model) -> ModelArrays:
    return (
        model.action_offsets,
        model.transition_offsets,
        model.next_state_indices,
        model.probabilities,
        model.rewards,
    )


@compile_inline
def _compute_q(
    expected_reward: float,
    start: np.uint64,
    stop: np.uint64,
    next_state_indices: IndexArray,
    discounted_probabilities: FloatArray,
    values: FloatArray,
) -> float:
    """`expected_reward` + Σ γp · v(s′), over the transitions from `start` up to `stop`."""
    q, transition = expected_reward, start
    while transition < stop:
        q += discounted_probabilities[transition] * values[next_state_indices[transition]]
        transition += np.uint64(1)
    return q


@compile_allocating_kernel
def run_sweeps(
    equations: BellmanEquations,
    history: FloatArray,
    max_sweeps: int,
    in_place: bool,
    true_values: FloatArray,
    tolerance: float,
) -> tuple[int, float, float]:
    """Repeat v(s) ← max over actions of q(s, a), from history[0], until the error is within `tolerance`.

    Sweep k is written to row k of the ring buffer `history`. The error is the largest distance from a
    finite element of `true_values`, or the sweep's largest change if `true_values` is empty.
    A negative `tolerance` runs all `max_sweeps`. Returns the sweep count, the last change and the last error.
    """
    action_offsets, transition_offsets, next_states, discounted_probabilities, rewards = equations
    max_change = error = np.inf
    for sweep in range(1, max_sweeps + 1):
        old_values, new_values = history[(sweep - 1) % len(history)], history[sweep % len(history)]
        if in_place:
            for state in range(len(new_values)):
                new_values[state] = old_values[state]
        inputs = new_values if in_place else old_values
        max_change = 0.0
        state_action = start = np.uint64(0)  # unsigned, so that indexing skips the test for negatives
        for state in range(len(new_values)):
            action_stop = np.uint64(action_offsets[state + 1])
            max_q = -np.inf if state_action < action_stop else 0.0
            while state_action < action_stop:
                reward = rewards[state_action]
                state_action += np.uint64(1)
                stop = np.uint64(transition_offsets[state_action])
                q = _compute_q(reward, start, stop, next_states, discounted_probabilities, inputs)
                start = stop
                max_q = q if q > max_q else max_q  # one instruction, where `max` takes several to handle NaN
            change = abs(max_q - old_values[state])
            max_change = change if change > max_change else max_change
            new_values[state] = max_q
        error = 0.0 if len(true_values) else max_change
        for state in range(len(true_values)):
            if np.isfinite(true_values[state]):
                error = max(error, abs(new_values[state] - true_values[state]))
        if error <= tolerance or (max_change == 0 and tolerance >= 0):
            return sweep, max_change, error
    return max_sweeps, max_change, error


@compile_allocating_kernel
def compute_action_gaps(
    equations: BellmanEquations,
    reward_scales: FloatArray,
    old_values: FloatArray,
    new_values: FloatArray,
    relative_tolerance: float,
) -> FloatArray:
    """[state_action]: its state's maximum q in one sweep minus its own, less roundoff; at most 0 for a tie.

    A backup reads `new_values` for the states before its own and `old_values` for the rest. Both are finite.
    `reward_scales` [state_action] is the expected absolute reward.
    """
    action_offsets, transition_offsets, next_states, discounted_probabilities, rewards = equations
    inputs, input_scales = old_values.copy(), np.abs(old_values)
    gaps = np.empty(len(rewards))
    for state in range(len(inputs)):
        max_lower_bound = -np.inf
        for index in range(action_offsets[state], action_offsets[state + 1]):
            start, stop = np.uint64(transition_offsets[index]), np.uint64(transition_offsets[index + 1])
            q = _compute_q(rewards[index], start, stop, next_states, discounted_probabilities, inputs)
            roundoff = relative_tolerance * _compute_q(
                reward_scales[index], start, stop, next_states, discounted_probabilities, input_scales
            )
            gaps[index], max_lower_bound = -q - roundoff, max(max_lower_bound, q - roundoff)
        for index in range(action_offsets[state], action_offsets[state + 1]):
            gaps[index] += max_lower_bound
        inputs[state], input_scales[state] = new_values[state], abs(new_values[state])
    return gaps


@compile_allocating_kernel
def mark_greedy_actions(
    model: ModelArrays, gamma: float, values: FloatArray, scales: FloatArray, relative_tolerance: float
) -> BoolArray:
    """[state_action]: whether its q is its state's maximum, up to roundoff. ∞ > finite > NaN > −∞."""
    action_offsets, transition_offsets, next_states, probabilities, rewards = model
    upper_bounds = np.empty(len(transition_offsets) - 1)
    is_greedy = np.empty(len(upper_bounds), np.bool_)
    for state in range(len(values)):
        max_lower_bound = -np.inf
        for state_action in range(action_offsets[state], action_offsets[state + 1]):
            q = scale = 0.0
            for transition in range(transition_offsets[state_action], transition_offsets[state_action + 1]):
                probability = probabilities[transition]
                q += probability * rewards[transition]
                scale += probability * abs(rewards[transition])
                if gamma * probability > 0:  # 0 · ∞ must not give NaN
                    q += probability * gamma * values[next_states[transition]]
                    scale += probability * gamma * scales[next_states[transition]]
            roundoff = relative_tolerance * scale if np.isfinite(q) else 0.0
            q = -1e308 if np.isnan(q) else q
            upper_bounds[state_action], max_lower_bound = q + roundoff, max(max_lower_bound, q - roundoff)
        for state_action in range(action_offsets[state], action_offsets[state + 1]):
            is_greedy[state_action] = upper_bounds[state_action] >= max_lower_bound
    return is_greedy


@compile_allocating_kernel
def improve_policy_actions(
    model: ModelArrays,
    gamma: float,
    action_mask: BoolArray,
    policy_actions: IntArray,
    values: FloatArray,
    scales: FloatArray,
    relative_tolerance: float,
) -> bool:
    """Improve `policy_actions`, `values` and `scales` in place, by sweeps in alternating directions.

    An action changes only for a gain beyond `relative_tolerance`, so ties can neither cycle nor close a loop
    of zero reward. Returns whether any action changed.
    """
    action_offsets, transition_offsets, next_states, probabilities, rewards = model
    state_count = len(values)
    for sweep in range(SWEEPS_PER_IMPROVEMENT):
        has_changed = False
        for position in range(state_count):
            state = state_count - 1 - position if sweep % 2 else position
            best_action, best_q, best_scale = policy_actions[state], values[state], scales[state]
            current_q, current_scale = best_q, best_scale
            for index in range(action_offsets[state], action_offsets[state + 1]):
                if action_mask[index]:
                    q = scale = 0.0
                    for transition in range(transition_offsets[index], transition_offsets[index + 1]):
                        reward, next_state = rewards[transition], next_states[transition]
                        q += probabilities[transition] * (reward + gamma * values[next_state])
                        scale += probabilities[transition] * (abs(reward) + gamma * scales[next_state])
                    if index == policy_actions[state]:
                        current_q, current_scale = q, scale
                    elif q > best_q and q - current_q > relative_tolerance * (scale + current_scale):
                        best_action, best_q, best_scale = index, q, scale
            roundoff = relative_tolerance * (best_scale + current_scale)
            if best_action != policy_actions[state] and best_q - current_q > roundoff:
                policy_actions[state], values[state], scales[state] = best_action, best_q, best_scale
                has_changed = True
            else:
                values[state], scales[state] = current_q, current_scale
        if not has_changed:
            return sweep > 0
    return True


@compile_allocating_kernel
def propagate_distribution(
    states: IntArray,
    next_states: IntArray,
    probabilities: FloatArray,
    terminal: BoolArray,
    history: FloatArray,
) -> None:
    """Fill each row of `history` after the first with the state distribution one time step later."""
    for step in range(1, len(history)):
        for state in range(len(terminal)):
            history[step, state] = history[step - 1, state] * terminal[state]
        for index in range(len(states)):
            history[step, next_states[index]] += history[step - 1, states[index]] * probabilities[index]
