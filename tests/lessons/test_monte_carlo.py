import re
from functools import partial
from statistics import mean

import numpy as np
import pytest

import sim
from sim.prediction.return_weights import compute_gamma_polynomial, compute_return_weights
from tests.support.dom import parse_number
from tests.support.episode_oracle import collect_returns
from tests.support.frame_page import FramePage
from tests.support.lesson_values import approx_displayed

STUDENT = sim.load_model("student_mrp")

open_page = partial(FramePage, "monte_carlo")
open_rover = partial(FramePage.from_preset, "monte_carlo", "Mars rover")


@pytest.mark.parametrize("gamma", [0, 0.5, 0.9, 1])
def test_rover_values_and_formulas(gamma):
    page = open_rover(gamma=gamma)
    common_values = {"s1": 1, "s3": gamma**3, "s4": 0, "s5": 0, "s6": 0, "s7": 0, "END": 0}
    assert page.get_state_values("first") == approx_displayed(common_values | {"s2": gamma**2})
    assert page.get_state_values("every") == approx_displayed(common_values | {"s2": (gamma**2 + gamma) / 2})
    first_visit_card, every_visit_card = page.find_cards("Formulas in γ")
    sign = "=" if gamma in (0, 1) else "≈"
    assert "V(s2) = γ^2 =" in first_visit_card.text
    assert f"V(s3) = γ^3 {sign}" in first_visit_card.text
    assert f"V(s2) = (γ^2 + γ)/2 {sign}" in every_visit_card.text
    assert "true" not in page.get_card("first").text


def test_a_formula_includes_the_step_size_and_the_initial_value():
    _, every_visit_card = open_rover(rate="constant", alpha=0.5, initial=4).find_cards("Formulas in γ")
    assert "V(s2) = 0.25γ^2 + 0.5γ + 1 ≈ 1.65" in every_visit_card.text


@pytest.mark.parametrize(
    ("step", "first_visits", "all_visits"),
    [(0, "", ""), (3, "s3 s2", "s3 s2 s2"), (4, "s3 s2 s1", "s3 s2 s2 s1")],
)
def test_counted_visits_are_highlighted(step, first_visits, all_visits):
    strips = open_rover(step=step).find_by_data("episode-strip")
    assert [" ".join(strip.select_texts("[data-highlighted]")) for strip in strips] == [
        first_visits,
        all_visits,
    ]


def test_first_visit_differs_from_last_visit_and_from_start_state_only():
    page = open_page(data="typed", typed="X,1,Y,2,X,3,X,4\nY,0,X,6", gamma=1, rate="mean")
    assert page.get_state_values("first") == approx_displayed({"X": 8, "Y": 7.5, "END": 0})
    assert page.get_state_values("every") == approx_displayed({"X": 6.75, "Y": 7.5, "END": 0})


def test_sum_and_incremental_forms_agree_at_one_over_n():
    cards = open_page(episodes=30, seed=4, rate="mean").find_cards("Sum and incremental form")
    for card, first_visit_only in zip(cards, (True, False), strict=True):
        returns = collect_returns(sim.sample(STUDENT, 30, seed=4), 0.9, first_visit_only)
        states, *rows = (row[1:] for row in card.table_rows)
        counts, sums, means, values = ([*map(parse_number, row)] for row in rows)
        assert counts == [len(returns[state]) for state in states]
        assert sums == approx_displayed([sum(returns[state]) for state in states])
        assert means == values == approx_displayed([mean(returns[state]) for state in states])


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ({"episodes": 3, "alpha": 0.5}, ["12.5%", "12.5%", "25%", "50%"]),
        ({"episodes": 20, "rate": "mean"}, ["0%", "65%", *["5%"] * 7]),
    ],
)
def test_weights_decay_at_a_constant_step_size_and_are_equal_at_one_over_n(query, expected):
    first_visit_card, _ = open_page(query, view="weights").find_cards("Weights in V(C1)")
    assert [text for text in first_visit_card.select_texts("text") if text.endswith("%")] == expected


def test_weights_and_polynomial_reproduce_the_estimate():
    episodes = sim.sample(STUDENT, 12, seed=1)
    result = sim.evaluate(episodes, "every_visit_mc", 0.7, alpha=0.8, power=0.4, initial=3)
    history, expected = result.history, pytest.approx(result.values["C2"])
    is_c2_update = history.states == STUDENT.state_index_by_name["C2"]
    weights = compute_return_weights(history.step_sizes[is_c2_update])
    coefficients, is_complete = compute_gamma_polynomial(
        episodes, history.time_steps[is_c2_update], weights[1:], 200
    )
    assert is_complete
    assert weights.sum() == pytest.approx(1)
    assert weights @ np.append(3, history.targets[is_c2_update]) == expected
    assert (
        3 * weights[0] + sum(coefficient * 0.7**degree for degree, coefficient in coefficients.items())
        == expected
    )


@pytest.mark.parametrize(
    ("power", "expected"), [(0, "✓✗"), (0.5, "✓✗"), (0.52, "✓✓"), (1, "✓✓"), (1.02, "✗✓")]
)
def test_robbins_monro_conditions(power, expected):
    _, *rows = open_page(view="steps", power=power).get_card("Step sizes").table_rows
    assert [row[1][0] + row[2][0] for row in rows] == ["✓✗", "✓✓", expected]
    assert rows[2][3].startswith("Converges") == (expected == "✓✓")


def test_a_step_size_of_zero_keeps_the_initial_value():
    constant_row = open_page(view="steps", alpha=0).get_card("Step sizes").table_rows[1]
    assert constant_row[1:] == ["✗ no", "✓ yes", "Frozen at its initial value"]


def test_truncated_episodes_cause_no_updates():
    page = open_page(model="mars_rover_mrp", episodes=2, cut=9, initial=2)
    assert set(page.get_state_values("first").values()) == set(page.get_state_values("every").values()) == {2}
    assert "2 of 2 episodes were cut off" in page.text
    assert not page.find_by_data("highlighted")


def test_the_update_equation_ends_with_the_value_on_the_graph():
    card = open_page(episodes=3).get_card("every")
    value = card.get_by_data("state", "C1").text
    assert re.match(rf"V\(C1\) ← .* \] [=≈] {re.escape(value)}", card.equations[-1])


@pytest.mark.parametrize(
    ("state", "code"), [("Nowhere", "unknown_state_followed"), ("Sleep", "terminal_state_followed")]
)
def test_an_invalid_followed_state_is_reported_and_reset(state, code):
    page = open_page(state=state, view="weights")
    assert page.find_cards("Weights in V(C1)")
    assert page.diagnostic_codes == [code]
    assert state in page.diagnostics[0]
    assert "state" not in page.query
