from functools import partial

import pytest

import sim
from tests.support.episode_oracle import run_td_lambda
from tests.support.frame_page import FramePage
from tests.support.lesson_values import approx_displayed, read_csv_export

STUDENT = sim.load_model("student_mrp")

open_page = partial(FramePage, "temporal_difference")
open_preset = partial(FramePage.from_preset, "temporal_difference")


def get_rover_values(page):
    values = page.get_state_values("td")
    return [values[state] for state in ("s1", "s2", "s3")]


def get_predicted_totals(page, method_label):
    """The totals at the start of the episode, and the new values of those that have changed."""
    card = page.get_card(f"Predicted total: {method_label}")
    initial_totals = [label.number for label in card.select("[data-prediction] > text")]
    return initial_totals, [change.select("text")[-1].number for change in card.find_by_data("change")]


@pytest.mark.parametrize(
    ("step", "expected"), [(3, [0, 0, 0]), (4, [1, 0, 0]), (8, [1, 0.9, 0]), (12, [1, 0.9, 0.81])]
)
def test_each_replay_propagates_the_rovers_value_by_one_state(step, expected):
    assert get_rover_values(open_preset("Replays", step=step)) == approx_displayed(expected)


@pytest.mark.parametrize(("alpha", "s2_value"), [(1, 1 / 2), (0.5, 2 / 5), (0.1, 10 / 29)])
def test_the_limit_of_replays_depends_on_alpha(alpha, s2_value):
    page = open_preset("Rover", gamma=0.5, alpha=alpha, repeat=400, step="end")
    assert get_rover_values(page) == approx_displayed([1, s2_value, s2_value / 2])


@pytest.mark.parametrize(
    ("substep", "expected"),
    [
        (0, "Observe (s, a, r, s′) (s2, a1, 0, s1)"),
        (1, "target ← r + γ V(s′) 0 + 0.9 · 1.00 = 0.90"),
        (2, "δ ← target − V(s) 0.90 − 0.00 = +0.90"),
        (3, "V(s) ← V(s) + α δ 0.00 + 1 · 0.90 = 0.90"),
    ],
)
def test_each_substep_highlights_one_line_of_pseudocode(substep, expected):
    card = open_preset("Replays", step=7, beat=substep).get_card("Pseudocode")
    assert card.select_texts("[aria-current=step]") == [expected]


def test_alpha_zero_keeps_the_initial_values():
    assert set(open_preset("α = 0", initial=2).get_state_values("td").values()) == {2, 0}


def test_alpha_one_oscillates_with_stochastic_transitions():
    rows = read_csv_export(open_preset("Oscillates", episodes=300))
    final_values = [float(row["after"]) for row in rows if row["state"] == "C3"][-30:]
    assert max(final_values) == 7
    assert min(final_values) < 2


def test_alpha_one_converges_with_deterministic_transitions():
    page = open_preset("Settles")
    assert page.get_state_values("td") == approx_displayed(
        {"C1": 4.3, "C2": 7, "C3": 10, "FB": 0, "Sleep": 0}
    )
    assert [float(row["error"]) for row in read_csv_export(page)[-3:]] == pytest.approx([0, 0, 0])


def test_only_td_learns_a_continuing_task():
    page = open_preset("Never ends")
    assert page.get_state_values("td")["s7"] == pytest.approx(15.31, abs=0.5)
    assert "MC 0.00" in page.get_card("V(s7) by tuple").text


@pytest.mark.parametrize(("alpha", "expected"), [(1, [40, 30, 20, 13, 3]), (0.5, [35, 32.5, 17.5, 11.5, 3])])
def test_driving_home_values(alpha, expected):
    page = open_preset("Driving home", alpha=alpha, step="end")
    assert list(page.get_state_values("td").values()) == [*expected, 0]


def test_driving_home_draws_the_predicted_totals_and_their_changes():
    page, initial_totals = open_preset("Driving home", step=5), [30, 40, 35, 40, 43, 43]
    assert get_predicted_totals(page, "TD") == (initial_totals, [40, 35, 40, 43])
    assert get_predicted_totals(page, "MC") == (initial_totals, [43] * 4)
    page = page.seek(2)
    assert get_predicted_totals(page, "TD") == (initial_totals[:3], [40, 35])
    assert get_predicted_totals(page, "MC") == (initial_totals[:3], [])


def test_n_and_lambda_range_from_td_to_monte_carlo():
    td_values = approx_displayed(run_td_lambda(sim.sample(STUDENT, 6, seed=2), 0.9, 0.5)[0])
    page = open_page(episodes=6, seed=2)
    assert page.get_state_values("td") == td_values
    assert page.update(method="td_lambda", lam=0).get_state_values("td") == td_values
    assert page.update({"notch.n": 0}, method="n_step_td").get_state_values("td") == td_values
    page = page.update({"notch.n": 11}, method="n_step_td")
    assert page.query["n"] == "inf"
    assert page.get_state_values("td") == FramePage("monte_carlo", episodes=6, seed=2).get_state_values(
        "every"
    )


def test_eligibility_traces_are_drawn():
    values, traces = run_td_lambda(sim.sample(STUDENT, 3), 0.9, 0.2, 0.7)
    page = open_page(method="td_lambda", lam=0.7, alpha=0.2)
    assert page.get_state_values("td") == approx_displayed(values)
    labels = [
        column.select_texts("text") for column in page.get_card("Eligibility traces").find_by_data("link")
    ]
    assert {state: float(trace) for trace, state in labels if trace} == approx_displayed(traces)


def test_an_n_step_target_shows_the_bootstrap_value_that_it_used():
    # At a truncation, the second update bootstraps from a value that the first has just changed.
    page = open_page(data="typed", typed="A,1,A,1,A,1,A", method="n_step_td", n=2, gamma=0.5, alpha=1)
    assert "Waiting for n rewards" in page.seek(1).text
    assert "G(A) = 1 + 0.5·1 + 0.5^2·1.50 ≈ 1.88" in page.seek(3, 1).text
    assert "G(A) = 1 + 0.5·1.88 = 1.94" in page.seek(3, 4).text
