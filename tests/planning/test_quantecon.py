"""Seeded random models, against QuantEcon."""

import numpy as np
import pytest
from quantecon.markov import DiscreteDP, MarkovChain

import sim
from sim import planning
from tests.support.planning_oracle import assert_close


def generate_transition_array(rng, shape, outcome_count):
    transitions = np.zeros(shape)
    for index in np.ndindex(shape[:-1]):
        transitions[index][rng.choice(shape[-1], outcome_count, replace=False)] = rng.dirichlet(
            np.ones(outcome_count)
        )
    return transitions


@pytest.mark.parametrize("gamma", [0.3, 0.95, 0.999])
@pytest.mark.parametrize("state_count", [4, 30, 250])
def test_values_and_policies_match_quantecon(state_count, gamma):
    rng = np.random.default_rng(state_count)
    transitions = generate_transition_array(rng, (state_count, 3, state_count), 3)
    rewards = rng.normal(size=(state_count, 3))
    model, reference = sim.Model.from_arrays(transitions, rewards), DiscreteDP(rewards, transitions, gamma)
    expected, actual = reference.solve("policy_iteration"), sim.optimize(model, gamma)
    assert_close(actual.state_values, expected.v)
    assert list(actual.best_actions.values()) == [[str(action)] for action in expected.sigma]
    assert_close(planning.run_policy_iteration(model, gamma).values[-1], expected.v)
    run = planning.run_value_iteration(model, gamma, tolerance=1e-6, max_sweeps=100_000, record=False)
    assert np.abs(run.values[-1] - expected.v).max() <= 1.001e-6
    first_action_solution = sim.solve(model, gamma, dict.fromkeys(model.states, "0"))
    assert_close(
        first_action_solution.state_values, reference.evaluate_policy(np.zeros(state_count, dtype=int))
    )


@pytest.mark.parametrize("seed", range(30))
def test_classes_periods_and_stationary_distributions_match_quantecon(seed):
    rng, state_count = np.random.default_rng(seed), 12
    transitions = np.where(
        rng.random((state_count, 1)) < 0.7,
        np.eye(state_count)[rng.permutation(state_count)],
        generate_transition_array(rng, (state_count, state_count), 2),
    )
    model, reference = sim.Model.from_arrays(transitions, np.ones(state_count)), MarkovChain(transitions)
    actual = planning.find_closed_classes(model, model.compute_action_probabilities())
    assert [closed.state_indices.tolist() for closed in actual] == sorted(
        closed.tolist() for closed in reference.recurrent_classes
    )
    assert [closed.period for closed in actual] == [
        MarkovChain(transitions[np.ix_(closed.state_indices, closed.state_indices)]).period
        for closed in actual
    ]
    expected = sorted(
        reference.stationary_distributions, key=lambda distribution: (distribution > 0).argmax()
    )
    for closed, distribution in zip(actual, expected, strict=True):
        assert_close(closed.stationary_distribution, distribution[closed.state_indices])
