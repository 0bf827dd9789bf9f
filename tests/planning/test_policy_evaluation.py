"""Exact policy evaluation: cases that other tools get wrong, and ill-conditioned systems."""

import math
from fractions import Fraction

import numpy as np
import pytest

import sim
from sim import planning
from tests.support.planning_oracle import (
    assert_close,
    build_model,
    compute_reference_values,
    generate_random_model,
)

ROUNDED_THIRDS_ROWS = ";".join(f"{state} {next_state} 0.3333 1" for state in "ABC" for next_state in "ABC")
TENTHS_ROWS = ";".join(f"{state} A 0.7 1; {state} B 0.2 1; {state} C 0.1 1" for state in "ABC")


@pytest.mark.parametrize(
    ("rows", "gamma", "values"),
    [
        ("A A 1/2 -1; A B 1/2 -1; B A 1/4 3; B T 3/4 3", 1, [4 / 3, 10 / 3, 0]),
        ("A A 1/2 1; A B 1/2 1; B A 1/2 0; B B 1/2 0", 0.9, [5.5, 4.5]),
        (TENTHS_ROWS, 0.999, [1000] * 3),
        (ROUNDED_THIRDS_ROWS, 0.999, [1000] * 3),
        ("A B 1 2; B A 1 0", 0, [2, 0]),
        ("S G 1/2 1; S L 1/2 0", 0.9, [0.5, 0, 0]),
        ("A B 1 1; B T 1 10", 0.5, [6, 10, 0]),
    ],
    ids=[
        "undiscounted",
        "singular P",
        "float noise",
        "rounded rows",
        "myopic",
        "goal rewarded once",
        "reward on exit",
    ],
)
def test_values_in_error_prone_cases(rows, gamma, values):
    assert_close(sim.solve(build_model(rows), gamma).state_values, values)


def test_probabilities_that_sum_above_one_are_rejected():
    with pytest.raises(sim.InputError, match=r"'B' sum to 1\.4"):
        sim.solve(build_model("A A 1/2 1; A B 1/2 1; B A 3/5 1; B B 4/5 1"), 0.9)


@pytest.mark.parametrize(
    ("rows", "value", "reason"),
    [
        ("A B 1 2; B A 1 0", math.inf, "mean reward is 1 a step"),
        ("A B 1 1; B A 1 -3", -math.inf, "mean reward is −1 a step"),
        ("A B 1 1; B A 1 -1", math.nan, "never settles"),
        ("A B 1 0.1; B C 1 0.2; C A 1 -0.3", math.nan, "never settles"),
        ("A B 1/2 0; A C 1/2 0; B B 1 1; C C 1 -1", math.nan, "∞ − ∞"),
        ("A B 1 5; B B 1 0", 5, "every reward is 0"),
    ],
)
def test_a_nonterminating_value_is_explained(rows, value, reason):
    solution = sim.solve(build_model(rows), 1)
    assert_close(solution.values["A"], value)
    assert reason in solution.reasons["A"]


@pytest.mark.parametrize("gamma", [0, 0.5, 0.999, 1 - 2**-40, 1])
def test_random_models_against_exact_fractions(gamma):
    for seed in range(60):
        model = generate_random_model(seed)
        policy = model.compute_action_probabilities()
        expected = compute_reference_values(model, gamma, policy)
        # Rewards that cancel leave roundoff in proportion to the horizon.
        absolute_tolerance = 1e-10 + (1e-15 / (1 - gamma) if gamma < 1 else 0)
        np.testing.assert_allclose(
            planning.compute_state_values(model, gamma, policy), expected, 1e-10, absolute_tolerance
        )


@pytest.mark.parametrize("termination_probability", [1e-3, 1e-9, 1e-14, 1e-30])
@pytest.mark.parametrize("state_count", [3, 300])
def test_a_tiny_termination_probability_is_not_lost(termination_probability, state_count):
    rows = [
        (f"s{index}", None, f"s{(index + 1) % state_count}", 1 - termination_probability, 1)
        for index in range(state_count)
    ]
    model = sim.Model.from_rows(
        rows + [(f"s{index}", None, "T", termination_probability, 1) for index in range(state_count)]
    )
    assert_close(sim.solve(model, 1).state_values[:state_count], 1 / termination_probability)
    policy = model.compute_action_probabilities()
    assert_close(planning.compute_expected_steps(model, policy)[0], 1 / termination_probability, 1e-8)
    assert_close(planning.compute_long_run_distribution(model, policy)[-1], 1, 1e-8)


def test_a_long_walk_matches_its_closed_form():
    state_count = 3000
    rows = [
        (str(index), None, str(index + step), 0.5, 1) for index in range(1, state_count) for step in (-1, 1)
    ]
    values = sim.solve(sim.Model.from_rows(rows), 1).values
    assert_close(
        [values[str(index)] for index in range(state_count + 1)],
        [index * (state_count - index) for index in range(state_count + 1)],
    )


def test_a_large_random_chain_satisfies_its_equation():
    rng, state_count = np.random.default_rng(0), 2000
    rows = [
        (str(state), None, str(next_state), 0.25, rng.normal())
        for state in range(state_count)
        for next_state in rng.integers(state_count, size=4)
    ]
    solution = sim.solve(sim.Model.from_rows(rows), 0.99)
    assert_close(solution.action_values, solution.state_values, 1e-12)


@pytest.mark.parametrize("solver", [sim.solve, sim.optimize])
@pytest.mark.parametrize("gamma", [-0.1, 1.01, math.nan, "0.9", None])
def test_an_invalid_gamma_is_rejected(solver, gamma):
    with pytest.raises(sim.InputError, match="gamma must be a number from 0 to 1"):
        solver(sim.load_model("student_mdp"), gamma)


@pytest.mark.parametrize("solver", [sim.solve, sim.optimize])
def test_gamma_may_be_any_real_type_but_model_must_be_a_model(solver):
    model = sim.load_model("student_mdp")
    assert solver(model, Fraction(1, 2)).values == solver(model, np.float32(0.5)).values
    with pytest.raises(sim.InputError, match="must be a Model"):
        solver("student_mdp", 0.5)


@pytest.mark.parametrize("solver", [sim.solve, sim.optimize])
def test_names_are_escaped_in_a_notebook(solver):
    solution = solver(build_model("<b> <i> <b> 1 1", title="<u>"), 1)
    assert not any(tag in solution._repr_html_() for tag in ("<b>", "<i>", "<u>"))
    assert solution.to_frame().loc["<b>", "q(<i>)"] == math.inf
