"""The limits on an experiment that a page may run."""

import numpy as np

from sim.common.cache import memoize
from sim.common.diagnostics import Diagnostic
from sim.common.errors import InputError
from sim.experiments import ExperimentConfig, TimeSlicedExperiment
from sim.mdp import Model
from sim.mdp.sampling import TimeStepLimitError, sample_episodes
from sim.planning import compute_expected_steps
from sim.prediction.refit import MAX_DENSE_STATES

MAX_RUNS = 10_000
MAX_EPISODES = 1000
MAX_EPISODE_LENGTH = 10_000  # expected time steps
MAX_CELLS = 100_000  # methods × states × episodes
MAX_FINAL_VALUES = 2_000_000  # methods × states × runs
MAX_RUN_COST = 2e6  # updates in one run, which a time slice cannot split
MAX_COST = 1e9


def create_experiment(config: ExperimentConfig) -> TimeSlicedExperiment:
    """The experiment for `config`. Raises InputError if it exceeds a page's limits."""
    values_per_episode = len(config.methods) * len(config.model.states)
    _validate_size(config, MAX_CELLS / values_per_episode, MAX_FINAL_VALUES / values_per_episode)
    if not config.max_steps and _has_long_episodes(config.model, config.action_probabilities):
        raise InputError(
            "episodes_too_long",
            t"Episodes here can be expected to pass {MAX_EPISODE_LENGTH:,} steps, too long for many runs on "
            t"a page. Under Options, cut them off or change the policy.",
        )
    experiment = TimeSlicedExperiment(config)
    run_cost = experiment.cost / config.run_count
    max_episodes = config.episode_count * MAX_RUN_COST / run_cost
    _validate_size(config, max_episodes, MAX_COST / min(run_cost, MAX_RUN_COST))
    return experiment


def drop_costly_methods(config: ExperimentConfig) -> ExperimentConfig:
    """`config` without the methods that refit a model, if they exceed the limits and other methods remain."""
    remaining = tuple(entry for entry in config.methods if not entry[1].method.refits_model)
    if remaining and _has_costly_refit(config) and not _is_within_limits(config):
        return config._replace(methods=remaining)
    return config


@memoize
def _is_within_limits(config: ExperimentConfig) -> bool:
    try:
        create_experiment(config)
    except InputError:
        return False
    return True


def _has_costly_refit(config: ExperimentConfig) -> bool:
    refits_model = any(method_config.method.refits_model for _, method_config in config.methods)
    return refits_model and len(config.model.states) > MAX_DENSE_STATES


def _validate_size(config: ExperimentConfig, max_episodes: float, max_runs: float) -> None:
    has_excess_episodes, has_excess_runs = config.episode_count > max_episodes, config.run_count > max_runs
    if not has_excess_episodes and not has_excess_runs:
        return
    advice = "Choose fewer methods."
    if _has_costly_refit(config):
        advice = "Choose another method: certainty equivalence solves the model after every episode."
    episodes, runs = int(max_episodes), int(max_runs)
    if min(episodes, runs) >= 1:
        if has_excess_episodes and has_excess_runs:
            message = t"Lower episodes to {episodes:,} and runs to {runs:,}. Or: {advice}"
        elif has_excess_episodes:
            message = t"Lower episodes to {episodes:,}. Or: {advice}"
        else:
            message = t"Lower runs to {runs:,}. Or: {advice}"
        advice = Diagnostic("reduce_experiment_size", message)
    raise InputError(
        "experiment_too_large_for_page",
        t"This experiment is too large for a page. {advice} sim.experiment in Python takes more.",
    )


@memoize
def _has_long_episodes(model: Model, action_probabilities: tuple[float, ...] | None) -> bool:
    """An episode that may never terminate has no expected length, so this also samples some episodes."""
    policy = np.array(action_probabilities) if action_probabilities else model.compute_action_probabilities()
    lengths = compute_expected_steps(model, policy)
    try:
        sample_episodes(model, 32, 0, policy, max_time_steps=64 * MAX_EPISODE_LENGTH)
    except TimeStepLimitError:
        return True
    return bool(lengths[np.isfinite(lengths)].max(initial=0) > MAX_EPISODE_LENGTH)
