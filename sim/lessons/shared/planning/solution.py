"""The exact values of a policy or of the optimum, with the explanations that pages show beside them."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from sim.common.arrays import FloatArray
from sim.common.cache import memoize
from sim.common.diagnostics import Diagnostic
from sim.lessons.shared.planning.backup import Lookahead
from sim.lessons.shared.policy import Policy
from sim.mdp import Model
from sim.planning import (
    Optimum,
    compute_state_values,
    explain_nontermination,
    explain_optimal_nontermination,
)
from sim.planning.optimality import get_cached_optimum
from sim.rendering.graph import BellmanOperator


class ExactSolution(NamedTuple):
    lookahead: Lookahead
    reasons: Mapping[str, str]  # {state: why an episode from it may not terminate}

    @property
    def values(self) -> FloatArray:
        return self.lookahead.values

    @property
    def bellman_operator(self) -> BellmanOperator:
        """The operator whose fixed point is `values`."""
        probabilities = self.lookahead.action_probabilities
        return BellmanOperator(self.lookahead.gamma, probabilities, is_optimal=probabilities is None)


def solve_model(model: Model, gamma: float, policy: Policy | None) -> ExactSolution:
    """The values of `policy`, or the optimal values if it is None."""
    return solve_optimum(model, gamma) if policy is None else solve_policy(policy, gamma)


@memoize
def solve_policy(policy: Policy, gamma: float) -> ExactSolution:
    model, probabilities = policy.model, policy.action_probabilities
    values = compute_state_values(model, gamma, probabilities)
    lookahead = Lookahead(model, gamma, values, action_probabilities=probabilities)
    return ExactSolution(lookahead, explain_nontermination(model, gamma, probabilities))


@memoize
def solve_optimum(model: Model, gamma: float) -> ExactSolution:
    optimum = get_cached_optimum(model, gamma)
    lookahead = Lookahead(model, gamma, optimum.values, best_action_mask=optimum.optimal_action_mask)
    return ExactSolution(lookahead, _explain_optimum(model, gamma, optimum))


def _explain_optimum(model: Model, gamma: float, optimum: Optimum) -> dict[str, str]:
    """Where a tied action may loop forever, the reason also names an action that attains v*."""
    reasons = explain_optimal_nontermination(model, gamma, optimum)
    if not reasons:
        return reasons
    states = model.state_action_states
    optimal_action_counts = np.bincount(states, optimum.optimal_action_mask, len(model.states))
    has_tie = (optimal_action_counts > 1) & np.isfinite(optimum.values)
    for state_action in np.flatnonzero(optimum.action_probabilities * has_tie[states]):
        state = model.states[states[state_action]]
        if reason := reasons.get(state):
            action = model.actions[model.state_action_actions[state_action]]
            reasons[state] = Diagnostic("optimal_tie", t"{reason} An optimal policy takes {action} here.")
    return reasons
