"""Policy iteration with every iteration recorded, and the partial order on policies."""

from typing import Literal, NamedTuple

import numpy as np

from sim.common.arrays import BoolArray, FloatArray
from sim.common.diagnostics import Diagnostic
from sim.mdp import Model
from sim.mdp.reachability import find_states_with_actions
from sim.planning.end_components import select_first_actions
from sim.planning.optimality import compute_optimum
from sim.planning.policy_evaluation import MAX_ARRAY_SIZE, RELATIVE_TOLERANCE, compute_values_and_scales
from sim.planning.policy_improvement import (
    LONG_HORIZON_GAMMA,
    build_deterministic_policy,
    find_greedy_actions,
)

# exact_fallback: greedy improvement stalled, so the last policy comes from `compute_optimum`.
type PolicyIterationStatus = Literal["converged", "exact_fallback", "limit"]


class PolicyComparison(NamedTuple):
    first_values: FloatArray  # [state]
    second_values: FloatArray
    signs: FloatArray  # [state]: 1 where the first is better, −1 worse, 0 equal, NaN if either is undefined
    ordering: Literal["better", "worse", "equal", "incomparable"]  # of the first, over all states


class PolicyIterationHistory(NamedTuple):
    """Iteration k evaluates policy k exactly, and finds the greedy actions that form policy k + 1."""

    action_probabilities: FloatArray  # [iteration, state_action]
    values: FloatArray  # [iteration, state]
    greedy_action_masks: BoolArray  # [iteration, state_action]
    status: PolicyIterationStatus
    stop_message: str


def compare_policies(
    model: Model, gamma: float, first_policy: FloatArray, second_policy: FloatArray
) -> PolicyComparison:
    """Compare two policies [state_action]. One is better only if it is worse in no state."""
    first_values, first_scales = compute_values_and_scales(model, gamma, first_policy)
    second_values, second_scales = compute_values_and_scales(model, gamma, second_policy)
    with np.errstate(invalid="ignore"):
        differences = first_values - second_values
        is_roundoff = np.abs(differences) <= RELATIVE_TOLERANCE * (first_scales + second_scales)
        signs = np.where((first_values == second_values) | is_roundoff, 0.0, np.sign(differences))
    is_never_better, is_never_worse = (signs <= 0).all(), (signs >= 0).all()
    if is_never_better:
        return PolicyComparison(first_values, second_values, signs, "equal" if is_never_worse else "worse")
    return PolicyComparison(
        first_values, second_values, signs, "better" if is_never_worse else "incomparable"
    )


def run_policy_iteration(
    model: Model, gamma: float, initial_policy: FloatArray | None = None, *, max_iterations: int = 1000
) -> PolicyIterationHistory:
    """Alternate evaluation and greedy improvement, from `initial_policy` [state_action] or the uniform one.

    A state's policy changes only if it takes an action that is not greedy, so ties cannot cycle.
    """
    policy = model.compute_action_probabilities() if initial_policy is None else initial_policy
    max_iterations = min(max_iterations, MAX_ARRAY_SIZE // len(policy))
    iterations: list[tuple[FloatArray, FloatArray, BoolArray]] = []

    def record_iteration(action_probabilities: FloatArray) -> tuple[FloatArray, BoolArray]:
        values, scales = compute_values_and_scales(model, gamma, action_probabilities)
        is_greedy = find_greedy_actions(model, gamma, values, scales)
        iterations.append((action_probabilities, values, is_greedy))
        return values, is_greedy

    def build_history(status: PolicyIterationStatus, message: Diagnostic) -> PolicyIterationHistory:
        policies, values, greedy_action_masks = map(np.array, zip(*iterations, strict=True))
        return PolicyIterationHistory(policies, values, greedy_action_masks, status, message)

    while True:
        values, is_greedy = record_iteration(policy)
        nongreedy_actions = (policy > 0) & ~is_greedy
        if not nongreedy_actions.any():
            break
        if len(iterations) >= max_iterations:
            message = t"Stopped at the limit of {max_iterations:,} rounds, while still improving."
            return build_history("limit", Diagnostic("policy_iteration_limit", message))
        should_change = find_states_with_actions(model, nongreedy_actions)[model.state_action_states]
        greedy_policy = build_deterministic_policy(model, select_first_actions(model, is_greedy))
        policy = np.where(should_change, greedy_policy, policy)

    if gamma > LONG_HORIZON_GAMMA:
        optimum = compute_optimum(model, gamma)
        is_suboptimal = ~np.isclose(values, optimum.values, rtol=1e-9, atol=0, equal_nan=True)
        if is_suboptimal.any():  # exclude the roundoff of rewards that cancel
            is_suboptimal &= compare_policies(model, gamma, policy, optimum.action_probabilities).signs != 0
        if is_suboptimal.any():
            record_iteration(optimum.action_probabilities)
            return build_history(
                "exact_fallback", _explain_stall(gamma, model.states[is_suboptimal.argmax()])
            )
    message = t"The policy is greedy for its own values, and those values are v*."
    return build_history("converged", Diagnostic("policy_iteration_converged", message))


def _explain_stall(gamma: float, state: str) -> Diagnostic:
    if gamma == 1:
        return Diagnostic(
            "policy_iteration_stalled_at_loop",
            t"Greedy steps stall short of v* at {state}: at γ = 1, one step of lookahead cannot tell whether "
            t"to enter or leave a never-ending loop. The last policy comes from the exact solution.",
        )
    return Diagnostic(
        "policy_iteration_stalled_by_rounding",
        t"Greedy steps stall short of v* at {state}: the gain of one step is lost in rounding. "
        t"The last policy comes from the exact solution.",
    )
