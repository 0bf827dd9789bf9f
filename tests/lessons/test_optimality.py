"""The optimality lesson: optimal values and their ties, both iterations, and the comparison of policies."""

import json
import math

import pytest

import sim
from sim.cli import main
from sim.formats import model_to_json
from sim.lessons.shared.planning.backup import BEST_COLOR
from tests.support.backup_pages import download_csv_rows, get_marked_best_actions, pack_transitions
from tests.support.frame_page import FramePage
from tests.support.frames import pack_model
from tests.support.lecture_figures import approximate_figure, list_figure_cases
from tests.support.planning_oracle import generate_random_model

OPTIMAL_VALUES = {"C1": 6, "C2": 8, "C3": 10, "FB": 6, "Sleep": 0}


def get_listed_best_actions(page):
    """The backup's state, and the best actions that the note beside the equations lists."""
    element = page.get_by_data("best-in")
    state, actions = element["data-best-in"], set(element.text.removesuffix(" (a tie)").split(", "))
    assert f" in {state}: {element.text}." in page.text
    assert len(page.select(".argmax")) == 2 * len(actions)  # in the symbolic and the numeric equation
    return state, actions


@pytest.mark.parametrize("view", ["values", "policy_iteration", "value_iteration"])
@pytest.mark.parametrize(("query", "figure"), list_figure_cases("v*"))
def test_each_algorithm_gives_the_optimal_values(query, figure, view):
    page = FramePage("optimality", query, view=view, places=4 if view == "value_iteration" else 2)
    assert page.get_state_values("values") == approximate_figure(figure)


@pytest.mark.parametrize(("query", "figure"), list_figure_cases("best actions"))
def test_every_tied_action_is_marked(query, figure):
    page = FramePage("optimality", query)
    expected = {state: set(actions) for state, actions in figure["exact"].items() if actions}
    assert get_marked_best_actions(page) == expected
    for action in page.get_card("values").select(".action"):
        assert ("data-best" in action.attributes) == (f"color-{BEST_COLOR}" in action["class"].split())


@pytest.mark.parametrize(
    ("backup", "expected"),
    [
        ("v_from_q", "10 = max{ 10, 9.4 }"),
        ("q_from_v", "9.4 = 1 + 0.2·6 + 0.4·8 + 0.4·10"),
        ("v_from_v", "10 = max{ 10 + 0, 1 + 0.2·6 + 0.4·8 + 0.4·10 }"),
        ("q_from_q", "9.4 = 1 + 0.2·max{ 6, 5 } + 0.4·max{ 8, 0 } + 0.4·max{ 10, 9.4 }"),
    ],
)
def test_the_four_backups_of_c3(backup, expected):
    page = FramePage("optimality", backup=backup, places=1)
    assert page.equations[2] == expected
    assert len(page.find_by_data("operator", "max")) == expected.count("max")


def test_the_erratum_appears_only_for_the_figure_on_the_slide():
    assert "as 8.4, leaving out the reward of +1: it is 9.4" in FramePage("optimality").text
    assert "as 8.4" not in FramePage("optimality", gamma=0.9).text


def test_a_tie_with_a_nonterminating_action_is_explained():
    model = pack_transitions(("S", "wait", "S", 1, 0), ("S", "bet", "W", 0.4, 1), ("S", "bet", "L", 0.6, 0))
    page = FramePage("optimality", model=model, gamma=1)
    assert page.get_state_values("values")["S"] == 0.4
    assert get_marked_best_actions(page) == {"S": {"wait", "bet"}}
    assert "An optimal policy takes bet here" in page.text


def test_an_infinite_optimum_is_explained():
    page = FramePage("optimality", model="mars_rover_mdp", gamma=1)
    assert set(page.get_state_values("values").values()) == {math.inf}
    assert "Some policy gains without limit" in page.text


def test_value_iteration_propagates_the_reward_one_state_per_sweep():
    pages = [FramePage("optimality", view="value_iteration", step=step) for step in range(5)]
    sweeps = [page.get_state_values("values") for page in pages]
    assert [values["C1"] for values in sweeps] == [0, -1, -1, 6, 6]
    assert [values["FB"] for values in sweeps] == [0, 0, -1, -1, 6]


@pytest.mark.parametrize("state", ["r1c0", "r2c0", "r3c0", "r4c0"])
def test_in_place_value_iteration_ends_with_both_tied_actions(state):
    page = FramePage(
        "optimality", model="gridworld_5x5", view="value_iteration", order="in_place", state=state
    )
    assert get_marked_best_actions(page)[state] == get_listed_best_actions(page)[1] == {"up", "right"}


@pytest.mark.parametrize(("step", "expected"), [(1, {"Sleep"}), (2, {"Study"})])
def test_the_graph_marks_the_action_that_maximized_the_displayed_backup(step, expected):
    page = FramePage("optimality", view="value_iteration", step=step, state="C2")
    assert get_marked_best_actions(page)["C2"] == get_listed_best_actions(page)[1] == expected


def test_no_action_is_best_before_the_first_sweep():
    page = FramePage("optimality", view="value_iteration", step=0)
    assert page.select(f"[data-best], [data-best-in], .argmax, .color-{BEST_COLOR}") == []


@pytest.mark.parametrize("order", ["synchronous", "in_place"])
@pytest.mark.parametrize("step_unit", ["sweep", "backup"])
@pytest.mark.parametrize("model_name", ["student_mdp", "gridworld_4x4", "gridworld_5x5", "recycling_robot"])
def test_the_graph_and_the_backup_agree_at_every_step(model_name, step_unit, order):
    query = {"model": model_name, "view": "value_iteration", "by": step_unit, "order": order}
    last_step, steps_by_backup = FramePage("optimality", query).frame.last_step, step_unit == "backup"
    states = list(sim.load_model(model_name).state_actions_by_name)
    for step in {*range(1, min(last_step, 8)), last_step // 2, last_step - 1, last_step - steps_by_backup}:
        for selected_state in states[:1] if steps_by_backup else states[step % 3 :: 3]:
            page = FramePage("optimality", query, step=step, state=selected_state)
            state, actions = get_listed_best_actions(page)
            if steps_by_backup and "grid" in model_name:  # at its own step a cell shows Δ instead of arrows
                page = FramePage("optimality", query, step=step + 1)
            assert get_marked_best_actions(page)[state] == actions


@pytest.mark.parametrize("gamma", [0.9, 1])
@pytest.mark.parametrize("source", ["student_mdp", "gridworld_4x4", "gridworld_5x5", *range(8)])
def test_the_views_csv_api_and_command_line_give_the_same_ties(source, gamma, tmp_path, capsys):
    model = sim.load_model(source) if isinstance(source, str) else generate_random_model(source)
    expected = {state: set(actions) for state, actions in sim.optimize(model, gamma).best_actions.items()}
    model_path = tmp_path / "model.json"
    model_path.write_text(model_to_json(model), encoding="utf-8")
    assert main(["solve", str(model_path), "--gamma", str(gamma), "--optimal", "--json"]) == 0
    printed = json.loads(capsys.readouterr().out)["best_actions"]
    assert {state: set(actions) for state, actions in printed.items()} == expected

    query = {"model": pack_model(model), "gamma": gamma}
    rows = download_csv_rows(FramePage("optimality", query))
    exported = {(state, action) for state, _, action, _, is_best in rows if is_best == 1}
    assert exported == {(state, action) for state in expected for action in expected[state]}
    for view in ("values", "curves", "policy_iteration"):
        assert get_marked_best_actions(FramePage("optimality", query, view=view)) == expected
    for order in ("synchronous", "in_place"):
        page = FramePage("optimality", query, view="value_iteration", order=order)
        is_exact = get_marked_best_actions(page) == expected
        assert is_exact != ("only the Values tab" in page.text)
        assert is_exact or "every value is within" not in page.text


def test_estimates_too_coarse_to_rank_the_actions_are_reported():
    page = FramePage("optimality", model="gridworld_4x4", view="value_iteration", gamma=0.01)
    assert get_marked_best_actions(page)["r0c3"] > {"left", "down"}
    assert "only the Values tab has the exact best actions" in page.text


def test_a_backup_with_omitted_actions_keeps_a_best_action_of_undefined_value():
    losing_actions = [("S", f"lose{index}", "L", 1, 0) for index in range(7)]
    loops = [("L", "stay", "L", 1, -1), ("U", "stay", "U", 0.5, 1), ("U", "stay", "U", 0.5, -1)]
    model = pack_transitions(*losing_actions, ("S", "swing", "U", 1, 0), *loops)
    assert get_listed_best_actions(FramePage("optimality", model=model, gamma=1, state="S")) == (
        "S",
        {"swing"},
    )


def test_policy_iteration_evaluates_then_improves():
    evaluated, improved, reevaluated = (
        FramePage("optimality", view="policy_iteration", step=step) for step in range(3)
    )
    assert evaluated.get_state_values("values")["C3"] == improved.get_state_values("values")["C3"] == 7.38
    expected = {"C1": {"Study"}, "C2": {"Study"}, "C3": {"Study"}, "FB": {"Quit"}}
    assert get_marked_best_actions(improved) == expected
    assert reevaluated.get_state_values("values") == OPTIMAL_VALUES
    assert reevaluated.frame.last_step == 3
    assert improved.click("C3, Pub").equations[2] == "4.77 ≈ 1 + 0.2·(−1.31) + 0.4·2.69 + 0.4·7.38"


def test_policy_iteration_converges_from_a_nonterminating_policy():
    page = FramePage(
        "optimality", view="policy_iteration", policy='{"FB":"Facebook","C1":"Facebook"}', step=0
    )
    assert page.get_state_values("values")["FB"] == -math.inf
    assert "so the total is −∞" in page.text
    assert page.seek("end").get_state_values("values") == OPTIMAL_VALUES


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ({}, "π is worse than π′"),
        ({"policy": '{"C3":"Study"}', "rival": ""}, "π is better than π′"),
        ({"rival.all": "uniform"}, "π and π′ are equally good"),
        ({"pi.all": "optimal"}, "π and π′ are equally good"),
    ],
)
def test_the_comparison_states_the_ordering(query, expected):
    assert expected in FramePage("optimality", query, view="compare").text


def test_incomparable_policies_are_each_better_in_some_state():
    page = FramePage.from_preset("optimality", "Incomparable")
    assert "π and π′ are incomparable" in page.text
    signs = {state: sign for state, _, sign, _ in page.get_card("State by state").table_rows[1:]}
    assert signs == {"C1": "<", "C2": ">", "C3": ">", "FB": "<", "Sleep": "="}


def test_a_slider_of_the_second_policy_does_not_change_the_first():
    page = FramePage("optimality", view="compare").set_control("Policy π′(Study | C2)", 0)
    assert page.get_state_values("second") == {"C1": -2, "C2": 0, "C3": 10, "FB": -2, "Sleep": 0}
    assert page.get_state_values("first")["C3"] == 7.38


def test_the_comparison_counts_the_states_of_each_sign():
    text = FramePage.from_preset("optimality", "Incomparable").text
    assert "π is better in 2 states. π is worse in 2 states." in text
