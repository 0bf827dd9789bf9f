"""The Bellman equation lesson, and the views that it shares with the decisions and optimality lessons."""

import math

import numpy as np
import pytest

from sim.common.cache import clear_cache
from sim.lessons.shared.planning import matrix_system
from sim.rendering.explore import TreeDiagramData
from sim.rendering.markup import find_annotations
from tests.support.backup_pages import (
    download_csv_rows,
    evaluate_numeric_equation,
    get_matrices,
    pack_transitions,
)
from tests.support.frame_page import FramePage
from tests.support.lecture_figures import approximate_figure, list_figure_cases

STUDENT_STATES = ["C1", "C2", "C3", "Pass", "Pub", "FB", "Sleep"]
STUDENT_REWARDS = [-2, -2, -2, 10, 1, -1, 0]
PLANNING_LESSONS = ["bellman", "mdp", "optimality"]


@pytest.mark.parametrize(("query", "figure"), list_figure_cases("v"))
def test_the_graph_shows_the_exact_values(query, figure):
    assert FramePage("bellman", query).get_state_values("values") == approximate_figure(figure)


def test_the_backup_of_c3_matches_the_slide():
    assert FramePage.from_preset("bellman", "C3’s backup").equations[1:] == [
        "v(C3) = −2 + 0.6·v(Pass) + 0.4·v(Pub)",
        "4.3 ≈ −2 + 0.6·10 + 0.4·0.8",
    ]


def test_an_equation_without_rounding_uses_an_equals_sign():
    assert FramePage("bellman", state="Pass", gamma=0.9).equations[2] == "10 = 10 + 0.9·0"


@pytest.mark.parametrize("view", ["values", "curves", "matrix", "iteration"])
@pytest.mark.parametrize("state", STUDENT_STATES[:-1])
def test_the_numeric_equation_evaluates_to_the_state_value(view, state):
    page = FramePage("bellman", view=view, state=state, gamma=0.9, places=4, step=3)
    left_side, right_side = evaluate_numeric_equation(page)
    assert left_side == page.get_state_values("values")[state]
    assert right_side == pytest.approx(left_side, abs=1e-3)


def test_the_backup_diagram_gives_explore_its_exact_numbers():
    [diagram] = find_annotations(FramePage("bellman").frame.markup, TreeDiagramData)
    values = {node.name: node.value for node in diagram.nodes}
    assert values == pytest.approx({"C3": 350 / 81, "Pass": 10, "Pub": 65 / 81})
    assert [(edge.probability, edge.reward) for edge in diagram.edges] == [(0.6, -2), (0.4, -2)]


@pytest.mark.parametrize("gamma", [0, 0.9, 1])
def test_both_matrix_forms_hold_for_the_displayed_numbers(gamma):
    page = FramePage("bellman", view="matrix", form="both", gamma=gamma)
    values, rewards, probabilities, next_values = get_matrices(page, "Every equation at once")
    transition_matrix = probabilities.reshape(7, 7)
    assert rewards.tolist() == STUDENT_REWARDS
    assert rewards + gamma * transition_matrix @ next_values == pytest.approx(values, abs=0.011)
    inverse = np.linalg.inv(np.eye(7) - gamma * transition_matrix)
    assert get_matrices(page, "Its solution")[1] == pytest.approx(inverse.ravel(), abs=0.00501)
    assert "n³ = 343" in page.text


def test_the_equation_form_computes_no_inverse(monkeypatch):
    clear_cache()
    monkeypatch.setattr(
        matrix_system, "compute_inverse_columns", lambda *arguments: pytest.fail("Computed the inverse.")
    )
    assert FramePage("bellman", view="matrix").find_cards("Every equation at once")


def test_a_nonterminating_chain_has_no_inverse_and_shows_the_reason():
    page = FramePage("bellman", view="matrix", form="solution", model="mars_rover_mrp", gamma=1)
    assert set(page.get_state_values("values").values()) == {math.inf}
    assert "singular" in page.text
    assert "mean reward is 1.57 a step" in page.text  # (1 + 10) / 7


def test_an_oscillating_sum_is_undefined():
    model = pack_transitions(("A", None, "B", 1, 1), ("B", None, "A", 1, -1))
    page = FramePage("bellman", model=model, gamma=1)
    assert list(map(math.isnan, page.get_state_values("values").values())) == [True, True]
    assert "never settles" in page.text


def test_a_model_without_terminal_states_defaults_to_a_discount():
    assert FramePage("bellman", model="mars_rover_mrp").query["gamma"] == "0.9"


def test_choosing_a_model_resets_gamma_to_its_default():
    page = FramePage("bellman", gamma=0.5, state="C1").set_control("Model", "mars_rover_mrp")
    assert page.messages == []
    assert page.query["gamma"] == "0.9"
    assert page.set_control("Model", "student_mrp").query["gamma"] == "1"


def test_the_curves_run_from_the_rewards_to_the_undiscounted_values():
    header, first_row, *_, last_row = download_csv_rows(FramePage("bellman", view="curves"))
    assert header[1:] == STUDENT_STATES
    assert first_row == [0, *STUDENT_REWARDS]
    assert last_row == pytest.approx([1, -1016 / 81, 118 / 81, 350 / 81, 10, 65 / 81, -1826 / 81, 0])


@pytest.mark.parametrize(("query", "figure"), list_figure_cases("sweep", "sweep in place"))
def test_the_gridworld_sweeps_match_the_figures_in_either_step_unit(query, figure):
    order = "in_place" if figure["figure"] == "sweep in place" else "synchronous"
    for step_unit, step in (("sweep", figure["k"]), ("backup", 14 * figure["k"])):
        page = FramePage("bellman", query, view="iteration", order=order, by=step_unit, step=step)
        assert page.get_state_values("values") == approximate_figure(figure)


@pytest.mark.parametrize(
    ("order", "expected"), [("synchronous", "−1 = −1 + 0"), ("in_place", "−2 = −1 + (−1)")]
)
def test_a_backup_shows_the_values_that_it_read(order, expected):
    model = pack_transitions(("A", None, "T", 1, -1), ("B", None, "A", 1, -1), ("C", None, "B", 1, -1))
    page = FramePage("bellman", model=model, view="iteration", by="backup", order=order, step=2)
    assert page.equations[2] == expected
    assert "Bootstrapping" in page.text


def test_iteration_converges_to_the_exact_values():
    page = FramePage("bellman", view="iteration", places=4)
    assert page.get_state_values("values")["FB"] == pytest.approx(-1826 / 81, abs=0.00105)
    assert "within 0.001 of the exact solution" in page.text
    assert download_csv_rows(page)[1][1] == pytest.approx(1826 / 81)


@pytest.mark.parametrize("lesson", PLANNING_LESSONS)
@pytest.mark.parametrize(
    ("query", "unknown_name"),
    [({"state": "Nowhere"}, "Nowhere"), ({"state": "C1", "action": "Fly"}, "Fly")],
)
def test_an_unknown_state_or_action_is_reported_and_removed(lesson, query, unknown_name):
    page = FramePage(lesson, query)
    assert unknown_name in page.diagnostics[0]
    assert unknown_name not in page.query.values()
    assert "action" not in page.query
    assert "C3" in page.get_state_values("values")
