"""What the lessons say about episodes that are cut off, and about methods that get no data."""

import math
from collections import Counter

import pytest

import sim
from sim.cli import main
from tests.support.experiment_page import run_experiment
from tests.support.frame_page import FramePage
from tests.support.frames import pack_model
from tests.support.lesson_values import read_csv_export

SAMPLING_LESSONS = [
    *("markov_chain", "returns", "mdp", "monte_carlo", "temporal_difference", "mc_vs_td"),
    *("certainty_equivalence", "bias_variance"),
]
ROVER = {"model": "mars_rover_mrp"}
NEVER_QUITS = {"model": "student_mdp", "policy": '{"C1":"Facebook","FB":"Facebook"}'}
SOMETIMES_QUITS = {"model": "student_mdp", "policy": '{"FB":"Facebook"}'}


def read_csv_rows(page, method):
    return [row for row in read_csv_export(page) if row["method"] == method]


def read_biases(page, method, state):
    return [float(row["bias"] or "nan") for row in read_csv_rows(page, method) if row["state"] == state]


@pytest.mark.parametrize("path", SAMPLING_LESSONS)
@pytest.mark.parametrize(
    ("link", "label", "explanation"),
    [
        ({"model": "student_mdp"}, "never", "Cut off after (0: never)"),
        (ROVER, "50 steps", "has no terminal state, so no episode ends: each is cut off after 50 steps"),
        (ROVER | {"cut": 7}, "50 steps", "each is cut off after 7 steps"),
        (NEVER_QUITS, "50 steps", "This policy reaches no terminal state from the start"),
        (
            SOMETIMES_QUITS,
            "if it cannot end",
            "Episodes that reach 'FB' never end. They are cut off 50 steps",
        ),
    ],
)
def test_options_says_when_episodes_are_cut_off(path, link, label, explanation):
    text = FramePage(path, data="", episodes=3, gamma=0.9, **link).text
    assert f"Cut off after (0: {label})" in text
    assert explanation in text


def test_the_label_follows_the_start():
    assert (
        "(0: never)"
        in FramePage("returns", start="C3", model="student_mdp", policy='{"C3":"Study","FB":"Facebook"}').text
    )
    assert "(0: 50 steps)" in FramePage("returns", start="FB", **SOMETIMES_QUITS).text


def test_the_lengths_are_those_that_options_gives():
    rows = read_csv_rows(FramePage("mc_vs_td", **ROVER), "TD(0)")
    assert set(Counter(row["episode"] for row in rows).values()) == {50}
    rows = read_csv_rows(FramePage("mc_vs_td", episodes=30, **SOMETIMES_QUITS), "TD(0)")
    visit_counts = Counter(row["episode"] for row in rows if row["state"] == "FB")
    assert {visit_counts[row["episode"]] for row in rows} == {0, 50}


@pytest.mark.parametrize("path", ["monte_carlo", "mc_vs_td"])
def test_monte_carlo_says_why_an_episode_has_no_return(path):
    assert "it can never end, so there is no return" in FramePage(path, **ROVER).text
    assert "cut off, so there is no return" in FramePage(path, cut=1).text


def test_sums_of_episodes_that_never_end_are_not_called_returns():
    page = FramePage("returns", view="value", episodes=20, **ROVER)
    assert "no episode ends" in page.get_card("20 discounted sums").text


@pytest.mark.parametrize("unvisited", ["count", "omit"])
@pytest.mark.parametrize(
    ("link", "reason"),
    [
        (ROVER, "No returns: no episode from this state can end"),
        (NEVER_QUITS, "No returns: no episode from this state can end"),
        (SOMETIMES_QUITS | {"state": "FB"}, "No returns: no episode from this state can end"),
        ({"cut": 1}, "No returns: no episode through this state has ended"),
    ],
)
def test_monte_carlo_without_returns_gets_no_verdict(link, reason, unvisited):
    query = link | {"runs": 40, "episodes": 5, "unvisited": unvisited}
    page = run_experiment(**query)
    card = page.get_card("First-visit MC").text
    assert reason in card
    assert not any(verdict in card for verdict in ("real bias", "noise", "to call", "to judge", "bias ="))
    assert "bias =" in page.get_card("TD(0)").text
    state = page.get_by_label("State").value
    assert all(map(math.isnan, read_biases(page, "First-visit MC", state)))
    assert all(map(math.isfinite, read_biases(page, "TD(0)", state)))
    bias_row = next(row for row in run_experiment(view="comparison", **query).table_rows if "Bias" in row[0])
    assert bias_row[1].endswith(reason)
    cells_by_state = {row[0]: row[2:6] for row in run_experiment(view="states", **query).table_rows[2:]}
    assert cells_by_state[state] == ["–", "–", "–", "100%"]


def test_the_comparison_sets_its_goal_by_the_methods_that_learn():
    page = run_experiment(view="comparison", runs=20, **ROVER)
    efficiency = next(row for row in page.table_rows if "Data efficiency" in row[0])
    assert efficiency[1].endswith("No returns, so it learns nothing")
    assert efficiency[0].split()[-1] in {cell.split()[-1] for cell in efficiency[2:]}
    assert (
        "no episode ends: each is cut off after 50 steps. Monte Carlo therefore has no returns" in page.text
    )


def test_a_bias_from_skipped_episodes_is_explained():
    """Half of the episodes pay 1 and end, and the rest never end: v = ½, but every return is 1."""
    model = pack_model(
        sim.Model.from_rows(
            [("A", None, "T", 0.5, 1), ("A", None, "Loop", 0.5, 0), ("Loop", None, "Loop", 1, 0)]
        )
    )
    page = run_experiment(model=model, state="A", rate="mean", runs=40)
    assert read_biases(page, "First-visit MC", "A")[-1] == pytest.approx(0.5)
    assert "Monte Carlo has returns only from those that end, which can bias it" in page.text
    assert "Monte Carlo" not in run_experiment(model=model, methods="td", runs=5).select_one(".body").text


def test_no_method_gets_a_verdict_on_a_state_that_is_never_reached():
    page = run_experiment(state="C3", runs=20, **NEVER_QUITS)
    assert page.text.count("No data: no episode can reach this state") == 3
    assert "real bias" not in page.text


def test_python_and_the_command_line_say_why(capsys):
    results = sim.experiment(
        sim.load_model("mars_rover_mrp"), ["first_visit_mc", "td"], 0.5, runs=2, episodes=2
    )
    assert ["no returns" in repr(result) for result in results.values()] == [True, False]
    assert main(["sample", "mars_rover_mrp"]) == 0
    assert "10 of 10 episodes were cut off. The model has no terminal state" in capsys.readouterr().err
