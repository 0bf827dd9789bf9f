"""The lectures' figures: lecture_figures.json has their exact fractions and their printed values."""

from fractions import Fraction

import numpy as np
import pytest

import sim
from sim import planning
from tests.support.lecture_figures import FIGURES
from tests.support.planning_oracle import (
    assert_close,
    build_model,
    compute_reference_values,
    iterate_deterministic_policies,
)

MISPRINTS = {("student_mdp", "q*", ("C3", "Pub")): "9.4"}  # the slide's 8.4 leaves out the reward of +1


def compute_figure(case):
    model, gamma = sim.load_model(case["model"]), float(Fraction(case["gamma"]))
    policy = model.compute_action_probabilities()

    def compute_sweep_values(in_place):
        return planning.run_policy_evaluation(model, gamma, policy, in_place=in_place).values[case["k"]]

    def list_greedy_actions():
        is_greedy = planning.find_greedy_actions(
            model, gamma, planning.compute_state_values(model, gamma, policy)
        )
        states = range(len(model.states))
        return [
            [
                model.actions[model.state_action_actions[state_action]]
                for state_action in model.get_state_actions(state)
                if is_greedy[state_action]
            ]
            for state in states
        ]

    result = {
        "v": lambda: sim.solve(model, gamma).values,
        "q": lambda: sim.solve(model, gamma).q,
        "v*": lambda: sim.optimize(model, gamma).values,
        "q*": lambda: sim.optimize(model, gamma).q,
        "best actions": lambda: sim.optimize(model, gamma).best_actions,
        "greedy actions": list_greedy_actions,
        "v, always a1": lambda: sim.solve(model, gamma, dict.fromkeys(model.states, "a1")).values,
        "v, horizon 4": lambda: planning.compute_horizon_values(model, gamma, policy, 4)[4],
        "variance": lambda: planning.compute_return_variance(model, gamma, policy),
        "stationary": lambda: planning.find_closed_classes(model, policy)[0].stationary_distribution,
        "steps": lambda: planning.compute_expected_steps(model, policy),
        "sweep": lambda: compute_sweep_values(False),
        "sweep in place": lambda: compute_sweep_values(True),
    }[case["figure"]]()
    return flatten_table(result if isinstance(result, dict) else dict(zip(model.states, result, strict=True)))


def flatten_table(table):
    cells = {}
    for state, cell in table.items():
        cells |= (
            {(state, action): value for action, value in cell.items()}
            if isinstance(cell, dict)
            else {state: cell}
        )
    return cells


@pytest.mark.parametrize(
    "case", FIGURES, ids=lambda case: f"{case['model']} {case['figure']} {case['gamma']}"
)
def test_a_figure_matches_its_exact_and_printed_values(case):
    actual = compute_figure(case)
    for key, expected in flatten_table(case["exact"]).items():
        if isinstance(expected, list):
            assert sorted(actual[key]) == sorted(expected)
        else:
            assert_close(actual[key], float(Fraction(expected)), 1e-12)
    for key, printed in flatten_table(case.get("printed", {})).items():
        printed = MISPRINTS.get((case["model"], case["figure"], key), printed)
        rounding_tolerance = 0 if "/" in printed else 0.5 * 10.0 ** -len(printed.partition(".")[2])
        assert abs(actual[key] - Fraction(printed)) <= rounding_tolerance + 1e-12


@pytest.mark.parametrize(
    ("path", "probability", "expected_return"),
    [
        ("C1 C2 C3 Pass Sleep", 6 / 25, -2.25),
        ("C1 FB FB C1 C2 Sleep", 9 / 2000, -3.125),
        ("C1 C2 C3 Pub C2 C3 Pass Sleep", 96 / 3125, -109 / 32),
        ("C1 FB FB C1 C2 C3 Pub C1 FB FB FB C1 C2 C3 Pub C2 Sleep", 729 / 976562500, -13091 / 4096),
    ],
)
def test_the_four_student_episodes(path, probability, expected_return):
    model = sim.load_model("student_mrp")
    states = [model.state_index_by_name[name] for name in path.split()]
    policy = model.compute_action_probabilities()
    assert planning.compute_step_probabilities(model, policy, states).prod() == pytest.approx(
        probability, rel=1e-12
    )
    assert (
        planning.compute_expected_rewards(model, policy)[states] @ 0.5 ** np.arange(len(states))
        == expected_return
    )


@pytest.mark.parametrize(
    ("path", "printed"), [([3, 4, 5, 6], 1.25), ([3, 3, 4, 3], 0), ([3, 2, 1, 0], 0.125)]
)
def test_the_rovers_four_step_returns(path, printed):
    model = sim.load_model("mars_rover_mrp")
    assert (
        planning.compute_expected_rewards(model, model.compute_action_probabilities())[path]
        @ 0.5 ** np.arange(4)
        == printed
    )


def test_the_rovers_backup_exercise():
    model = build_model("s6 s6 1/2 0; s6 s7 1/2 0; s7 s7 1 10")
    run = planning.run_policy_evaluation(
        model, 0.5, model.compute_action_probabilities(), initial=np.array([0, 10.0])
    )
    assert run.get_backup(0).new_value == 2.5


@pytest.mark.parametrize(
    ("name", "start", "steps"), [("random_walk_5", "C", 9), ("random_walk_19", "10", 100)]
)
def test_the_length_of_a_random_walk(name, start, steps):
    model = sim.load_model(name)
    assert_close(
        planning.compute_expected_steps(model, model.compute_action_probabilities())[
            model.state_index_by_name[start]
        ],
        steps,
    )


@pytest.mark.parametrize(
    ("loop_probability", "value", "variance"), [(0.5, 2, 2), (0.75, 4, 12), (0.9, 10, 90)]
)
def test_the_two_state_chain(loop_probability, value, variance):
    model = planning.replace_probability(sim.load_model("singh_sutton_two_state"), 0, loop_probability)
    assert_close(sim.solve(model, 1).values["s"], value)
    assert_close(
        planning.compute_return_variance(model, 1, model.compute_action_probabilities()), [variance, 0]
    )


def test_thirteen_of_the_sixteen_student_policies_may_not_terminate():
    model = sim.load_model("student_mdp")
    policies, optimum = list(iterate_deterministic_policies(model)), planning.compute_optimum(model, 1)
    nonterminating_count = 0
    for policy in policies:
        values = planning.compute_state_values(model, 1, policy)
        assert_close(values, compute_reference_values(model, 1, policy))
        reasons = planning.explain_nontermination(model, 1, policy)
        assert list(reasons) == [model.states[state] for state in np.flatnonzero(~np.isfinite(values))]
        assert planning.compare_policies(model, 1, optimum.action_probabilities, policy).ordering in (
            "better",
            "equal",
        )
        assert_close(planning.run_policy_iteration(model, 1, policy).values[-1], optimum.values)
        nonterminating_count += bool(reasons)
    assert (len(policies), nonterminating_count) == (16, 13)
