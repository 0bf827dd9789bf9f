"""Algorithms that need a known model: Markov chain analysis, policy evaluation and optimal control.

`solve` and `optimize` validate their arguments and return results keyed by name. The other functions work
on arrays and skip validation, because lessons call them at every slider position. Array shapes are written
[state], [state_action] and [transition], in the model's order. A policy is `action_probabilities`
[state_action], from `Model.compute_action_probabilities`.
"""

from sim.planning.derived_models import build_induced_model, replace_probability
from sim.planning.markov_chain import (
    ClosedClass,
    compute_expected_rewards,
    compute_expected_steps,
    compute_long_run_distribution,
    compute_return_variance,
    compute_state_distributions,
    compute_step_probabilities,
    find_closed_classes,
)
from sim.planning.optimality import Optimum, compute_optimum
from sim.planning.policy_evaluation import (
    compute_action_values,
    compute_state_values,
    compute_transition_probabilities,
)
from sim.planning.policy_improvement import find_greedy_actions
from sim.planning.policy_iteration import (
    PolicyComparison,
    PolicyIterationHistory,
    compare_policies,
    run_policy_iteration,
)
from sim.planning.reasons import explain_nontermination, explain_optimal_nontermination
from sim.planning.solutions import OptimalSolution, Solution, optimize, solve
from sim.planning.value_iteration import (
    Backup,
    SweepHistory,
    compute_horizon_values,
    run_policy_evaluation,
    run_value_iteration,
)

__all__ = [
    "Backup",
    "ClosedClass",
    "OptimalSolution",
    "Optimum",
    "PolicyComparison",
    "PolicyIterationHistory",
    "Solution",
    "SweepHistory",
    "build_induced_model",
    "compare_policies",
    "compute_action_values",
    "compute_expected_rewards",
    "compute_expected_steps",
    "compute_horizon_values",
    "compute_long_run_distribution",
    "compute_optimum",
    "compute_return_variance",
    "compute_state_distributions",
    "compute_state_values",
    "compute_step_probabilities",
    "compute_transition_probabilities",
    "explain_nontermination",
    "explain_optimal_nontermination",
    "find_closed_classes",
    "find_greedy_actions",
    "optimize",
    "replace_probability",
    "run_policy_evaluation",
    "run_policy_iteration",
    "run_value_iteration",
    "solve",
]
