"""The certainty equivalence lesson, against the lecture's figures and an independently estimated model."""

from collections import Counter
from functools import partial

import numpy as np
import pytest

import sim
from tests.support.frame_page import FramePage
from tests.support.lesson_values import approx_displayed, read_csv_export

open_page = partial(FramePage, "certainty_equivalence")
open_preset = partial(FramePage.from_preset, "certainty_equivalence")


def read_count_table(page):
    """{row label: its cells}"""
    return {label: cells for label, *cells in page.get_card("Counts").table_rows[1:]}


def solve_empirical_model(time_steps, states, gamma):
    """{state: its exact value in the maximum-likelihood model of `time_steps`}"""
    visit_counts = Counter(time_step.state for time_step in time_steps)
    probabilities, mean_rewards = np.zeros((len(states), len(states))), np.zeros(len(states))
    for state, _, reward, next_state in time_steps:
        probabilities[states.index(state), states.index(next_state)] += 1 / visit_counts[state]
        mean_rewards[states.index(state)] += reward / visit_counts[state]
    values = np.linalg.solve(np.eye(len(states)) - gamma * probabilities, mean_rewards)
    return dict(zip(states, values, strict=True))


@pytest.mark.parametrize("model_name", ["student_mrp", "student_mdp", "recycling_robot"])
def test_values_solve_the_empirical_model_at_every_step(model_name):
    model = sim.load_model(model_name)
    time_steps = [time_step for episode in sim.sample(model, 3, seed=4) for time_step in episode]
    for step in range(min(len(time_steps), 30) + 1):
        page = open_page(model=model_name, episodes=3, seed=4, gamma=0.8, step=step)
        expected = solve_empirical_model(time_steps[:step], model.states, 0.8)
        assert page.get_state_values("estimate") == approx_displayed(expected)


@pytest.mark.parametrize("gamma", [0, 0.5, 0.9, 1])
def test_rover_values_match_the_closed_form(gamma):
    page = open_preset("Mars rover", gamma=gamma)
    values = page.get_state_values("estimate")
    expected = {"s1": 1, "s2": gamma / (2 - gamma), "s3": gamma**2 / (2 - gamma)}
    assert {state: values[state] for state in expected} == approx_displayed(expected)
    assert "misprint" in page.text
    assert not page.find_cards("truth")


def test_rover_table_compares_three_methods():
    page = open_preset("Mars rover", gamma=0.5)
    assert page.get_card("The same tuples, three methods").table_rows[:4] == [
        ["s", "Cert. equiv.", "First-visit MC", "TD(0)"],
        ["s1", "1.00", "1.00", "1.00"],
        ["s2", "0.33", "0.25", "0.00"],
        ["s3", "0.17", "0.13", "0.00"],
    ]
    assert read_count_table(page)["s2, a1"] == ["2", "s2 1 s1 1", "s2 0.5 s1 0.5", "0.00", "100%"]


def test_ab_values_and_equations_match_the_lecture():
    page = open_preset("AB")
    assert page.get_state_values("estimate") == {"A": 0.75, "B": 0.75, "END": 0}
    assert "V(A) = 0 + 1·0.75 = 0.75" in page.equations
    assert "r̂(B) = Σ r / N(B) = 6 / 8 = 0.75" in page.update(state="B").equations


def test_actions_are_weighted_by_frequency_and_untried_actions_are_unknown():
    page = open_preset("Actions")
    counts = read_count_table(page)
    assert counts["C1, Facebook"] == ["0", "–", "unknown", "unknown", "0%"]
    assert [counts[label][-1] for label in ("C3, Study", "C3, Pub")] == ["33%", "67%"]
    assert "V(C3) = 1/3 [ 10 + 1·0.00 ] + 2/3 [ 1 + 1 (1/2·4.00 + 1/2·8.00) ] = 8.00" in page.equations
    assert "not by π" in page.text
    assert page.get_state_values("truth")["C3"] == 7.38


def test_graph_shows_only_observed_transitions():
    time_steps = [
        time_step for episode in sim.sample(sim.load_model("student_mrp"), 3) for time_step in episode
    ]
    for step in (0, 1, 5, len(time_steps)):
        edges = open_page(step=step).get_card("estimate").select("g.edge[data-link]")
        assert len(edges) == len(set(time_steps[:step]))


def test_predecessors_bootstrap_from_the_initial_value_of_a_state_without_data():
    episode_text = "a, 1, b, 1, end\na, 1, a, 1, b, 1, end\na, 1, c ..."
    page = open_page(data="typed", typed=episode_text, gamma=1, initial="c = 6")
    assert page.get_state_values("estimate") == {"a": 2 + 6 / 3, "b": 1, "c": 6, "end": 0}
    assert read_count_table(page)["c"] == ["0", "–", "unknown", "unknown"]
    assert "Reached but never left: 'c'" in page.text


def test_truncation_is_not_termination():
    page = open_page(data="typed", typed="A, 1, A, 1, A, 1, A ...", gamma=0.5)
    assert page.get_state_values("estimate") == {"A": 2}
    undiscounted_page = page.update(gamma=1)
    assert undiscounted_page.get_state_values("estimate") == {"A": np.inf}
    assert "a loop with no way out" in undiscounted_page.text


def test_csv_export_is_the_empirical_model():
    rows = [list(row.values()) for row in read_csv_export(open_preset("AB"))]
    assert [[*row[:3], *map(float, row[3:])] for row in rows] == [
        ["A", "", "B", 1, 1, 1, 0, 1, 0.75],
        ["B", "", "END", 8, 8, 1, 0.75, 1, 0.75],
    ]


def test_no_episodes_and_an_unknown_state_leave_the_initial_values():
    page = open_page(episodes=0, state="unknown", initial=3)
    assert page.get_state_values("estimate")["C1"] == 3
    assert "6 of 6 states never left" in page.text
