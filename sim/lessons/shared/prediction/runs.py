"""A run: one method's updates on a page's episodes. Also the timeline and CSV rows of a page of runs."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache

import numpy as np

from sim.common.arrays import FloatArray, iterate_rows
from sim.common.errors import InputError
from sim.lessons.shared.episodes.timeline import get_latest_episode_step
from sim.lessons.shared.prediction.online_parameters import OnlineParameters
from sim.lessons.shared.prediction.problem import PredictionProblem, create_problem, run_method
from sim.mdp.episodes import Episodes
from sim.prediction import LearningHistory, Method, UpdateRecord
from sim.prediction.methods import MAX_N
from sim.prediction.online import estimate_cost
from sim.rendering.graph import compute_color_scale
from sim.runtime.lesson import Cursor, TableRow, Timeline

MAX_TD_LAMBDA_COST = 5e8  # single-value updates; TD(λ) reruns its kernel for each frame
_TIME_STEP_COLUMNS = ("method", "step", "episode", "state", "action", "reward", "next_state")
_UPDATE_COLUMNS = ("target", "error", "alpha", "before", "after")


@dataclass(frozen=True, eq=False)
class MethodRun:
    problem: PredictionProblem
    history: LearningHistory
    color: str
    title: str  # of its panel
    description: str
    label: str  # on charts
    summary_state: int | None = None  # the state that a Monte Carlo panel explains between substeps

    @property
    def episodes(self) -> Episodes:
        return self.history.data

    @property
    def method(self) -> Method:
        return self.history.method

    # Several cards, and every substep, ask for the same step, and some methods rerun a kernel or a solve
    # for it. These caches refer to `history` and not to `self`, so they create no reference cycle.

    @cached_property
    def get_values(self) -> Callable[[int], FloatArray]:
        """`history.compute_values`, cached for the latest steps."""
        return lru_cache(4)(self.history.compute_values)

    @cached_property
    def get_update(self) -> Callable[[int], UpdateRecord]:
        """`history.get_update`, cached for the latest indices."""
        return lru_cache(2)(self.history.get_update)

    @cached_property
    def color_scale(self) -> float:
        """The value at full saturation. It is constant along the timeline."""
        values = self.problem.true_values
        if values is None or not np.isfinite(values).all():
            values = self.get_values(self.problem.time_step_count)
        return compute_color_scale(np.concatenate([self.history.initial_values, values]))


def create_online_problem(parameters: OnlineParameters) -> PredictionProblem:
    pass_count = 1 if parameters.source_parameters.is_sampled else parameters.pass_count
    return create_problem(parameters.prediction, pass_count)


def create_run(
    parameters: OnlineParameters, problem: PredictionProblem, method: Method, color: str
) -> MethodRun:
    history = run_method(problem, method.name, n=parameters.n, lam=parameters.lam)
    if method.has_eligibility_traces:
        _validate_td_lambda_cost(history)
    uses_complete_returns = "n" in method.hyperparameters and parameters.n == MAX_N
    description = "every reward to the end" if uses_complete_returns else method.description
    return MethodRun(problem, history, color, method.title, description, method.short_label)


def create_online_timeline(
    parameters: OnlineParameters,
    episodes: Episodes,
    count_substeps: Callable[[int], int],
    get_duration: Callable[[Cursor], float],
) -> Timeline:
    """One step for each time step. "replay" names the first step of the last pass."""
    last_step = len(episodes.transition_indices)
    named_steps = {
        "latest": get_latest_episode_step(episodes),
        "replay": min(last_step - last_step // parameters.pass_count + 1, last_step),
    }
    return Timeline(last_step, named_steps, count_substeps, get_duration)


def iterate_update_rows(runs: Iterable[MethodRun]) -> Iterator[TableRow]:
    """A header, then every update of each distinct method."""
    yield [*_TIME_STEP_COLUMNS, *_UPDATE_COLUMNS]
    for method, history in {run.method: run.history for run in runs}.items():
        episodes = history.data
        get_transition = cache(episodes.get_transition)
        episode_numbers = episodes.episode_offsets.searchsorted(history.time_steps, "right")
        transitions = episodes.transition_indices[history.time_steps]
        columns = history.steps, episode_numbers, transitions, *history.numeric_columns
        for step, episode_number, transition, *numbers in iterate_rows(columns):
            state, action, reward, next_state = get_transition(transition)
            yield [method.label, step, episode_number, state, action or "", reward, next_state, *numbers]


def _validate_td_lambda_cost(history: LearningHistory) -> None:
    if (cost := estimate_cost(history.data, history.config, history.gamma)) > MAX_TD_LAMBDA_COST:
        raise InputError(
            "td_lambda_too_costly_for_page",
            t"On a page, TD(λ) would cost about {cost:.2g} updates; the limit is {MAX_TD_LAMBDA_COST:.2g}. "
            t"Lower γ, take fewer episodes, or cut them off.",
        )
