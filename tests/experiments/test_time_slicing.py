"""Experiments in time slices, and their retained progress."""

import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import sim
from sim.common import cache
from sim.common.cache.admission import AdmissionWindow
from sim.common.cache.store import CacheStore
from sim.common.cancellation import CHECKPOINT, Cancelled
from sim.experiments import ExperimentConfig, TimeSlicedExperiment, time_slicing
from sim.prediction import configure_method

MODEL = sim.load_model("student_mdp")
CONFIG = ExperimentConfig(MODEL, (("TD", configure_method("td", 0.1)),), 0.9, 6, 1000, 0, (1.0,) * 5)


@pytest.fixture(autouse=True)
def execute_one_run_per_slice(monkeypatch):
    cache.clear_cache()
    monkeypatch.setattr(time_slicing, "PREVIEW_SECONDS", 1e-12)
    monkeypatch.setattr(time_slicing, "TIME_SLICE_SECONDS", 1e-12)


def run_time_slice(**changes):
    """The number of completed runs after one more time slice."""
    return TimeSlicedExperiment(CONFIG._replace(**changes)).run_time_slice()["TD"].run_count


def run_preview():
    return TimeSlicedExperiment(CONFIG).run_preview()["TD"].run_count


def test_time_slices_resume_until_complete():
    assert [run_time_slice() for _ in range(7)] == [1, 2, 3, 4, 5, 6, 6]


def test_preview_resumes_progress_but_does_not_create_it():
    assert [run_preview(), run_preview(), run_time_slice(), run_preview(), run_time_slice()] == [
        1,
        1,
        1,
        2,
        3,
    ]


def test_results_are_bit_identical_to_an_unsliced_experiment():
    policy = {"C1": {"Study": 0.7, "Facebook": 0.3}}
    action_probabilities = tuple(MODEL.compute_action_probabilities(policy).tolist())
    config = CONFIG._replace(action_probabilities=action_probabilities, max_steps=4, epsilon=2)
    expected = sim.experiment(
        MODEL, "td", 0.9, 0.1, 6, 1000, policy=policy, initial=1, max_steps=4, epsilon=2
    )
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda _: TimeSlicedExperiment(config).run_to_completion(), range(4)))
    for actual in results:
        for name in ("mse", "far", "final"):
            np.testing.assert_array_equal(getattr(actual["TD"], name), getattr(expected["td"], name))


def test_cancellation_keeps_the_progress():
    def cancel():
        raise Cancelled

    token = CHECKPOINT.set(cancel)
    try:
        with pytest.raises(Cancelled):
            TimeSlicedExperiment(CONFIG).run_to_completion()
    finally:
        CHECKPOINT.reset(token)
    assert run_time_slice() == 2


def test_byte_budget_evicts_the_least_recently_advanced_experiment(monkeypatch):
    run_time_slice()
    experiment_size = cache.get_cache_size()
    assert 240_000 < experiment_size < 500_000  # six arrays of 5 states × 1,000 episodes; no compiled code
    cache.clear_cache()
    monkeypatch.setattr(cache, "_CACHE", AdmissionWindow(CacheStore(int(2.5 * experiment_size))))
    assert [run_time_slice(seed=seed) for seed in (0, 1, 0, 2, 0, 2, 1)] == [1, 1, 2, 1, 3, 2, 1]


def test_eviction_releases_the_model():
    model = sim.Model.from_rows([("A", None, "END", 1, 1)])
    run_time_slice(model=model, initial_values=(0.0, 0.0))
    reference = weakref.ref(model)
    del model
    cache.clear_cache()
    assert reference() is None
