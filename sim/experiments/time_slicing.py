"""Experiments computed in short time slices, so that no request occupies a core for long.

Progress is retained in the shared cache, and only saves time: after an eviction, or in another process, the
experiment restarts from run 0 and reaches bit-identical results.
"""

import time
from threading import Lock
from typing import NamedTuple
from weakref import WeakValueDictionary

import numpy as np

from sim.common.cache import memoize
from sim.common.cancellation import run_checkpoint
from sim.common.threads import THREAD_COUNT
from sim.experiments.runner import ExperimentRunner
from sim.experiments.statistics import Statistics
from sim.mdp import Model, Policy
from sim.prediction import MethodConfig

PREVIEW_SECONDS = 0.005
TIME_SLICE_SECONDS = 0.035
_SECONDS_PER_UPDATE = 15e-9  # the estimate that sizes the first batch of runs in a time slice


class ExperimentConfig(NamedTuple):
    """Everything that determines an experiment's result, in hashable form."""

    model: Model
    methods: tuple[tuple[str, MethodConfig], ...]  # (label, configuration)
    gamma: float
    run_count: int
    episode_count: int
    seed: int
    initial_values: tuple[float, ...]  # [state]
    action_probabilities: tuple[float, ...] | None = None  # [state-action]; None is the uniform policy
    max_steps: int | None = None
    epsilon: float = 0.1


class TimeSlicedExperiment:
    """A handle on an experiment, which resumes any retained progress of an equal `config`.

    It sets no limit on `cost`: callers apply their own. The results cover `Statistics.run_count` runs,
    which is at least 1 and equals `config.run_count` once the experiment is complete.
    """

    def __init__(self, config: ExperimentConfig) -> None:
        self.config = config
        with _lock:
            retained_runner = _retained_runners.get(config)
        self._is_retained = retained_runner is not None
        self._runner = retained_runner or _create_runner(config)

    @property
    def cost(self) -> float:
        """The estimated number of single-value updates in all runs."""
        return self._runner.cost

    def run_preview(self) -> dict[str, Statistics]:
        """Run for `PREVIEW_SECONDS` on one thread. It adds no cache entry: a slider drag makes hundreds."""
        if self._is_retained:
            self._retain_runner()
        _run_for(self._runner, PREVIEW_SECONDS, 1)
        return self._runner.get_results()

    def run_time_slice(self) -> dict[str, Statistics]:
        """Run for `TIME_SLICE_SECONDS` on every thread, and retain the progress."""
        self._retain_runner()
        _run_for(self._runner, TIME_SLICE_SECONDS, THREAD_COUNT)
        return self._runner.get_results()

    def run_to_completion(self) -> dict[str, Statistics]:
        """Run to the end on one thread, with a cancellation checkpoint between time slices."""
        self._retain_runner()
        while not _run_for(self._runner, TIME_SLICE_SECONDS, 1):
            run_checkpoint()
        return self._runner.get_results()

    def _retain_runner(self) -> None:
        with _lock:
            self._runner = _retained_runners.setdefault(self.config, self._runner)
            _cache_runner(self.config)
        self._is_retained = True


# `memoize` has no lookup that does not insert, so this weak index finds the runners that it keeps alive.
_retained_runners = WeakValueDictionary[ExperimentConfig, ExperimentRunner]()
_lock = Lock()


@memoize
def _cache_runner(config: ExperimentConfig) -> ExperimentRunner:
    """Hold the indexed runner within the byte budget, or mark it as recently used. Its size is constant."""
    return _retained_runners[config]


def _create_runner(config: ExperimentConfig) -> ExperimentRunner:
    return ExperimentRunner(
        config.model,
        dict(config.methods),
        config.gamma,
        runs=config.run_count,
        episodes=config.episode_count,
        seed=config.seed,
        policy=_build_policy(config.model, config.action_probabilities),
        initial=np.array(config.initial_values),
        max_steps=config.max_steps,
        epsilon=config.epsilon,
        limit=1e300,
    )


@memoize
def _build_policy(model: Model, action_probabilities: tuple[float, ...] | None) -> Policy | None:
    if action_probabilities is None or not model.actions:
        return None
    policy: dict[str, dict[str, float]] = {}
    for state, action, probability in zip(
        model.state_action_states, model.state_action_actions, action_probabilities, strict=True
    ):
        policy.setdefault(model.states[state], {})[model.actions[action]] = probability
    return policy


def _run_for(runner: ExperimentRunner, seconds: float, thread_count: int) -> bool:
    """Execute as many runs as fit in `seconds`, and at least one. Returns whether `runner` is complete."""
    deadline = time.perf_counter() + seconds
    batch_size = max(int(seconds / 3 / (_SECONDS_PER_UPDATE * runner.cost / runner.run_count)), 1)
    while batch_size and not runner.is_complete:
        start_time = time.perf_counter()
        runner.execute_runs(batch_size, thread_count)
        end_time = time.perf_counter()
        remaining_seconds = deadline - end_time
        growth = min(0.9 * remaining_seconds / (end_time - start_time + 1e-6), 4)
        batch_size = int(batch_size * growth) if remaining_seconds > seconds / 5 else 0
    return runner.is_complete
