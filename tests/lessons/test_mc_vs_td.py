from functools import partial

import pytest

import sim
from sim.prediction import METHODS
from tests.support.episode_oracle import run_td_lambda
from tests.support.frame_page import FramePage
from tests.support.lesson_values import approx_displayed, read_csv_export

STUDENT = sim.load_model("student_mrp")

open_page = partial(FramePage, "mc_vs_td")
open_preset = partial(FramePage.from_preset, "mc_vs_td")


@pytest.mark.parametrize("method", METHODS)
def test_either_panel_accepts_every_method(method):
    page = open_page(left=method, right=method, episodes=8, seed=3, alpha=0.3, n=2, lam=0.6, initial=1)
    expected = sim.evaluate(sim.sample(STUDENT, 8, seed=3), method, 0.9, 0.3, 1.0, n=2, lam=0.6)
    assert page.get_state_values("mc") == page.get_state_values("td") == approx_displayed(expected.values)
    has_step_size = not method.startswith(("batch", "certainty"))
    assert bool(page.find_by_role("slider", "Step size α")) == has_step_size
    exported_values = [float(row["after"]) for row in read_csv_export(page)]
    assert exported_values == [update.after for update in expected.updates]


def test_td_updates_at_each_time_step_and_monte_carlo_at_termination():
    page = open_page(data="student_slides", gamma=0.5, alpha=1, step=3)
    assert set(page.get_state_values("mc").values()) == {0}
    assert page.get_state_values("td")["C3"] == -2
    page = page.step_forward()
    assert page.get_state_values("mc")["C1"] == -2.25
    last_row = page.get_card("TD updates").table_rows[-1]
    assert last_row == ["Pass", "–", "10", "Sleep", "10.00", "+10.00", "0.00", "10.00"]


@pytest.mark.parametrize(
    ("substep", "expected"), [(1, "G = 10.00"), (2, "G = 3.00"), (3, "G = −0.50"), (4, "G = −2.25")]
)
def test_substeps_show_the_returns_in_reverse_order(substep, expected):
    card = open_page(data="student_slides", gamma=0.5, alpha=1, step=4, beat=substep).get_card("mc")
    assert [text for text in card.select_texts("text") if text.startswith("G = ")] == [expected]


def test_episodes_and_true_values_of_an_mdp_use_the_policy():
    model, policy = sim.load_model("student_mdp"), {"C1": "Study", "C2": "Study"}
    page = open_page(model="student_mdp", policy='{"C1": "Study", "C2": "Study"}', episodes=9)
    expected, _ = run_td_lambda(sim.sample(model, 9, policy=policy), 0.9, 0.5)
    assert page.get_state_values("td") == approx_displayed({"FB": 0} | expected)
    assert f"true {sim.solve(model, 0.9, policy).values['C3']:.1f}" in page.text


def test_ab_has_two_batch_solutions_and_no_true_values():
    page = open_page(data="ab", gamma=1, left="batch_mc", right="batch_td")
    assert page.get_state_values("mc") == {"A": 0, "B": 0.75, "END": 0}
    assert page.get_state_values("td") == {"A": 0.75, "B": 0.75, "END": 0}
    assert "true" not in page.get_card("mc").text
    assert not page.find_cards("Error against the truth")


def test_rover_states_are_drawn_in_a_row_without_actions():
    card = open_page(data="mars_rover_lecture3", left="certainty_equivalence", gamma=0.5).get_card("mc")
    states = ["END", *(f"s{number}" for number in range(1, 8))]
    labels = [card.get_by_data("state", state) for state in states]
    xs = [float(label["x"]) for label in labels]
    assert xs == sorted(xs)
    assert len({label["y"] for label in labels}) == 1
    assert not card.select("[data-link^=c]")
    assert "R = +1" in card.select_texts("text")


def test_refit_panel_shows_the_empirical_models_values_and_equation():
    page = open_page(data="mars_rover_lecture3", left="certainty_equivalence", gamma=0.5)
    values = page.get_state_values("mc")
    assert [values[state] for state in ("s1", "s2", "s3")] == approx_displayed([1, 1 / 3, 1 / 6])
    page = page.update(left="batch_td", initial=3, step=3)
    assert "V(s2) = 0 + 0.5 [ 1/2·1.00 + 1/2·3.00 ] = 1.00" in page.get_card("mc").equations


@pytest.mark.parametrize(("alpha", "expected"), [(1, [43, 38, 23, 13, 3]), (0.5, [36.5, 36.5, 19, 11.5, 3])])
def test_driving_home_starts_from_its_own_initial_values(alpha, expected):
    page = open_preset("Driving home", alpha=alpha)
    assert list(page.get_state_values("mc").values()) == [30, 35, 15, 10, 3, 0]
    assert list(page.seek(5).get_state_values("mc").values()) == [*expected, 0]


def test_truncation_is_not_termination():
    page = open_page(data="typed", typed="A,1,A,1,A,1,A", right="batch_td", gamma=0.5)
    assert (page.get_state_values("mc"), page.get_state_values("td")) == ({"A": 0}, {"A": 2})
    assert "cut off, so there is no return" in page.get_card("mc").text
    assert "a loop with no way out" in page.update(gamma=1).get_card("td").text
