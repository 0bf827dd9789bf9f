"""`map_ordered`, and the thread safety of the public functions."""

from concurrent.futures import ThreadPoolExecutor

import pytest

import sim
from sim.common.threads import map_ordered
from sim.prediction import METHODS


def test_results_are_consumed_in_order():
    consumed = []
    map_ordered(range(100), str, lambda block, result: consumed.append((block, result)), 4)
    assert consumed == [(block, str(block)) for block in range(100)]


def test_an_exception_propagates_and_no_later_block_is_consumed():
    consumed = []
    with pytest.raises(ZeroDivisionError):
        map_ordered(range(100), lambda block: 1 / (block - 50), lambda block, _: consumed.append(block), 4)
    assert consumed == list(range(50))[: len(consumed)]


def test_concurrent_calls_agree_with_serial_calls():
    model = sim.load_model("student_mdp")

    def compute_results(seed):
        gamma = 1 - seed % 12 / 12
        policy = {"C1": {"Study": gamma, "Facebook": 1 - gamma}}
        experiment = sim.experiment(model, list(METHODS), gamma, runs=9, episodes=5, seed=seed, policy=policy)
        evaluation = sim.evaluate(sim.sample(model, 9, seed, policy), "td", gamma)
        errors = [statistics.mse.tolist() for statistics in experiment.values()]
        return errors, evaluation.values, sim.optimize(model, gamma).q

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(compute_results, range(48))) == list(map(compute_results, range(48)))
