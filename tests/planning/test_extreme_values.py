"""Extreme probabilities and rewards: each solver gives the exact result, or an error that names the cause."""

import math
from fractions import Fraction

import numpy as np
import pytest

import sim
from sim import planning
from sim.planning import policy_evaluation
from sim.planning.linear_solvers import absorbing_chain
from tests.support.planning_oracle import (
    PRECISION_CAUSE_PATTERN,
    assert_close,
    build_model,
    compute_exact_chain,
    compute_exact_long_run_distribution,
    compute_exact_values,
    generate_extreme_model,
    iterate_deterministic_policies,
)

pytestmark = pytest.mark.filterwarnings("error")


def compute_expected_values(model, gamma, policy):
    """[state]: (the value, its scale: the value with absolute rewards)."""
    transition_matrix, rewards, scales = compute_exact_chain(model, policy)
    values = compute_exact_values(transition_matrix, rewards, scales, gamma)
    return list(zip(values, compute_exact_values(transition_matrix, scales, scales, gamma), strict=True))


def is_finite(value):
    return not isinstance(value, float)  # the oracle's finite values are fractions


def get_rank(pair):
    value = pair[0]
    return (0, value) if is_finite(value) else (-1, 0) if math.isnan(value) else (math.copysign(2, value), 0)


def assert_values(actual, expected, tolerance=1e-8):
    """Rewards that cancel leave roundoff in proportion to their scale."""
    for value, (true_value, scale) in zip(actual, expected, strict=True):
        if is_finite(true_value):
            assert abs(Fraction(value) - true_value) <= Fraction(tolerance) * scale + Fraction(1e-12)
        else:
            assert str(value) == str(true_value)


def check_seeds(check, seed_count):
    """Run `check` on each seed's model. Fewer than one in five may raise a precision error."""
    error_count = 0
    for seed in range(seed_count):
        try:
            check(generate_extreme_model(seed))
        except sim.InputError as error:
            assert PRECISION_CAUSE_PATTERN.search(str(error))
            error_count += 1
    assert error_count < seed_count / 5


def check_policy_values(model, gamma):
    for policy in (model.compute_action_probabilities(), next(iterate_deterministic_policies(model))):
        assert_values(
            planning.compute_state_values(model, gamma, policy), compute_expected_values(model, gamma, policy)
        )


def check_optimum(model, gamma):
    values_by_policy = [
        compute_expected_values(model, gamma, policy) for policy in iterate_deterministic_policies(model)
    ]
    solution = sim.optimize(model, gamma)
    attained = compute_expected_values(model, gamma, solution.action_probabilities)
    optimal = [max(column, key=get_rank) for column in zip(*values_by_policy, strict=True)]
    expected = [
        (value, max(scale, policy_scale) if is_finite(policy_scale) else scale)
        for (value, scale), (_, policy_scale) in zip(optimal, attained, strict=True)
    ]
    assert_values(solution.state_values, expected)
    assert_values(solution.state_values, attained)
    assert solution.optimal_action_mask[solution.action_probabilities > 0].all()
    history = planning.run_policy_iteration(model, gamma)
    scales = [scale for _, scale in compute_expected_values(model, gamma, history.action_probabilities[-1])]
    assert_values(
        history.values[-1],
        [
            (value, max(optimal_scale, policy_scale) if is_finite(policy_scale) else optimal_scale)
            for (value, optimal_scale), policy_scale in zip(expected, scales, strict=True)
        ],
    )


def check_chain(model):
    policy = next(iterate_deterministic_policies(model))
    expected = compute_exact_long_run_distribution(model, policy, model.start)
    assert_close(planning.compute_long_run_distribution(model, policy), expected)
    transition_matrix = compute_exact_chain(model, policy)[0]
    steps = compute_exact_values(
        transition_matrix, transition_matrix.sum(axis=1), transition_matrix.sum(axis=1), 1
    )
    assert_values(planning.compute_expected_steps(model, policy), zip(steps, steps, strict=True))


@pytest.mark.parametrize("gamma", [0, 0.9, 0.999999, 1])
def test_policy_values_match_exact_fractions(gamma):
    check_seeds(lambda model: check_policy_values(model, gamma), 150 if gamma == 1 else 25)


@pytest.mark.parametrize("gamma", [0, 0.9, 0.999999, 1])
def test_the_optimum_matches_brute_force_in_exact_fractions(gamma):
    check_seeds(lambda model: check_optimum(model, gamma), 150 if gamma == 1 else 15)


def test_chain_analysis_matches_exact_fractions():
    check_seeds(check_chain, 150)


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        (
            "A go A 1 -1; A go B 1e-300 0; B go B 1 1e10; B go A 1e-300 0",
            "smallest probability on the way is 1e-300, from 'A' under 'go' to 'B'",
        ),
        (
            "A wait A 1 0; A wait T 1e-30 5; A bet A 1 0; A bet T 1e-30 6; A bet T 2e-30 0",
            "probability 1e-30 from 'A' under 'bet' to 'T'",
        ),
        (
            "A sell C 1 1e100; C buy A 1 -1e100; A up B 1 2; B down A 1 -1",
            "reward 2 from 'A' under 'up' to 'B'",
        ),
    ],
    ids=["overflow", "hidden probability", "hidden reward"],
)
def test_an_optimum_beyond_floating_point_is_rejected_with_its_cause(rows, cause):
    with pytest.raises(sim.InputError, match=cause):
        sim.optimize(build_model(rows), 1)


@pytest.mark.parametrize(("probability", "length"), [(1e-30, 1), (0.001, 8), (0.1, 30), (0.3, 300)])
def test_a_large_improbable_reward_with_retries_exceeds_a_small_certain_one(probability, length):
    """A failure only returns to state 0, so retrying reaches the reward of 5 almost surely."""
    rows = [("0", "quit", "T", 1, 1), (str(length), "collect", "T", 1, 5)]
    for index in range(length):
        rows += [
            (str(index), "try", str(index + 1), probability, 0),
            (str(index), "try", "0", 1 - probability, 0),
        ]
    solution = sim.optimize(sim.Model.from_rows(rows), 1)
    assert (solution.values["0"], solution.policy["0"]) == (pytest.approx(5), {"try": 1})


def test_the_solvers_of_large_models_match_exact_fractions(monkeypatch):
    for module in (absorbing_chain, policy_evaluation):
        monkeypatch.setattr(module, "MAX_DENSE_STATES", 0)
    check_seeds(lambda model: check_policy_values(model, 1), 60)
    check_seeds(check_chain, 60)


def test_a_large_cancelling_action_does_not_hide_a_small_gain():
    model = build_model("A big B 1 -3; B back A 1 3; A small C 1 1e-30; C back A 1 0")
    assert sim.optimize(model, 1).values == dict.fromkeys("ABC", math.inf)


@pytest.mark.parametrize("state_count", [3, 300])
def test_a_value_near_the_largest_float_is_solved_and_a_larger_one_is_rejected(state_count):
    def solve_ring(reward):
        rows = [
            (f"s{index}", None, f"s{(index + 1) % state_count}", 1, reward) for index in range(state_count)
        ]
        return sim.solve(sim.Model.from_rows([*rows, ("s0", None, "T", 1e-290, 0)]), 1).values["s0"]

    assert solve_ring(1) == pytest.approx(state_count * 1e290)
    with pytest.raises(sim.InputError, match="1e-290, from 's0' to 'T'"):
        solve_ring(1e30)


@pytest.mark.parametrize("state_count", [40, 300])
def test_two_modes_that_rarely_exchange_have_equal_stationary_probability(state_count):
    """A walk that drifts away from the middle, so symmetry gives the result."""
    rows = [
        (
            str(index),
            None,
            str(np.clip(index + step * (1 if 2 * index >= state_count else -1), 0, state_count - 1)),
            probability,
            0,
        )
        for index in range(state_count)
        for step, probability in ((1, 0.75), (-1, 0.25))
    ]
    model = sim.Model.from_rows(rows)
    ((_, _, stationary),) = planning.find_closed_classes(model, model.compute_action_probabilities())
    assert_close(stationary[[0, -1]], 1 / 3)
