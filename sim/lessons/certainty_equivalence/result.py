"""The result, timeline and CSV rows that both tabs share."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from sim.lessons.certainty_equivalence.parameters import Parameters
from sim.lessons.shared.episodes.timeline import create_episode_timeline, get_step_duration
from sim.lessons.shared.prediction.problem import PredictionProblem, create_problem, run_method
from sim.lessons.shared.state_selection import find_selected_state
from sim.prediction import LearningHistory, estimate_model
from sim.rendering.graph import compute_color_scale
from sim.runtime.lesson import TableRow, Timeline

COMPARED_METHODS = ("certainty_equivalence", "first_visit_mc", "td")
_TRANSITION_COLUMNS = ("state", "action", "next_state", "tries", "arrivals")
_ESTIMATE_COLUMNS = ("probability", "reward", "weight", "value")


@dataclass(frozen=True, eq=False)
class CertaintyEquivalenceResult:
    problem: PredictionProblem
    selected_state: int | None

    @cached_property
    def histories(self) -> list[LearningHistory]:
        """One for each of COMPARED_METHODS."""
        return [run_method(self.problem, name) for name in COMPARED_METHODS]

    @cached_property
    def color_scale(self) -> float:
        """The value at full saturation. It is constant along the timeline."""
        values = self.problem.true_values
        if values is None or not np.isfinite(values).all():
            values = self.histories[0].compute_values(self.problem.time_step_count)
        return compute_color_scale(values)


def compute_result(parameters: Parameters) -> CertaintyEquivalenceResult:
    problem = create_problem(parameters.prediction)
    return CertaintyEquivalenceResult(
        problem, find_selected_state(problem.source.model, parameters.state_name)
    )


def create_timeline(result: CertaintyEquivalenceResult) -> Timeline:
    episodes = result.problem.episodes
    return replace(create_episode_timeline(episodes), get_duration=partial(get_step_duration, episodes))


def iterate_rows(result: CertaintyEquivalenceResult) -> Iterator[TableRow]:
    """The empirical model of all the episodes, with each state's value."""
    problem = result.problem
    empirical_model = estimate_model(problem.episodes)
    values = empirical_model.compute_values(problem.gamma, problem.initial_values).tolist()
    value_by_state = dict(zip(problem.episodes.states, values, strict=True))
    yield [*_TRANSITION_COLUMNS, *_ESTIMATE_COLUMNS]
    for (state, action), estimate in empirical_model.state_actions.items():
        for next_state, count in estimate.next_state_counts.items():
            yield [
                state,
                action or "",
                next_state,
                estimate.visit_count,
                count,
                estimate.next_state_probabilities[next_state],
                estimate.mean_reward,
                estimate.action_probability,
                value_by_state[state],
            ]
