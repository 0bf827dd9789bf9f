"""Each method against exact fractions, and the identities between methods."""

from fractions import Fraction

import numpy as np
import pytest

import sim
from sim import prediction
from tests.support import prediction_oracle as oracle
from tests.support.prediction_oracle import build_episodes, generate_random_episodes, matches_exact_values

ONLINE_METHODS = ["first_visit_mc", "every_visit_mc", "td", "n_step_td", "td_lambda"]
SEEDS = range(12)


def compute_value_series(data, *arguments, **options):
    return sim.evaluate(data, *arguments, **options).history.compute_value_series(
        range(len(data.transition_indices) + 1)
    )


@pytest.mark.parametrize("method", ONLINE_METHODS)
@pytest.mark.parametrize("alpha", [None, Fraction(0), Fraction(1, 4), Fraction(1)])
@pytest.mark.parametrize("gamma", [Fraction(0), Fraction(9, 10), Fraction(1)])
def test_every_step_matches_exact_fractions(method, alpha, gamma):
    for seed in SEEDS:
        data, options = generate_random_episodes(seed), {"n": 1 + seed % 5, "lam": Fraction(seed % 3, 2)}
        exact = oracle.compute_online_values(data, method, gamma, alpha, Fraction(1, 2), **options)
        expected = np.array([list(values.values()) for values in exact], float)
        np.testing.assert_allclose(
            compute_value_series(data, method, gamma, alpha, 0.5, **options), expected, 1e-10, 1e-10
        )
        assert matches_exact_values(
            sim.evaluate(data, method, gamma, alpha, 0.5, **options).values, exact[-1]
        )


@pytest.mark.parametrize("seed", SEEDS)
def test_n_one_and_lambda_zero_equal_td(seed):
    data = generate_random_episodes(seed)
    td = sim.evaluate(data, "td", 0.9, 0.3, 1).updates
    assert sim.evaluate(data, "n_step_td", 0.9, 0.3, 1, n=1).updates == td
    assert sim.evaluate(data, "td_lambda", 0.9, 0.3, 1, lam=0).updates == td


@pytest.mark.parametrize("seed", SEEDS)
def test_unbounded_n_equals_every_visit_mc(seed):
    data = generate_random_episodes(seed, truncation_probability=0)
    assert np.array_equal(
        compute_value_series(data, "n_step_td", 0.9, 0.3, n=10**9),
        compute_value_series(data, "every_visit_mc", 0.9, 0.3),
    )


@pytest.mark.parametrize("seed", SEEDS)
def test_batch_mc_is_the_mean_of_the_returns(seed):
    data = generate_random_episodes(seed, truncation_probability=0)
    returns, states = prediction.compute_returns(data, 0.9), data.state_indices[data.transition_indices]
    means = {data.states[state]: returns[states == state].mean() for state in set(states)}
    assert matches_exact_values(sim.evaluate(data, "batch_mc", 0.9, 0.01, initial=5).values, means)


def test_power_sets_the_step_size():
    data = build_episodes(*["A 1 END"] * 4)
    assert sim.evaluate(data, "td", 1, power=0.6).history.step_sizes == pytest.approx(np.arange(1, 5) ** -0.6)
    assert sim.evaluate(data, "td", 1, 0.5, power=1).history.step_sizes == pytest.approx(
        0.5 / np.arange(1, 5)
    )


def test_power_applies_beyond_the_decay_table():
    history = sim.evaluate(
        build_episodes("A 1 END").select_episodes(np.zeros(40_000, int)), "td", 1, power=0.6
    ).history
    np.testing.assert_allclose(history.step_sizes, np.arange(1, 40_001) ** -0.6, 1e-14)


def test_updates_are_readable_records():
    data = build_episodes("B 4 END", "A 1 B 2 END")
    assert list(sim.evaluate(data, "td", 0.5, 0.5).updates) == [
        (1, 0, "B", 4, 4, 0.5, 0, 2),
        (2, 1, "A", 2, 2, 0.5, 0, 1),
        (3, 1, "B", 2, 0, 0.5, 2, 2),
    ]
    mc = sim.evaluate(data, "first_visit_mc", 0.5)
    assert [(update.step, update.state) for update in mc.updates] == [(1, "B"), (3, "A"), (3, "B")]
    assert mc.history.time_steps.tolist() == [0, 1, 2]
    assert mc.updates[-1] == mc.updates[1:][1] == (3, 1, "B", 2, -2, 0.5, 4, 3)


def test_eligibility_traces_accumulate_decay_and_reset():
    history = sim.evaluate(build_episodes("A 0 B 0 A 1 END", "B 0 END"), "td_lambda", 1, 0.1, lam=0.5).history
    actual = [history.compute_eligibility_traces(step)[:2].tolist() for step in range(5)]
    assert actual == [[0, 0], [1, 0], [0.5, 1], [1.25, 0.5], [0, 1]]


def test_divergence_is_reported():
    data = build_episodes(*["A 1 " * 20 + "END"] * 500)
    (notice,) = sim.evaluate(data, "td_lambda", 1, 1, lam=1).notices
    assert notice.code == "estimates_diverged"
    assert "diverged" in notice


@pytest.mark.parametrize("method", prediction.METHODS)
def test_history_queries_are_consistent(method, monkeypatch):
    monkeypatch.setattr("sim.prediction.history.MAX_CHUNK_VALUES", 20)
    data = generate_random_episodes(1)
    result, last_step = sim.evaluate(data, method, 0.9, 0.2, 1.0), len(data.transition_indices)
    history, steps, true_values = (
        result.history,
        [7, 0, last_step + 5, 7, -1, 3, 12],
        np.arange(len(data.states)),
    )
    values = np.array([history.compute_values(step) for step in steps])
    assert np.array_equal(history.compute_value_series(steps), values)
    assert history.compute_rms_errors(true_values, steps) == pytest.approx(
        np.sqrt(((values - true_values)[:, ~data.terminal] ** 2).mean(axis=1))
    )
    assert history.compute_values(last_step).tolist() == list(result.values.values())
    assert history.count_visits(last_step).tolist() == list(result.visits.values())
    for update in {(update.step, update.state): update for update in result.updates}.values():
        assert history.compute_values(update.step)[data.states.index(update.state)] == update.after


@pytest.mark.parametrize("method", prediction.METHODS)
def test_empty_data_keeps_the_initial_values(method):
    result = sim.evaluate(sim.sample(sim.load_model("random_walk_5"), 0), method, 1, initial={"C": 2, "R": 9})
    assert result.values == {"L": 0, "A": 0, "B": 0, "C": 2, "D": 0, "E": 0, "R": 0}
    assert not any(result.visits.values())
    assert list(result.updates) == []
    assert result.history.compute_rms_errors(np.zeros(7), [0]) == pytest.approx([(4 / 5) ** 0.5])


def test_result_representations_escape_state_names():
    result = sim.evaluate(build_episodes("<b> 3 END"), "td", 1)
    assert "<b>: 3" in repr(result)
    assert "&lt;b&gt;" in result._repr_html_()
    assert "&lt;b&gt;" in result.updates._repr_html_()
    assert result.to_frame().loc["<b>"].tolist() == [3, 1]
    assert tuple(result.updates.to_frame().iloc[0]) == result.updates[0]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"data": "A,0,B,0"}, "must be episodes"),
        ({"method": "tdd"}, "Did you mean 'td'"),
        ({"method": ["td"]}, "no method"),
        ({"gamma": 1.1}, "gamma"),
        ({"gamma": float("nan")}, "gamma"),
        ({"alpha": -0.1}, "alpha"),
        ({"alpha": "0.1"}, "alpha"),
        ({"n": 0}, "n must"),
        ({"n": 1.5}, "n must"),
        ({"lam": 2}, "lam"),
        ({"power": -1}, "power"),
        ({"initial": float("inf")}, "initial"),
        ({"initial": {"Q": 1}}, "no state 'Q'"),
        ({"initial": {"A": None}}, "initial value of 'A'"),
        ({"initial": np.zeros(9)}, "initial"),
        ({"initial": np.array([np.nan, 0])}, "initial"),
    ],
)
def test_errors_name_the_invalid_argument(arguments, message):
    with pytest.raises(sim.InputError, match=message):
        sim.evaluate(**{"data": build_episodes("A 1 END"), "method": "td", "gamma": 1} | arguments)


def test_cost_limit_is_checked_before_computing():
    cycle = sim.Model.from_rows(
        [(str(s), None, str((s + 1) % 20_000), 1, 1) for s in range(20_000)], start="0"
    )
    data = sim.sample(cycle, 1, max_steps=2_000_000)
    with pytest.raises(sim.InputError, match="Lower lam"):
        sim.evaluate(data, "td_lambda", 1, 0.1, lam=1)
    result = sim.evaluate(data, "certainty_equivalence", 0.5)
    assert result.values["7"] == pytest.approx(2)
    with pytest.raises(sim.InputError, match="Read the values"):
        result.updates[0]


@pytest.mark.parametrize("method", prediction.METHODS)
@pytest.mark.parametrize("block_size", [1, 7, 100])
def test_results_are_independent_of_the_block_size(method, block_size, monkeypatch):
    data = sim.sample(sim.load_model("student_mrp"), 40, max_steps=12)
    unsplit = sim.evaluate(data, method, 0.9, power=0.7)
    expected = unsplit.values, unsplit.visits
    monkeypatch.setattr("sim.prediction.episode_slicing.BLOCK_TIME_STEPS", block_size)
    actual = sim.evaluate(data, method, 0.9, power=0.7)
    assert (actual.values, actual.visits) == expected
