"""Certainty equivalence, and the batch procedures that converge to it."""

from fractions import Fraction
from math import inf, nan

import numpy as np
import pytest

import sim
from sim import prediction
from sim.prediction import refit
from tests.support import prediction_oracle as oracle
from tests.support.prediction_oracle import build_episodes, generate_random_episodes, matches_exact_values

SEEDS = range(10)


@pytest.fixture(params=["compiled", "sparse"])
def select_solver(request, monkeypatch):
    if request.param == "sparse":
        monkeypatch.setattr(refit, "MAX_DENSE_STATES", 0)


def compute_final_values(data, method, gamma, initial=0.0):
    return np.array(list(sim.evaluate(data, method, gamma, initial=initial).values.values()))


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("gamma", [Fraction(0), Fraction(9, 10)])
def test_values_after_each_time_step_match_exact_fractions(select_solver, seed, gamma):
    data = generate_random_episodes(seed)
    actual = sim.evaluate(data, "certainty_equivalence", gamma, initial=2).history.compute_value_series(
        range(len(data.transition_indices) + 1)
    )
    for step, values in enumerate(actual):
        exact = oracle.solve_td_fixed_point(prediction.truncate_episodes(data, step), gamma, 2)
        assert matches_exact_values(dict(zip(data.states, values, strict=True)), exact)


@pytest.mark.parametrize(
    ("episodes", "exact"),
    [
        (["A 1 B -1 B…"], [-inf, -inf]),
        (["A 5 B 0 B…"], [5, 0]),
        (["A 2 B -1 A…"], [inf, inf]),
        (["A 1 B -1 A…"], [nan, nan]),
        (["A 0.1 B 0.2 C -0.3 A…"], [nan, nan, nan]),
        (["A 0 B 1 B…", "A 0 C -1 C…", "D 3 END"], [nan, inf, -inf, 3, 0]),
        (["A 1 A 1 A…", "A 1 END"], [3, 0]),
    ],
)
def test_closed_classes_follow_the_undiscounted_conventions(select_solver, episodes, exact):
    result = sim.evaluate(build_episodes(*episodes), "certainty_equivalence", 1)
    np.testing.assert_allclose(list(result.values.values()), exact)
    assert bool(result.notices) != np.isfinite(exact).all()


@pytest.mark.parametrize("seed", range(20))
def test_both_solvers_agree_without_discounting(seed):
    data = generate_random_episodes(seed, truncation_probability=0.9, episode_count=3, states="ABCDEF")
    history = sim.evaluate(data, "batch_td", 1, initial=1).history
    for step in range(len(data.transition_indices) + 1):
        expected = prediction.estimate_model(data, step).compute_values(1.0, history.initial_values)
        np.testing.assert_allclose(history.compute_values(step), expected, 1e-9, 1e-12)


def test_counts_grow_with_each_time_step():
    data = sim.load_episodes("mars_rover_lecture3")
    assert prediction.estimate_model(data, 0).state_actions == {}
    assert prediction.estimate_model(data, 2).state_actions["s2", "a1"] == (1, {"s2": 1}, {"s2": 1}, 0, 1)
    assert prediction.estimate_model(data, 3).state_actions["s2", "a1"] == (
        2,
        {"s1": 1, "s2": 1},
        {"s1": 0.5, "s2": 0.5},
        0,
        1,
    )
    assert prediction.estimate_model(data, 3).reached_without_data.nonzero()[0].tolist() == [
        data.states.index("s1")
    ]


def test_empirical_model_converges_and_unobserved_pairs_are_nan():
    model = sim.load_model("student_mdp")
    policy = {"C1": "Study", "C3": {"Study": 0.25, "Pub": 0.75}}
    empirical_model = prediction.estimate_model(sim.sample(model, 30_000, policy=policy))
    observed = (
        model.compute_action_probabilities(policy)[model.transition_state_actions]
        * (model.state_indices != model.state_index_by_name["FB"])
        > 0
    )
    assert empirical_model.probabilities[observed] == pytest.approx(model.probabilities[observed], abs=0.015)
    assert np.isnan(empirical_model.probabilities[~observed]).all()
    assert empirical_model.state_actions["C3", "Pub"].action_probability == pytest.approx(0.75, abs=0.015)
    assert empirical_model.state_actions["C3", "Study"].mean_reward == 10


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(
    ("method", "limit"), [("batch_td", "certainty_equivalence"), ("batch_mc", "every_visit_mc")]
)
def test_sweeps_converge_to_the_limit(seed, method, limit):
    data = generate_random_episodes(seed)
    passes = prediction.run_batch_sweeps(data, method, 0.9, 0.5, 1000, initial=3)
    assert np.array_equal(passes[0], 3 * ~data.terminal)
    assert passes[-1] == pytest.approx(compute_final_values(data, limit, 0.9, 3))
    assert passes[-1] == pytest.approx(compute_final_values(data, method, 0.9, 3))


@pytest.mark.parametrize("seed", SEEDS)
def test_each_limit_minimizes_its_own_error(seed):
    data = generate_random_episodes(seed, truncation_probability=0)
    mc, td = compute_final_values(data, "batch_mc", 0.9), compute_final_values(data, "batch_td", 0.9)
    perturbed_values = mc + np.random.default_rng(seed).normal(size=(20, len(mc))) / 10
    errors = prediction.compute_fit_errors(data, 0.9, np.array([mc, td, *perturbed_values]))
    assert (errors.return_error.argmin(), errors.bellman_error.argmin()) == (0, 1)
    assert errors.bellman_error[1] == pytest.approx(0)
    assert errors.return_error[1] == pytest.approx(
        np.mean(
            (prediction.compute_returns(data, 0.9) - td[data.state_indices[data.transition_indices]]) ** 2
        )
    )


def test_fit_errors_of_the_ab_example():
    data = sim.load_episodes("ab")
    assert prediction.compute_fit_errors(data, 1, np.array([0, 0.75, 0])) == pytest.approx((1 / 6, 1 / 16))
    assert prediction.compute_fit_errors(data, 1, np.array([0.75, 0.75, 0])) == pytest.approx((11 / 48, 0))


def test_more_passes_extend_the_replay_order():
    data = generate_random_episodes(0)
    order = prediction.sample_replay_order(data, 40, seed=2)
    assert np.array_equal(prediction.sample_replay_order(data, 90, seed=2)[:40], order)


def test_errors_name_the_invalid_argument():
    data = build_episodes("A 1 END")
    with pytest.raises(sim.InputError, match="batch method"):
        prediction.run_batch_sweeps(data, "td", 1, 0.1, 5)
    with pytest.raises(sim.InputError, match="passes"):
        prediction.run_batch_sweeps(data, "batch_td", 1, 0.1, 10**9)
    with pytest.raises(sim.InputError, match="no episodes"):
        prediction.sample_replay_order(prediction.truncate_episodes(data, 0), 5)
