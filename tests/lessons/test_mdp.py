"""The decisions lesson: backups under a policy, the induced MRP, and sampled episodes."""

import itertools
import json
import math
import re

import numpy as np
import pytest

import sim
from sim.rendering.figures.graph import create_sweep_keyframes
from sim.rendering.graph.base import GraphData
from sim.rendering.markup import find_annotations
from tests.support.backup_pages import (
    download_csv_rows,
    evaluate_numeric_equation,
    get_matrices,
    pack_transitions,
)
from tests.support.dom import parse_number
from tests.support.frame_page import FramePage
from tests.support.lecture_figures import approximate_figure, list_figure_cases

STUDENT_ACTIONS = {
    "C1": ("Study", "Facebook"),
    "C2": ("Study", "Sleep"),
    "C3": ("Study", "Pub"),
    "FB": ("Facebook", "Quit"),
}


def list_policy_sliders(page):
    sliders = page.find_by_role("slider", re.compile("^Policy "))
    return [slider.name.removeprefix("Policy ") for slider in sliders]


@pytest.mark.parametrize(("query", "figure"), list_figure_cases("v"))
def test_the_graph_shows_the_exact_values(query, figure):
    assert FramePage("mdp", query).get_state_values("values") == approximate_figure(figure)


def test_each_action_shows_its_value():
    graph = FramePage("mdp").get_card("values")
    labels = [graph.select_one(f"g[data-link=c{index}][role=button]").children[-1] for index in range(8)]
    actual = [parse_number(label.text.removeprefix("q = ")) for label in labels]
    assert actual == pytest.approx(np.array([9, -43, 70, 0, 130, 62, -43, -17]) / 13, abs=0.00501)


@pytest.mark.parametrize(
    ("backup", "expected"),
    [
        ("v_from_q", "7.4 ≈ 0.5·10 + 0.5·4.8"),
        ("q_from_v", "4.8 ≈ 1 + 0.2·(−1.3) + 0.4·2.7 + 0.4·7.4"),
        ("v_from_v", "7.4 ≈ 0.5·(10 + 0) + 0.5·(1 + 0.2·(−1.3) + 0.4·2.7 + 0.4·7.4)"),
        (
            "q_from_q",
            "4.8 ≈ 1 + 0.2·(0.5·0.7 + 0.5·(−3.3)) + 0.4·(0.5·5.4 + 0.5·0) + 0.4·(0.5·10 + 0.5·4.8)",
        ),
    ],
)
def test_the_four_backups_of_c3(backup, expected):
    assert FramePage("mdp", backup=backup, places=1).equations[2] == expected


@pytest.mark.parametrize(("lesson", "solve"), [("mdp", sim.solve), ("optimality", sim.optimize)])
@pytest.mark.parametrize("model_name", ["student_mdp", "recycling_robot", "mars_rover_mdp"])
@pytest.mark.parametrize("backup", ["v_from_q", "q_from_v", "v_from_v", "q_from_q"])
def test_every_backup_evaluates_to_the_exact_solution(lesson, solve, model_name, backup):
    model = sim.load_model(model_name)
    solution = solve(model, gamma=0.7)
    query = {"model": model_name, "gamma": 0.7, "backup": backup, "places": 4}
    for state, action in {row[:2] for row in model.rows}:
        left_side, right_side = evaluate_numeric_equation(
            FramePage(lesson, query, state=state, action=action)
        )
        expected = solution.values[state] if backup.startswith("v") else solution.q[state][action]
        assert left_side == pytest.approx(expected, abs=5.01e-5)
        assert right_side == pytest.approx(left_side, abs=2e-3)


def test_a_backup_with_too_many_terms_is_written_with_action_values():
    rows = [
        ("S", action, next_state, 0.25, reward)
        for reward, action in enumerate("abcd")
        for next_state in "SXYZ"
    ]
    page = FramePage("mdp", model=pack_transitions(*rows), state="S")
    assert page.equations[2] == "2 = 0.25·0.50 + 0.25·1.50 + 0.25·2.50 + 0.25·3.50"


def test_a_slider_changes_the_policy_and_the_values():
    page = FramePage("mdp").set_control("Policy π(Study | C3)", 1)
    assert json.loads(page.query["policy"]) == {"C3": "Study"}
    assert page.get_state_values("values") == {"C1": 0, "C2": 4, "C3": 10, "FB": -1, "Sleep": 0}


def test_a_small_model_has_a_slider_for_each_state():
    expected = ["π(Study | C1)", "π(Study | C2)", "π(Study | C3)", "π(Facebook | FB)"]
    assert list_policy_sliders(FramePage("mdp")) == expected


def test_a_large_model_has_sliders_only_for_the_selected_state():
    expected = [f"π({action} | r2c2)" for action in ("up", "down", "left", "right")]
    assert list_policy_sliders(FramePage("mdp", model="gridworld_4x4", state="r2c2")) == expected


def test_thirteen_deterministic_policies_diverge_and_show_the_reason():
    divergent_count = 0
    for actions in itertools.product(*STUDENT_ACTIONS.values()):
        page = FramePage("mdp", policy=json.dumps(dict(zip(STUDENT_ACTIONS, actions, strict=True))))
        is_divergent = -math.inf in page.get_state_values("values").values()
        assert is_divergent == ("so the total is −∞" in page.text)
        divergent_count += is_divergent
    assert divergent_count == 13


def test_the_induced_mrp_averages_over_the_policy():
    page = FramePage("mdp", view="matrix", policy='{"C3":{"Study":0.25,"Pub":0.75}}', gamma=0.9)
    values, rewards, probabilities, _ = get_matrices(page, "Every equation at once")
    transition_matrix = probabilities.reshape(5, 5)
    assert rewards.tolist() == [-1.5, -1, 3.25, -0.5, 0]
    assert transition_matrix[2].tolist() == [0.15, 0.3, 0.3, 0, 0.25]
    assert np.linalg.solve(np.eye(5) - 0.9 * transition_matrix, rewards) == pytest.approx(values, abs=0.00501)
    graph_text = page.get_card("values").text
    assert "R = +3.25" in graph_text
    assert "0.15" in graph_text
    assert "0.25·10 + 0.75·1 = 3.25" in page.equations[1]


@pytest.mark.parametrize(
    ("lesson", "view"),
    [
        *itertools.product(["mdp"], ["values", "matrix", "episodes"]),
        *itertools.product(["optimality"], ["values", "curves", "policy_iteration", "compare"]),
    ],
)
def test_the_sweeps_that_explore_plays_converge_to_the_displayed_values(lesson, view):
    page = FramePage(lesson, view=view, policy='{"C3":"Pub"}', gamma=0.9, step=0)
    graphs = find_annotations(page.frame.markup, GraphData)
    assert graphs
    for data in graphs:
        overlay = data.overlay
        *_, last_sweep, _ = create_sweep_keyframes(
            data.graph.model, overlay.bellman_operator, overlay, "", []
        )
        assert last_sweep.overlay.values == pytest.approx(overlay.values, abs=0.01)


def test_the_episodes_equal_those_of_sim_sample():
    policy = {"C3": "Pub"}
    episodes = sim.sample(sim.load_model("student_mdp"), 5, seed=7, policy=policy)
    time_steps = [time_step for episode in episodes for time_step in episode]
    page = FramePage("mdp", episodes=5, seed=7, policy=json.dumps(policy))
    assert [tuple(row[2:]) for row in download_csv_rows(page)[1:]] == list(map(tuple, time_steps))
    assert page.frame.last_step == len(time_steps)
    mean_return = sum(time_step.reward for time_step in time_steps) / 5
    assert f"Mean of 5 returns {mean_return:.2f}" in page.text.replace("−", "-")


def test_truncated_episodes_give_no_mean():
    assert "cut off, so no mean" in FramePage("mdp", episodes=10, policy='{"FB":"Facebook"}').text


def test_an_episode_too_long_for_a_page_is_truncated():
    model = pack_transitions(("S", "wait", "S", 1 - 1e-8, 0), ("S", "wait", "T", 1e-8, 1))
    page = FramePage("mdp", model=model, episodes=3)
    assert page.diagnostic_codes == ["step_limit_applied"]
    assert (page.query["cut"], page.frame.last_step) == ("1000", 3000)
    assert page.reload().messages == []


@pytest.mark.parametrize("view", ["values", "matrix", "episodes"])
def test_names_are_escaped(view):
    name = '<img src="x">'
    page = FramePage(
        "mdp", view=view, model=pack_transitions((name, name, "T", 1, 1), (name, "b", "T", 1, 3))
    )
    assert "<img" not in page.markup
    assert page.get_state_values("values")[name] == 2


def test_policy_with_an_overlong_integer_is_reported():
    page = FramePage("mdp", policy="9" * 5000)
    assert [diagnostic.code for diagnostic in page.diagnostics] == ["invalid_policy"]
