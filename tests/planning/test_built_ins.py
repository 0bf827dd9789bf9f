"""Invariants of the planning algorithms, on every built-in model."""

import numpy as np
import pytest

import sim
from sim import planning
from sim.formats import built_in_models
from tests.support.planning_oracle import assert_close, build_transition_matrix, compute_reference_values


@pytest.mark.parametrize("gamma", [0, 0.5, 0.9, 1])
@pytest.mark.parametrize("name", built_in_models())
def test_planning_invariants_hold(name, gamma):
    model = sim.load_model(name)
    policy = model.compute_action_probabilities()
    uniform, optimal = sim.solve(model, gamma), sim.optimize(model, gamma)
    assert_close(uniform.state_values, compute_reference_values(model, gamma, policy))
    averages = np.bincount(model.state_action_states, policy * uniform.action_values, len(model.states))
    assert_close(averages, uniform.state_values)
    assert (optimal.state_values >= uniform.state_values - 1e-10).all()
    assert_close(sim.solve(model, gamma, optimal.policy).state_values, optimal.state_values)
    assert_close(planning.run_policy_iteration(model, gamma).values[-1], optimal.state_values)
    for state, actions in optimal.best_actions.items():
        assert set(optimal.policy[state]) <= set(actions)
        assert_close([optimal.q[state][action] for action in actions], optimal.values[state])

    runs = planning.run_policy_evaluation(model, gamma, policy), planning.run_value_iteration(model, gamma)
    for solution, run in zip((uniform, optimal), runs, strict=True):
        nonfinite_states = {state for state, value in solution.values.items() if not np.isfinite(value)}
        assert nonfinite_states <= set(solution.reasons)
        assert run.status == ("diverged" if nonfinite_states else "converged")
        assert run.max_errors[-1] <= 1e-3
        assert tuple(solution.values) == tuple(solution.to_frame().index) == model.states
        assert model.states[-1] in repr(solution)

    induced = planning.build_induced_model(model, policy)
    assert (induced.states, induced.positions, induced.grid) == (model.states, model.positions, model.grid)
    assert_close(build_transition_matrix(induced, induced.compute_action_probabilities()).sum(axis=1), 1)
