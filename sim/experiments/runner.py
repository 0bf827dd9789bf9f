"""Many runs of several methods on the same episodes, computed in blocks of runs."""

import math
from collections.abc import Iterable, Mapping
from threading import Lock
from typing import Any

import numpy as np

from sim.common.arrays import FloatArray, IntArray
from sim.common.errors import InputError, quote_value, validate_integer, validate_number
from sim.common.threads import THREAD_COUNT, map_ordered
from sim.experiments.moments import accumulate_runs, create_accumulator
from sim.experiments.statistics import ExperimentResults, Statistics
from sim.mdp import Model, Policy, sampling
from sim.mdp.episodes import Episodes
from sim.planning.optimality import compute_true_values
from sim.prediction import online, refit
from sim.prediction.initial_values import InitialValues, build_initial_values
from sim.prediction.methods import MAX_COST, MethodConfig, configure_method

MAX_RUNS = 10_000_000
MAX_CELLS = 10_000_000  # methods × states × episodes
MAX_FINAL_VALUES = 50_000_000  # methods × states × runs
BLOCK_SIZE = 400_000  # time steps plus estimates: amortizes Python's overhead, and fits in the CPU cache
_PILOT_EPISODE_COUNT = 32

type BlockResults = list[tuple[FloatArray, IntArray]]
"""For each group of methods: the estimates [run, state, cell], and the episodes without data [run, state]."""
type Methods = str | Iterable[str] | Mapping[str, str | MethodConfig]
"""Method names, or {label: configure_method(...)} to give each its own hyperparameters."""


class ExperimentRunner:
    """An incremental experiment: call `execute_runs` and `get_results` in any order, from any thread.

    The arguments are those of `experiment`. Runs are accumulated in order, so the results are bit-identical
    for any division into calls and any number of threads.
    """

    def __init__(
        self,
        model: Model,
        methods: Methods,
        gamma: float,
        alpha: float | None = None,
        runs: int = 1000,
        episodes: int = 200,
        seed: int = 0,
        *,
        policy: Policy | None = None,
        initial: InitialValues = 0.0,
        n: int = 2,
        lam: float = 0.5,
        power: float | None = None,
        start: str | Mapping[str, float] | None = None,
        max_steps: int | None = None,
        epsilon: float = 0.1,
        limit: float = MAX_COST,
    ) -> None:
        self._action_probabilities, self._start = sampling.parse_policy_and_start(model, policy, start)
        self._seed, self._max_steps = sampling.validate_seed(seed), sampling.validate_max_steps(max_steps)
        self._model, self._gamma = model, validate_number("gamma", gamma, 0, 1)
        self._initial_values = build_initial_values(initial, model.states, model.terminal)
        self._epsilon = validate_number("epsilon", epsilon, 0, 1e300)
        self._max_cost = validate_number("limit", limit, 1, 1e300)
        self.run_count = validate_integer("runs", runs, 1, MAX_RUNS)
        self.episode_count = validate_integer("episodes", episodes, 1, sampling.MAX_EPISODES)
        self.completed_run_count = 0

        # Configurations that differ only in alpha form a group, and run as the columns of one estimator.
        self._step_sizes_by_group: dict[MethodConfig, list[float]] = {}
        self._columns_by_label: dict[str, tuple[MethodConfig, int]] = {}
        for label, config in _label_methods(methods).items():
            if not isinstance(config, MethodConfig):
                config = configure_method(config, alpha, n=n, lam=lam, power=power)
            group = config._replace(alpha=1.0)
            step_sizes = self._step_sizes_by_group.setdefault(group, [])
            if config.alpha not in step_sizes:
                step_sizes.append(config.alpha)
            self._columns_by_label[label] = group, step_sizes.index(config.alpha)

        values_per_episode = sum(map(len, self._step_sizes_by_group.values())) * len(model.states)
        self._validate_result_size(values_per_episode)
        self._time_steps_per_run, self.cost = self._estimate_size_and_cost(values_per_episode)
        self._run_size = self._time_steps_per_run + values_per_episode * self.episode_count
        self._true_values = compute_true_values(model, self._gamma, self._action_probabilities)
        self._accumulators = [
            create_accumulator(self.run_count, len(model.states), self.episode_count, len(step_sizes))
            for step_sizes in self._step_sizes_by_group.values()
        ]
        self._lock = Lock()

    @property
    def is_complete(self) -> bool:
        return self.completed_run_count == self.run_count

    def execute_runs(self, run_count: int | None = None, thread_count: int = THREAD_COUNT) -> bool:
        """Execute `run_count` more runs, by default all that remain. Returns `is_complete`."""
        run_count = self.run_count if run_count is None else validate_integer("runs", run_count, 0, MAX_RUNS)
        thread_count = validate_integer("threads", thread_count, 1, 1024)
        with self._lock:
            runs = range(self.completed_run_count, min(self.completed_run_count + run_count, self.run_count))
            blocks_per_thread = int(len(runs) * self._run_size / (BLOCK_SIZE * thread_count)) + 1
            runs_per_block = max(1, math.ceil(len(runs) / (blocks_per_thread * thread_count)))
            blocks = [runs[start : start + runs_per_block] for start in range(0, len(runs), runs_per_block)]
            map_ordered(blocks, self._run_block, self._accumulate_block, thread_count)
            return self.is_complete

    def get_results(self) -> ExperimentResults:
        """{label: statistics} over the completed runs. Later runs do not change the returned objects."""
        with self._lock:
            if not self.completed_run_count:
                raise InputError(
                    "no_completed_runs", "The experiment has no runs yet: call execute_runs first."
                )
            accumulators = {
                group: accumulator if self.is_complete else accumulator.take_snapshot()
                for group, accumulator in zip(self._step_sizes_by_group, self._accumulators, strict=True)
            }
            statistics = {
                label: Statistics(
                    label,
                    group._replace(alpha=self._step_sizes_by_group[group][step_size_index]),
                    self._gamma,
                    self._model.states,
                    self._true_values,
                    self._initial_values,
                    self._epsilon,
                    self.completed_run_count,
                    accumulators[group],
                    step_size_index,
                )
                for label, (group, step_size_index) in self._columns_by_label.items()
            }
            return ExperimentResults(statistics)

    def _validate_result_size(self, values_per_episode: int) -> None:
        if (size := values_per_episode * self.episode_count) > MAX_CELLS:
            raise InputError(
                "too_many_episode_results",
                t"Methods × states × episodes is {size:,}, over the limit of {MAX_CELLS:,}.",
            )
        if (size := values_per_episode * self.run_count) > MAX_FINAL_VALUES:
            raise InputError(
                "too_many_run_results",
                t"Methods × states × runs is {size:,}, over the limit of {MAX_FINAL_VALUES:,}.",
            )

    def _estimate_size_and_cost(self, values_per_episode: int) -> tuple[float, float]:
        """The time steps in one run, and the updates in all runs, extrapolated from a pilot sample."""
        pilot_runs = range(min(self.run_count, math.ceil(_PILOT_EPISODE_COUNT / self.episode_count)))
        pilot = self._sample_runs(pilot_runs, min(self.episode_count, _PILOT_EPISODE_COUNT))
        cost = values_per_episode * len(pilot) + sum(
            refit.estimate_cost(pilot, len(pilot))
            if group.method.refits_model
            else online.estimate_cost(pilot, group, self._gamma) * len(step_sizes)
            for group, step_sizes in self._step_sizes_by_group.items()
        )
        scale = self.episode_count / len(pilot)
        cost *= scale * self.run_count
        if cost > (limit := self._max_cost):
            raise InputError(
                "experiment_too_costly",
                t"The experiment would cost about {cost:.2g} updates; the limit is {limit:.2g}. "
                t"Take fewer runs or episodes, or cut episodes off with max_steps.",
            )
        return len(pilot.transition_indices) * scale, cost

    def _sample_runs(self, runs: range, episode_count: int, expected_time_steps: int = 0) -> Episodes:
        return sampling.sample_episodes(
            self._model,
            episode_count,
            self._seed,
            self._action_probabilities,
            self._start,
            self._max_steps,
            runs=runs,
            max_time_steps=int(min(sampling.MAX_TIME_STEPS, self._max_cost)),
            expected_time_steps=expected_time_steps,
        )

    def _run_block(self, runs: range) -> BlockResults:
        data = self._sample_runs(runs, self.episode_count, int(1.5 * self._time_steps_per_run * len(runs)))
        requires_returns = any(group.method.requires_returns for group in self._step_sizes_by_group)
        returns = online.compute_returns(data, self._gamma) if requires_returns else None
        results = []
        for group, step_sizes in self._step_sizes_by_group.items():
            if group.method.refits_model:
                episode_ends = data.episode_offsets[1:].reshape(len(runs), -1)
                results.append(refit.solve_at_steps(data, self._gamma, self._initial_values, episode_ends))
            else:
                estimator = online.create_estimator(
                    self._initial_values, step_sizes, group.power, len(runs), self.episode_count
                )
                online.run_kernel(data, group, self._gamma, estimator, returns=returns)
                estimates = estimator.snapshots.reshape(len(runs), len(self._initial_values), -1)
                results.append((estimates, estimator.episodes_without_data))
        return results

    def _accumulate_block(self, runs: range, results: BlockResults) -> None:
        for accumulator, (estimates, episodes_without_data) in zip(self._accumulators, results, strict=True):
            accumulate_runs(
                accumulator,
                runs.start,
                estimates,
                episodes_without_data,
                self._true_values,
                self._model.terminal,
                self._epsilon,
                np.empty(estimates.shape[2]),
            )
        self.completed_run_count = runs.stop


def experiment(
    model: Model,
    methods: Methods,
    gamma: float,
    alpha: float | None = None,
    runs: int = 1000,
    episodes: int = 200,
    seed: int = 0,
    **options: Any,
) -> ExperimentResults:
    """Measure the bias, variance and error of methods over many independent runs.

    Every method uses the same episodes, and run 0 uses those of `sim.sample` with the same `seed`.

    Parameters
    ----------
    model : Model
        The source of the episodes and of the true values.
    methods : str, list of str, or {label: str or MethodConfig}
        Keys of `sim.prediction.METHODS`. `sim.prediction.configure_method` gives one its own hyperparameters.
    gamma : float
        The discount factor, in [0, 1].
    alpha : float, optional
        A constant step size, in [0, 1]. By default the step size is 1/N(s).
    runs, episodes : int
        The number of runs, and of episodes in each run.
    seed : int
    **options
        `policy`, `start` and `max_steps` as for `sim.sample`; `initial`, `n`, `lam` and `power` as for
        `sim.evaluate`; `epsilon`, the threshold of `.far`; and `limit`, the maximum number of updates.

    Returns
    -------
    {label: Statistics}
        With `.bias`, `.variance`, `.mse`, `.visited` and more, as arrays of shape (episodes, states).
        The dictionary and each of its values have `.to_figure(state=None)`.

    Raises
    ------
    InputError
        If an argument is invalid, or the experiment exceeds a limit on its size or cost.
    """
    runner = ExperimentRunner(model, methods, gamma, alpha, runs, episodes, seed, **options)
    runner.execute_runs()
    return runner.get_results()


def _label_methods(methods: Methods) -> Mapping[str, str | MethodConfig]:
    if isinstance(methods, Iterable) and not isinstance(methods, Mapping):
        methods = {str(name): name for name in ([methods] if isinstance(methods, str) else methods)}
    if not isinstance(methods, Mapping) or not methods:
        value = quote_value(methods)
        raise InputError("invalid_methods", t"methods must be a list of names, such as ['td'], not {value}.")
    return methods
