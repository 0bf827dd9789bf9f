"""The empirical model at one step, indexed by the state-actions of the source's model."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from sim.common.arrays import FloatArray, IntArray
from sim.common.diagnostics import Diagnostic
from sim.lessons.shared.episodes.graphs import remove_forced_actions
from sim.lessons.shared.episodes.timeline import get_first_state, get_latest_transition
from sim.lessons.shared.prediction.problem import PredictionProblem
from sim.mdp import Model
from sim.prediction import estimate_model, evaluate, truncate_episodes
from sim.prediction.certainty_equivalence import EmpiricalModel

ESTIMATE_COLOR = "purple"


class Successor(NamedTuple):
    """An observed next state of a state-action."""

    state: int
    transition_count: int  # n(s, a, s′)
    link: str  # the data-link of its transitions, of which there is one for each reward


class StateActionCounts(NamedTuple):
    visit_count: int  # N(s, a)
    reward_sum: float
    successors: tuple[Successor, ...]


@dataclass(frozen=True, eq=False)
class ModelEstimate:
    """The counts after `step` time steps, and the exact values of the model that they define."""

    problem: PredictionProblem
    step: int
    empirical_model: EmpiricalModel
    state_action_counts: IntArray  # [state_action]: N(s, a)
    values: FloatArray  # [state]
    notices: tuple[Diagnostic, ...]
    latest_transition: int | None  # None at step 0

    @property
    def model(self) -> Model:
        return self.problem.source.model

    def count_state_action(self, state_action: int) -> StateActionCounts:
        transitions = self.model.get_transitions(state_action)
        start, stop = transitions.start, transitions.stop
        counts, successors = self.empirical_model.transition_counts[start:stop], dict[int, Successor]()
        next_states = self.model.next_state_indices[start:stop].tolist()
        for transition, state, new_count in zip(transitions, next_states, counts.tolist(), strict=True):
            if not new_count:
                continue
            _, count, link = successors.get(state, (state, 0, ""))
            count += int(new_count)
            successors[state] = Successor(state, count, f"{link} r{transition}".lstrip())
        visit_count = int(self.state_action_counts[state_action])
        reward_sum = float(counts @ self.model.rewards[start:stop])
        return StateActionCounts(visit_count, reward_sum, tuple(successors.values()))

    def get_names(self, state_action: int) -> tuple[str, ...]:
        """The state's name, and the action's if there is one.

        Without a known model, a state with no data has only a placeholder action, which is omitted.
        """
        model, source = self.model, self.problem.source
        state_name = model.states[model.state_action_states[state_action]]
        observed = source.observed_transitions
        if model.actions and (
            source.is_model_known or observed is None or model.transition_offsets[state_action] in observed
        ):
            return state_name, model.actions[model.state_action_actions[state_action]]
        return (state_name,)

    @cached_property
    def has_action_nodes(self) -> bool:
        return bool(remove_forced_actions(self.model).actions)

    def format_link_key(self, state_action: int) -> str:
        """The data-link of its action node, or of its state if the graph has no action nodes."""
        if self.has_action_nodes:
            return f"c{state_action}"
        return f"s{self.model.state_action_states[state_action]}"


def compute_estimate(problem: PredictionProblem, step: int) -> ModelEstimate:
    episodes = truncate_episodes(problem.episodes, step)
    empirical_model = estimate_model(episodes)
    evaluation = evaluate(episodes, "certainty_equivalence", problem.gamma, initial=problem.initial_values)
    return ModelEstimate(
        problem,
        step,
        empirical_model,
        np.add.reduceat(empirical_model.transition_counts, problem.source.model.transition_offsets[:-1]),
        evaluation.history.final[0],
        evaluation.notices,
        get_latest_transition(episodes, step),
    )


def select_state_action(estimate: ModelEstimate, selected_state: int | None) -> int:
    """The state-action to explain: the latest one, or else the most visited one of `selected_state`."""
    model, episodes, transition = estimate.model, estimate.problem.episodes, estimate.latest_transition
    if transition is not None and selected_state in (None, model.state_indices[transition]):
        return int(model.transition_state_actions[transition])
    state = get_first_state(episodes, model.start) if selected_state is None else selected_state
    return max(model.get_state_actions(state), key=estimate.state_action_counts.__getitem__)
