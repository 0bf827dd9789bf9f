"""The bias and variance lesson, checked against closed forms and against runs computed one at a time."""

import json
import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from statistics import mean, pvariance
from typing import NamedTuple

import numpy as np
import pytest

import sim
from sim.common.cache import clear_cache
from sim.experiments import textbook, time_slicing
from sim.lessons.bias_variance.sampling_error import BiasVerdict, FinalErrors
from sim.lessons.bias_variance.series import assign_colors
from sim.mdp.sampling import sample_episodes
from sim.prediction import METHODS, register_method
from sim.runtime.packing import pack_text
from tests.support.dom import parse_number
from tests.support.experiment_page import run_experiment
from tests.support.frame_page import FramePage
from tests.support.lesson_values import read_csv_export
from tests.support.mc_vs_td_oracle import DISPLAY_TOLERANCE

LESSON = "bias_variance"
STUDENT = sim.load_model("student_mrp")
EVERY_VISIT_MSE = {1: 0.75, 2: 0.5935617606, 4: 0.4222963516, 10: 0.228277329}  # by episode count


class DisplayedErrors(NamedTuple):
    bias: float
    bias_margin: float  # two standard errors
    squared_bias: float
    variance: float
    mse: float


def run_preset(label, **overrides):
    return FramePage.from_preset(LESSON, label, **overrides).finish_time_slices()


def pack_transitions(*rows):
    return pack_text("\n".join(["state,next_state,probability,reward", *rows]))


def read_errors(page, method_label):
    bias_equation, mse_equation, _ = page.get_card(method_label).equations
    bias_texts = re.fullmatch(r"bias = .* ≈ (\S+) ± (\S+)", bias_equation).groups()
    mse_texts = re.fullmatch(r"bias² \+ variance = (\S+) \+ (\S+) ≈ (\S+)", mse_equation).groups()
    return DisplayedErrors(*map(parse_number, bias_texts + mse_texts))


def select_column(rows, method_label, state, column):
    return [float(row[column]) for row in rows if (row["method"], row["state"]) == (method_label, state)]


def compute_first_visit_returns(episodes, state, gamma):
    returns = []
    for episode in episodes:
        states = [step.state for step in episode]
        if episode.finished and state in states:
            steps = episode[states.index(state) :]
            returns.append(sum(gamma**k * step.reward for k, step in enumerate(steps)))
    return returns


LONG_CHAIN = pack_transitions(*(f"s{i},s{i + 1},1,1" for i in range(600)))


@pytest.mark.parametrize("episode_count", EVERY_VISIT_MSE)
def test_two_state_chain_matches_its_closed_forms(episode_count):
    page = run_preset("First vs every", episodes=episode_count)
    first_visit, every_visit = read_errors(page, "First-visit MC"), read_errors(page, "Every-visit MC")
    assert abs(first_visit.bias) < 1.5 * first_visit.bias_margin
    assert first_visit.variance == pytest.approx(2 / episode_count, rel=0.08)
    assert every_visit.bias == pytest.approx(-1 / (episode_count + 1), abs=1.5 * every_visit.bias_margin)
    assert every_visit.mse == pytest.approx(EVERY_VISIT_MSE[episode_count], rel=0.06)
    assert every_visit.mse == pytest.approx(every_visit.squared_bias + every_visit.variance, abs=0.0011)
    assert "A real bias." in page.get_card("Every-visit MC").text
    assert "A real bias" not in page.get_card("First-visit MC").text


def test_monte_carlo_with_alpha_1_is_unbiased_but_inconsistent():
    page = run_preset("α = 1")
    assert "Within noise." in page.text
    # The estimate is the last episode's length, which equals the true value 2 with probability 1/4.
    far_fractions = select_column(read_csv_export(page), "First-visit MC", "s", "far")
    assert far_fractions == pytest.approx([0.75] * 100, abs=0.055)


def test_td_is_biased_toward_its_initial_values():
    high_page, low_page = run_preset("TD’s bias"), run_preset("TD’s bias", initial=-20)
    assert read_errors(high_page, "TD(0)").bias > 1 > -1 > read_errors(low_page, "TD(0)").bias
    assert read_errors(high_page, "First-visit MC") == read_errors(low_page, "First-visit MC")


@pytest.mark.parametrize(
    ("bias", "standard_error", "expected"),
    [
        (2, 1, BiasVerdict.WITHIN_NOISE),
        (-2.1, 1, BiasVerdict.INCONCLUSIVE),
        (3, 1, BiasVerdict.INCONCLUSIVE),
        (-3.1, 1, BiasVerdict.SIGNIFICANT),
        (1e-12, 0, BiasVerdict.WITHIN_NOISE),
        (5, np.nan, BiasVerdict.UNDEFINED),
    ],
)
def test_verdict_thresholds_are_two_and_three_standard_errors(bias, standard_error, expected):
    assert FinalErrors(bias, standard_error, variance=1, mse=1).verdict is expected


@pytest.mark.parametrize(("unvisited", "treatment"), [("omit", "left out"), ("count", "grey, at 7")])
def test_runs_with_no_data_are_counted_or_omitted(unvisited, treatment):
    episodes = sample_episodes(STUDENT, 2, runs=range(200))
    returns_by_run = [compute_first_visit_returns(episodes[i : i + 2], "Pub", 0.9) for i in range(0, 400, 2)]
    estimates = [mean(returns) for returns in returns_by_run if returns]
    unvisited_count = 200 - len(estimates)
    if unvisited == "count":
        estimates += [7] * unvisited_count
    expected = mean(estimates) - sim.solve(STUDENT, 0.9).values["Pub"], pvariance(estimates)

    page = run_experiment(episodes=2, runs=200, rate="mean", state="Pub", initial=7, unvisited=unvisited)
    errors = read_errors(page, "First-visit MC")
    assert (errors.bias, errors.variance) == pytest.approx(expected, abs=DISPLAY_TOLERANCE)
    assert f"{unvisited_count} of 200 have no data: {treatment}." in page.get_card("First-visit MC").text


def test_all_states_view_matches_the_python_api_under_a_policy():
    model, policy = sim.load_model("student_mdp"), {"C1": "Study"}
    final_mse = sim.experiment(model, ["td"], 0.9, 0.1, 50, 9, policy=policy)["td"].mse[-1]
    expected = {state: final_mse[model.state_index_by_name[state]] for state in ("C1", "C2", "C3")}
    page = run_experiment(
        view="states", model="student_mdp", policy=json.dumps(policy), methods="td", runs=50, episodes=9
    )
    rows = page.get_card("After the last episode").table_rows[2:]
    assert {row[0]: parse_number(row[4]) for row in rows[:3]} == pytest.approx(
        expected, abs=DISPLAY_TOLERANCE
    )
    assert rows[3][2:] == ["–", "–", "–", "100%"]  # this policy never reaches FB


def test_example_6_2_matches_the_python_api():
    rows = read_csv_export(run_preset("Example 6.2"))
    for label, statistics in textbook.run_example_6_2().items():
        assert select_column(rows, label.replace(", α =", ""), "C", "rms") == pytest.approx(statistics.rms)


def test_figure_6_2_shows_a_lower_error_for_batch_td():
    _, *final_cells = run_preset("Figure 6.2").get_card("RMS error").table_rows[-1]
    td_error, mc_error = (parse_number(cell.split()[0]) for cell in final_cells)
    assert td_error == pytest.approx(textbook.run_figure_6_2()["batch_td"].rms[-1], abs=0.0005)
    assert td_error < mc_error


def test_figure_7_2_has_its_minimum_at_an_intermediate_n():
    rows = run_preset("Figure 7.2").get_card("The lowest point of each curve").table_rows[1:]
    assert [row[0] for row in rows] == [str(2**i) for i in range(10)]
    assert min(rows, key=lambda row: row[2])[:2] == ["4", "0.4"]


def test_comparison_shows_measured_values():
    page = run_experiment(view="comparison", runs=300, rate="mean", seed=3, methods="td_lambda")
    cells = {row.select_texts("b")[0]: row.select_texts("td")[1:] for row in page.select("tbody tr")}
    expected = sim.experiment(STUDENT, ["td"], 0.9, None, 300, 50, 3)["td"]
    assert f"{expected.variance[-1, 0]:.3f} ± " in cells["Variance"][1]
    assert cells["Bias"][1].endswith(": a real bias")
    assert cells["Markov assumed"] == ["No1.00", "Yes0.50", "Yes0.50"]
    assert page.query["methods"] == "td_lambda"  # unused here, and kept for the other views


def test_final_frame_is_independent_of_the_time_slices(monkeypatch):
    clear_cache()
    monkeypatch.setattr(time_slicing, "PREVIEW_SECONDS", 1e-12)  # one run for each request
    monkeypatch.setattr(time_slicing, "TIME_SLICE_SECONDS", 1e-12)
    preview = FramePage(LESSON, runs=6)
    assert preview.frame.next_time_slice == 1
    assert "1 of 6 runs of 50 episodes" in preview.text
    final_page = run_experiment(runs=6)
    assert "time_slice" not in final_page.query

    clear_cache()  # as when another server process receives a later time slice
    assert FramePage(LESSON, runs=6, time_slice=4).frame.next_time_slice == 5
    with ThreadPoolExecutor(4) as executor:
        assert set(executor.map(lambda _: run_experiment(runs=6).markup, range(4))) == {final_page.markup}


@pytest.mark.parametrize("view", ["state", "states", "comparison"])
def test_certainty_equivalence_is_dropped_for_a_large_model(view):
    page = run_experiment(model=LONG_CHAIN, view=view, runs=3)
    assert "Certainty equivalence is left out" in page.text
    assert "3 runs of 50 episodes" in page.text
    assert {row["method"] for row in read_csv_export(page)} == {"First-visit MC", "TD(0)"}


@pytest.mark.parametrize(
    ("query", "advice"),
    [
        ({"episodes": 0}, "at least one episode"),
        ({"episodes": 0, "view": "comparison"}, "at least one episode"),
        ({"model": "mars_rover_mrp", "gamma": 1}, "never ends"),
        ({"model": "random_walk_19", "episodes": 1000, "runs": 10_000}, "Lower runs to"),
        ({"model": LONG_CHAIN, "methods": "certainty_equivalence"}, "Choose another method"),
        ({"model": pack_transitions("a,a,0.99998,1", "a,b,0.00002,0"), "episodes": 1}, "cut them off"),
    ],
)
def test_rejected_experiment_gives_advice_and_keeps_its_controls(query, advice):
    page = run_experiment(**query)
    assert advice in page.get_by_role("alert").text
    assert page.find_by_label("Runs")


def test_controls_edit_the_link():
    page = FramePage(LESSON, runs=5).set_control("Method 1", "td_lambda").set_control("Method 3", "")
    page = page.set_control(re.compile("Episodes in each run"), 2).set_control("Tolerance ε", 3)
    assert [page.query[key] for key in ("methods", "episodes", "epsilon")] == ["td_lambda,td", "3", "0.1"]


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ({"methods": "sarsa"}, "no method 'sarsa'"),
        ({"methods": "batch_td"}, "no method 'batch_td'"),
        ({"methods": "td,td_lambda,n_step_td,every_visit_mc"}, "from 1 to 3 methods"),
        ({"model": "ab"}, "fixed episodes cannot be used"),
    ],
)
def test_invalid_parameter_is_reported_and_takes_its_default(query, message):
    page = FramePage(LESSON, query, runs=5)
    (actual_message,) = page.messages
    assert message in actual_message
    assert page.query == FramePage(LESSON, runs=5).query


@pytest.mark.parametrize("view", ["state", "states"])
def test_method_registered_after_import_is_selectable(view, request):
    page = FramePage(LESSON, view=view, methods="n_step_td", runs=20, n=3)
    method = replace(METHODS["n_step_td"], name="copy", label="Copied method", short_label="Copy")
    register_method(method)
    request.addfinalizer(clear_cache)
    request.addfinalizer(lambda: METHODS.pop(method.name))
    page = page.reload().set_control("Method 2", method.name).set_control("Method 1", "td")
    assert page.messages == []
    assert page.get_by_label("Steps n").value == "3"  # from its hyperparameters
    expected = sim.experiment(STUDENT, ["n_step_td"], 0.9, 0.1, 20, 50, n=3)["n_step_td"].mse[:, 0]
    assert select_column(read_csv_export(page), method.label, "C1", "mse") == pytest.approx(expected)


def test_methods_with_the_same_target_kind_get_distinct_colors():
    assert len(set(assign_colors([METHODS["td"]] * 3))) == 3
