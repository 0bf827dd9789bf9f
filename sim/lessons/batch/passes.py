"""Each method's passes over the episodes, as sweeps or as replays, and how many of them a page runs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from sim.common.arrays import FloatArray, IntArray
from sim.common.cache import memoize
from sim.lessons.batch.limits import BatchLimit
from sim.lessons.shared.prediction.problem import run_method
from sim.mdp.episodes import Episodes
from sim.prediction import LearningHistory, run_batch_sweeps, sample_replay_order
from sim.prediction.batch import BatchSamples, collect_batch_samples

MAX_COST = 1_000_000  # passes × (transitions + states), for one method
MAX_REPLAYED_TIME_STEPS = 200_000
DEFAULT_REPLAY_COUNT = 400
TRIAL_SWEEP_COUNTS = (10, 100, 1000, 5000)
ROUND_SWEEP_COUNTS = (10, 20, 30, 50, 100, 200, 300, 500, 1000, 2000, 3000, 5000)
ABSOLUTE_TOLERANCE, RELATIVE_TOLERANCE = 5e-4, 1e-6  # for convergence to the limit


@dataclass(frozen=True, eq=False)
class BatchRun:
    """One method's estimates after each pass."""

    limit: BatchLimit
    values: FloatArray  # [step, state]; row 0 holds the initial values
    ends_at_limit: bool = False  # whether the last row of `values` is the limit instead of a pass
    replay_history: LearningHistory | None = None  # the online updates; None for sweeps

    @property
    def pass_count(self) -> int:
        return len(self.values) - 1 - self.ends_at_limit

    @cached_property
    def samples(self) -> BatchSamples:
        problem = self.limit.problem
        return collect_batch_samples(problem.episodes, self.limit.method.name, problem.gamma)


def limit_sweep_count(episodes: Episodes, sweep_count: int) -> int:
    return _limit_pass_count(sweep_count, len(episodes.state_indices) + len(episodes.states))


def run_sweeps(
    limits: Sequence[BatchLimit], alpha: float, pass_count: int, is_summed: bool
) -> list[BatchRun]:
    """Each pass sums every increment in the data before it applies any.

    If `pass_count` is 0, run a round number of passes that approaches the limits, and append the limits.
    Runs that cannot converge do not get them.
    """
    for requested_count in (pass_count,) if pass_count else TRIAL_SWEEP_COUNTS:
        sweep_count = limit_sweep_count(limits[0].problem.episodes, requested_count)
        runs = [_run_method_sweeps(limit, alpha, sweep_count, is_summed) for limit in limits]
        if pass_count or not alpha or (is_summed and any(map(_is_diverging, runs))):
            return runs
        convergence_passes = [index for run in runs if (index := _find_convergence_pass(run)) is not None]
        has_converged = len(convergence_passes) == len(runs)
        if has_converged or sweep_count < requested_count:
            break
    if has_converged:
        sweep_count = next(count for count in ROUND_SWEEP_COUNTS if count >= max(convergence_passes))
    elif is_summed or any(limit.has_nonterminating_loop for limit in limits):
        return runs  # in every other case the sweeps converge, however slowly
    return [
        BatchRun(run.limit, np.vstack([run.values[: sweep_count + 1], run.limit.values]), ends_at_limit=True)
        for run in runs
    ]


@memoize
def compute_replay_order(episodes: Episodes, pass_count: int, seed: int | None) -> IntArray:
    """[pass]: an episode index. The order is random, or cyclic if `seed` is None."""
    if not len(episodes):
        return np.zeros(0, np.int64)
    pass_count = _limit_pass_count(pass_count or DEFAULT_REPLAY_COUNT, len(episodes.states))
    if seed is None:
        order = np.arange(pass_count) % len(episodes)
    else:
        order = sample_replay_order(episodes, pass_count, seed)
    cumulative_time_steps = np.diff(episodes.episode_offsets)[order].cumsum()
    return order[: cumulative_time_steps.searchsorted(MAX_REPLAYED_TIME_STEPS) + 1]


def run_replays(limits: Sequence[BatchLimit], order: IntArray) -> list[BatchRun]:
    """Each pass learns online from one episode, in the given `order`."""
    problem, runs = limits[0].problem, []
    episodes = problem.episodes.select_episodes(order)
    replayed_problem = replace(problem, source=problem.source._replace(episodes=episodes))
    for limit in limits:
        assert limit.method.online_method is not None
        history = run_method(replayed_problem, limit.method.online_method.name)
        values = history.compute_value_series(episodes.episode_offsets)
        runs.append(BatchRun(limit, values, replay_history=history))
    return runs


def _limit_pass_count(pass_count: int, cost_per_pass: int) -> int:
    return min(pass_count, max(MAX_COST // cost_per_pass, 1))


def _run_method_sweeps(limit: BatchLimit, alpha: float, sweep_count: int, is_summed: bool) -> BatchRun:
    problem, method_name = limit.problem, limit.method.name
    values = run_batch_sweeps(
        problem.episodes,
        method_name,
        problem.gamma,
        alpha,
        sweep_count,
        problem.initial_values,
        summed=is_summed,
    )
    return BatchRun(limit, values)


@np.errstate(all="ignore")
def _find_convergence_pass(run: BatchRun) -> int | None:
    """The first pass from which the values stay within the tolerance. Infinite limits are ignored."""
    is_finite = np.isfinite(run.limit.values)
    values, limit_values = run.values[:, is_finite], run.limit.values[is_finite]
    tolerances = ABSOLUTE_TOLERANCE + RELATIVE_TOLERANCE * np.abs(limit_values)
    is_converged = (np.abs(values - limit_values) <= tolerances).all(axis=1)
    return int(np.flatnonzero(~is_converged).max(initial=-1)) + 1 if is_converged[-1] else None


@np.errstate(all="ignore")
def _is_diverging(run: BatchRun) -> bool:
    """Whether the last pass changes the values over twice as much as the first, or overflows."""
    first_change, last_change = np.abs(run.values[[1, -1]] - run.values[[0, -2]]).max(axis=1)
    return not last_change <= 2 * first_change
