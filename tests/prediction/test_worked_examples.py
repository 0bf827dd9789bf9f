"""The lectures' worked examples, and regression tests for common implementation errors."""

import numpy as np
import pytest

import sim
from sim import prediction
from tests.support.prediction_oracle import build_episodes, matches_exact_values

ROVER, AB = sim.load_episodes("mars_rover_lecture3"), sim.load_episodes("ab")
SLIDES = sim.load_episodes("student_slides")


def estimate_values(*arguments, **options):
    return sim.evaluate(*arguments, **options).values


def map_values_by_state(data, values):
    return dict(zip(data.states, values, strict=True))


def test_returns_of_the_student_episodes():
    assert prediction.compute_returns(SLIDES, 0.5)[SLIDES.episode_offsets[:-1]].tolist() == [
        -9 / 4,
        -25 / 8,
        -109 / 32,
        -13091 / 4096,
    ]


@pytest.mark.parametrize(
    ("methods", "gamma", "exact"),
    [
        ("first_visit_mc", 1, "-6 -2 0 10 -25/2 -2"),
        ("every_visit_mc batch_mc", 1, "-8 -9/7 1 10 -75/7 -5/3"),
        ("certainty_equivalence batch_td", 1, "-6 -7/5 21/25 10 -25/3 -29/15"),
        ("first_visit_mc", 0.5, "-49059/16384 -2163/1024 -115/384 10 -9507/4096 13/128"),
        ("every_visit_mc batch_mc", 0.5, "-102971/32768 -3571/1792 13/640 10 -35305/14336 13/192"),
        ("certainty_equivalence batch_td", 0.5, "-3106/1013 -2046/1013 -56/1013 10 -2350/1013 -560/3039"),
    ],
)
def test_values_from_the_student_episodes(methods, gamma, exact):
    expected = dict(zip(["C1", "C2", "C3", "Pass", "FB", "Pub"], exact.split(), strict=True))
    assert all(
        matches_exact_values(estimate_values(SLIDES, method, gamma), expected) for method in methods.split()
    )


@pytest.mark.parametrize("gamma", [0, 0.5, 0.9, 1])
def test_the_rover_trajectory(gamma):
    assert matches_exact_values(
        estimate_values(ROVER, "first_visit_mc", gamma), {"s1": 1, "s2": gamma**2, "s3": gamma**3, "s7": 0}
    )
    assert matches_exact_values(
        estimate_values(ROVER, "every_visit_mc", gamma),
        {"s1": 1, "s2": (gamma + gamma**2) / 2, "s3": gamma**3},
    )
    assert matches_exact_values(estimate_values(ROVER, "td", gamma, 1), {"s1": 1, "s2": 0, "s3": 0})
    assert matches_exact_values(
        estimate_values(ROVER, "certainty_equivalence", gamma),
        {"s1": 1, "s2": gamma / (2 - gamma), "s3": gamma**2 / (2 - gamma)},
    )


def replay_with_td(data, gamma, alpha, order):
    """[pass, state]: the estimates of TD(0) on the episodes in `order`."""
    replayed = data.select_episodes(order)
    return sim.evaluate(replayed, "td", gamma, alpha).history.compute_value_series(replayed.episode_offsets)


@pytest.mark.parametrize(
    ("alpha", "s2", "s3"), [(1, "1/2", "1/4"), (0.5, "2/5", "1/5"), (0.1, "10/29", "5/29")]
)
def test_replaying_the_rover_propagates_the_value_backward(alpha, s2, s3):
    final_values = replay_with_td(ROVER, 0.5, alpha, np.zeros(600, int))[-1]
    assert matches_exact_values(map_values_by_state(ROVER, final_values), {"s1": 1, "s2": s2, "s3": s3})


@pytest.mark.parametrize("alpha", [None, 0, 0.3, 1])
def test_the_ab_example(alpha):
    assert matches_exact_values(estimate_values(AB, "batch_mc", 1, alpha), {"A": 0, "B": "3/4"})
    assert matches_exact_values(estimate_values(AB, "batch_td", 1, alpha), {"A": "3/4", "B": "3/4"})
    assert matches_exact_values(
        estimate_values(AB, "certainty_equivalence", 1, alpha), {"A": "3/4", "B": "3/4"}
    )


def test_random_replay_of_ab_has_nonzero_stationary_variance():
    b_values = replay_with_td(AB, 1, 0.1, prediction.sample_replay_order(AB, 400_000))[
        1000:, AB.states.index("B")
    ]
    assert b_values.mean() == pytest.approx(3 / 4, abs=0.003)
    assert b_values.var() == pytest.approx(3 / 304, rel=0.03)


def test_ordered_replay_of_ab_differs_from_the_batch_limit():
    final_values = replay_with_td(AB, 1, 0.1, np.tile(np.arange(8), 400))[-1]
    assert matches_exact_values(
        map_values_by_state(AB, final_values), {"A": "2219490/2997541", "B": "2219490/2997541"}
    )


def test_summed_increments_on_ab_converge_only_below_a_quarter():
    below, above = (
        prediction.run_batch_sweeps(AB, "batch_td", 1, alpha, 500, summed=True)[-1, 1]
        for alpha in (0.24, 0.26)
    )
    assert below == pytest.approx(0.75)
    assert abs(above) > 1e6


def test_dividing_by_the_visits_stops_the_divergence():
    data = build_episodes(*["A 1 END"] * 20, *["A 0 END"] * 5)
    assert prediction.run_batch_sweeps(data, "batch_td", 1, 0.1, 4, summed=True)[:, 0] == pytest.approx(
        [0, 2, -1, 7 / 2, -13 / 4]
    )
    assert prediction.run_batch_sweeps(data, "batch_td", 1, 0.1, 400)[-1, 0] == pytest.approx(4 / 5)


def test_state_aliasing_biases_td():
    data = sim.load_episodes("aliased")
    assert matches_exact_values(estimate_values(data, "batch_mc", 1), {"L": 1, "R": 0})
    assert matches_exact_values(estimate_values(data, "batch_td", 1), {"L": "1/2", "R": "1/2"})


def test_the_first_episode_of_the_random_walk():
    actual = estimate_values(build_episodes("C 0 B 0 A 0 L"), "td", 1, 0.1, 0.5)
    assert matches_exact_values(actual, {"A": "9/20", "B": "1/2", "C": "1/2", "L": 0})


@pytest.mark.parametrize(
    ("method", "alpha", "exact"),
    [
        ("every_visit_mc", 1, [43, 38, 23, 13, 3, 0]),
        ("td", 1, [40, 30, 20, 13, 3, 0]),
        ("first_visit_mc", 0.5, [36.5, 36.5, 19, 11.5, 3, 0]),
        ("td", 0.5, [35, 32.5, 17.5, 11.5, 3, 0]),
    ],
)
def test_driving_home(method, alpha, exact):
    data = sim.load_episodes("driving_home")
    assert list(estimate_values(data, method, 1, alpha, data.initial).values()) == exact


def test_first_visit_is_not_last_visit():
    data = build_episodes("X 1 Y 2 X 3 X 4 END", "Y 0 X 6 END")
    assert matches_exact_values(estimate_values(data, "first_visit_mc", 1), {"X": 8, "Y": "15/2"})
    assert matches_exact_values(estimate_values(data, "every_visit_mc", 1), {"X": "27/4", "Y": "15/2"})


def test_truncation_is_not_termination():
    data = build_episodes("A 1 A 1 A 1 A…")
    assert (
        estimate_values(data, "batch_td", 0.5)
        == estimate_values(data, "certainty_equivalence", 0.5)
        == {"A": 2}
    )
    assert np.isnan(prediction.compute_returns(data, 0.5)).all()
    for method in ("first_visit_mc", "every_visit_mc", "batch_mc"):
        result = sim.evaluate(data, method, 0.5, initial=7)
        assert (result.values, result.visits) == ({"A": 7}, {"A": 0})
        assert "skipped 1 of 1 episodes" in result.notices[0]


def test_state_reached_only_at_truncation_keeps_its_initial_value():
    data = build_episodes("a 1 b 1 end", "a 1 a 1 b 1 end", "a 1 c…")
    result, state_actions = (
        sim.evaluate(data, "certainty_equivalence", 1, initial=6),
        prediction.estimate_model(data).state_actions,
    )
    assert matches_exact_values(result.values, {"a": 2 + 6 / 3, "b": 1, "c": 6, "end": 0})
    assert "never left: 'c'" in result.notices[0]
    assert {
        state_action: estimate.next_state_probabilities for state_action, estimate in state_actions.items()
    } == {
        ("a", None): {"a": 1 / 4, "b": 1 / 2, "c": 1 / 4},
        ("b", None): {"end": 1},
    }


def test_alpha_one_converges_only_on_deterministic_data():
    coin = sim.Model.from_rows([("A", None, "T", 0.5, 1), ("A", None, "T", 0.5, 0)])
    assert set(sim.evaluate(sim.sample(coin, 500), "td", 1, 1).history.values_after[-30:]) == {0, 1}
    assert estimate_values(build_episodes(*["A 1 B 2 END"] * 2), "td", 1, 1) == {"A": 3, "B": 2, "END": 0}


def test_td_learns_a_continuing_task():
    rover = sim.load_model("mars_rover_mrp")
    actual = estimate_values(sim.sample(rover, 4000), "td", 0.5, power=0.7)
    assert actual == pytest.approx(sim.solve(rover, 0.5).values, abs=0.15)
