"""Optimal control, against brute force over deterministic policies."""

import math

import numpy as np
import pytest

import sim
from sim import planning
from tests.support.planning_oracle import (
    assert_close,
    build_model,
    compute_reference_values,
    generate_random_model,
    iterate_deterministic_policies,
    rank_value,
)


@pytest.mark.parametrize("gamma", [0, 0.5, 0.99, 1])
def test_the_optimum_is_the_maximum_over_deterministic_policies(gamma):
    nonfinite_values = set()
    for seed in range(300 if gamma == 1 else 30):
        model = generate_random_model(seed)
        policy_values = np.array(
            [
                compute_reference_values(model, gamma, policy)
                for policy in iterate_deterministic_policies(model)
            ]
        )
        values, is_optimal, policy = planning.compute_optimum(model, gamma)
        assert_close(values, [max(column, key=rank_value) for column in policy_values.T])
        assert_close(compute_reference_values(model, gamma, policy), values)
        q = np.array([rank_value(value) for value in planning.compute_action_values(model, gamma, values)])
        assert (
            is_optimal
            == np.isclose(q, [rank_value(value) for value in values[model.state_action_states]], 1e-10, 1e-10)
        ).all()
        assert is_optimal[policy > 0].all()
        nonfinite_values |= {str(value) for value in values if not math.isfinite(value)}
    assert nonfinite_values == ({"inf", "-inf", "nan"} if gamma == 1 else set())


@pytest.mark.parametrize("gamma", [0.9, 1])
def test_policy_iteration_converges_monotonically_to_the_optimum(gamma):
    for seed in range(150):
        model = generate_random_model(seed)
        for initial_policy in (None, next(iterate_deterministic_policies(model))):
            run = planning.run_policy_iteration(model, gamma, initial_policy)
            assert run.status == "converged" or (gamma, run.status) == (1, "exact_fallback")
            assert_close(run.values[-1], planning.compute_optimum(model, gamma).values)
            assert len(np.unique(run.action_probabilities, axis=0)) == len(run.action_probabilities)
            if np.isfinite(run.values).all():
                assert (np.diff(run.values, axis=0) > -1e-10).all()


def test_a_zero_reward_loop_ties_but_the_policy_exits_it():
    model = build_model("S wait S 1 0; S bet W 2/5 1; S bet L 3/5 0")
    solution = sim.optimize(model, 1)
    assert solution.q == {"S": {"wait": 0.4, "bet": 0.4}}
    assert solution.best_actions == {"S": ["wait", "bet"]}
    assert solution.policy == {"S": {"bet": 1.0}}
    assert "wait ties for best only if" in solution.reasons["S"]
    assert sim.solve(model, 1, {"S": "wait"}).values["S"] == 0


def test_the_policy_terminates_when_termination_ties():
    solution = sim.optimize(
        build_model("A wait A 1 0; A on B 1 -1; B wait B 1 0; B back A 1 0; B out T 1 1"), 1
    )
    assert solution.policy == {"A": {"on": 1.0}, "B": {"out": 1.0}}


def test_a_zero_reward_loop_is_preferred_to_a_negative_exit():
    model = build_model("S leave T 1 -1; S wait S 1 0")
    assert sim.optimize(model, 1).policy == {"S": {"wait": 1.0}}
    run = planning.run_policy_iteration(model, 1, model.compute_action_probabilities({"S": "leave"}))
    assert (run.status, run.values[:, 0].tolist()) == ("exact_fallback", [-1, 0])


def test_policy_iteration_recovers_from_a_nonterminating_policy():
    model = build_model("A left A 1 -1; A right B 1 -1; B left A 1 -1; B right T 1 -1")
    run = planning.run_policy_iteration(
        model, 1, model.compute_action_probabilities({"A": "left", "B": "left"})
    )
    assert run.values[[0, -1]].tolist() == [[-math.inf, -math.inf, 0], [-2, -1, 0]]
    assert sim.optimize(model, 1).best_actions == {"A": ["right"], "B": ["right"]}


@pytest.mark.parametrize(
    ("rows", "value", "reason"),
    [
        ("A out T 1 100; A on B 1 -5; B back A 1 6", math.inf, "Some policy gains"),
        ("A x A 1 -1; A y T 1/2 9; A y B 1/2 9; B x B 1 -1", -math.inf, "Every policy can lose"),
        ("A x A 1 -1; A y B 1 1; B y A 1 -1", math.nan, "No policy has a finite total"),
        ("A x B 1 1; A y T 1 -5; B x A 1 -1", -5, "ties for best only if"),
    ],
)
def test_a_nonterminating_optimum_is_explained(rows, value, reason):
    solution = sim.optimize(build_model(rows), 1)
    assert_close(solution.values["A"], value)
    assert reason in solution.reasons["A"]


@pytest.mark.parametrize("scale", [1e-30, 1, 1e30])
def test_rounding_breaks_no_tie_and_makes_none(scale):
    first_reward, second_reward, total_reward, lower_reward = (
        scale * value for value in (0.1, 0.2, 0.3, 0.3 - 1e-10)
    )
    model = build_model(
        f"S two M 1 {first_reward}; M on T 1 {second_reward}; S one T 1 {total_reward};"
        f"S less T 1 {lower_reward}; S worst T 1 -1e90"
    )
    assert sim.optimize(model, 1).best_actions["S"] == ["two", "one"]
    for action in ("one", "two"):
        assert (
            len(
                planning.run_policy_iteration(
                    model, 1, model.compute_action_probabilities({"S": action})
                ).values
            )
            == 1
        )


@pytest.mark.parametrize("gamma", [0.999999, 1 - 1e-9, 1 - 1e-12])
def test_a_small_gain_per_step_counts_over_a_long_horizon(gamma):
    model = build_model("A stay A 1 1; A go B 1 0; B back A 1 2.001")
    solution = sim.optimize(model, gamma)
    assert_close(
        planning.run_policy_iteration(model, gamma, np.array([1.0, 0, 1])).values[-1], solution.state_values
    )
    assert solution.policy["A"] == {"go": 1.0}
    assert solution.values["A"] == pytest.approx(2.001 * gamma / (1 - gamma) / (1 + gamma), rel=1e-9)


def test_a_divergent_end_state_affects_a_whole_long_chain():
    state_count = 3000
    rows = [
        (str(index), "bet", str(index + step), 0.5, 0) for index in range(1, state_count) for step in (-1, 1)
    ]
    rows += [(str(index), "wait", str(index), 1, -1) for index in range(state_count)]
    values = sim.optimize(sim.Model.from_rows(rows), 1).values
    assert values == {**{str(index): -math.inf for index in range(state_count)}, str(state_count): 0}


def test_policy_iteration_reports_its_iteration_limit():
    run = planning.run_policy_iteration(sim.load_model("student_mdp"), 1, max_iterations=1)
    assert (run.status, len(run.values)) == ("limit", 1)


@pytest.mark.parametrize(
    ("first", "second", "signs", "ordering"),
    [
        ("good good", "bad good", [1, 0, 0], "better"),
        ("bad bad", "good good", [-1, -1, 0], "worse"),
        ("good bad", "bad good", [1, -1, 0], "incomparable"),
        ("diverge good", "diverge good", [0, 0, 0], "equal"),
        ("oscillate good", "bad good", [math.nan, 0, 0], "incomparable"),
    ],
)
def test_policies_are_partially_ordered(first, second, signs, ordering):
    model = build_model(
        "A good T 1 1; A bad T 1 0; A diverge A 1 -1; A oscillate A 1/2 1; A oscillate A 1/2 -1;"
        "B good T 1 1; B bad T 1 0"
    )
    policies = (
        model.compute_action_probabilities(dict(zip("AB", actions.split(), strict=True)))
        for actions in (first, second)
    )
    actual = planning.compare_policies(model, 1, *policies)
    assert_close(actual.signs, signs)
    assert actual.ordering == ordering
