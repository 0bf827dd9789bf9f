"""Certainty equivalence: the maximum-likelihood model of the observed transitions, treated as exact."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from sim.common.arrays import BoolArray, FloatArray, IntArray
from sim.mdp import NO_ACTION, Model
from sim.mdp.episodes import Episodes
from sim.planning import compute_state_values


class StateActionEstimate(NamedTuple):
    """The counts and estimates for one state-action pair."""

    visit_count: int  # N(s, a)
    next_state_counts: dict[str, int]  # n(s, a, s′)
    next_state_probabilities: dict[str, float]  # P̂(s′ | s, a)
    mean_reward: float  # r̂(s, a)
    action_probability: float  # N(s, a) / N(s)


class ModelBackup(NamedTuple):
    """The terms of V(s) = mean_reward + γ Σ next_state_counts[s′] / visit_count · V(s′)."""

    visit_count: int
    mean_reward: float
    next_state_counts: Counter[int]  # by state index, excluding transitions that terminated an episode


@dataclass(frozen=True, eq=False, repr=False)
class EmpiricalModel:
    """Counts of the transitions of `data`. For sampled episodes, those are the true model's transitions."""

    data: Episodes
    transition_counts: IntArray  # [transition]
    termination_counts: IntArray  # [transition]: the occurrences that terminated an episode

    @cached_property
    def visit_counts(self) -> IntArray:
        """[state]: N(s)."""
        return self.sum_by_state(self.transition_counts).astype(np.int64)

    @cached_property
    def state_action_counts(self) -> IntArray:
        """[transition]: N(s, a) of its state-action pair."""
        keys = self.data.state_indices * (len(self.data.actions) + 1) + self.data.action_indices
        state_actions = np.unique(keys, return_inverse=True)[1]
        return np.bincount(state_actions, self.transition_counts)[state_actions].astype(np.int64)

    @property
    def continuation_counts(self) -> IntArray:
        """[transition]: the occurrences that did not terminate an episode."""
        return self.transition_counts - self.termination_counts

    @cached_property
    def probabilities(self) -> FloatArray:
        """[transition]: P̂(r, s′ | s, a); NaN if N(s, a) = 0."""
        totals = self.state_action_counts
        return np.divide(self.transition_counts, totals, np.full(len(totals), np.nan), where=totals > 0)

    @cached_property
    def reached_without_data(self) -> BoolArray:
        """[state]: nonterminal and reached, but with N(s) = 0, so that it keeps its initial value."""
        entry_counts = np.bincount(
            self.data.next_state_indices, self.continuation_counts, len(self.data.states)
        )
        return (entry_counts > 0) & (self.visit_counts == 0) & ~self.data.terminal

    @cached_property
    def state_actions(self) -> dict[tuple[str, str | None], StateActionEstimate]:
        """{(state, action): estimate} for the pairs with N(s, a) > 0, in state order."""
        data, observed = self.data, np.flatnonzero(self.transition_counts)
        sort_keys = (data.next_state_indices, data.action_indices, data.state_indices)
        groups: dict[tuple[int, int], list[int]] = {}
        for index in observed[np.lexsort([key[observed] for key in sort_keys])]:
            groups.setdefault((data.state_indices[index], data.action_indices[index]), []).append(index)
        return {
            (data.states[state], None if action == NO_ACTION else data.actions[action]): (
                self._estimate_state_action(transitions)
            )
            for (state, action), transitions in groups.items()
        }

    def sum_by_state(self, weights: FloatArray | IntArray) -> FloatArray:
        """[state]: the sum of `weights` [transition] over its outgoing transitions."""
        return np.bincount(self.data.state_indices, weights, len(self.data.states)).astype(np.float64)

    def compute_backup(self, state: int) -> ModelBackup:
        """The terms of the Bellman equation of `state`, which must have N(s) > 0."""
        data = self.data
        transitions = np.flatnonzero((data.state_indices == state) & (self.transition_counts > 0))
        counts, next_state_counts = self.transition_counts[transitions], Counter[int]()
        for index, count in zip(transitions, counts - self.termination_counts[transitions], strict=True):
            if count:
                next_state_counts[int(data.next_state_indices[index])] += int(count)
        visit_count = int(counts.sum())
        mean_reward = float(counts @ data.rewards[transitions]) / visit_count
        return ModelBackup(visit_count, mean_reward, next_state_counts)

    def compute_values(self, gamma: float, initial_values: FloatArray) -> FloatArray:
        """[state]: the exact values of this model. A state with N(s) = 0 keeps its initial value."""
        data, end_state = self.data, len(self.visit_counts)
        # Build a reward process with an extra terminal state. A state with no data enters it at once,
        # with its initial value as the reward.
        continues, terminates = self.continuation_counts > 0, self.termination_counts > 0
        unvisited = np.flatnonzero(self.visit_counts == 0)
        states = np.concatenate([data.state_indices[continues], data.state_indices[terminates], unvisited])
        next_states = np.concatenate(
            [data.next_state_indices[continues], np.full(terminates.sum() + len(unvisited), end_state)]
        )
        counts = np.concatenate(
            [
                self.continuation_counts[continues],
                self.termination_counts[terminates],
                np.ones(len(unvisited)),
            ]
        )
        rewards = np.concatenate(
            [data.rewards[continues], data.rewards[terminates], initial_values[unvisited]]
        )
        order = states.argsort(kind="stable")
        model = Model(
            states=(*data.states, ""),
            actions=(),
            start=np.zeros(end_state + 1),
            state_indices=states[order],
            action_indices=np.full(len(states), NO_ACTION),
            next_state_indices=next_states[order],
            probabilities=(counts / np.maximum(self.visit_counts, 1)[states])[order],
            rewards=rewards[order],
            action_offsets=np.append(np.arange(end_state + 1), end_state),
            transition_offsets=states[order].searchsorted(np.arange(end_state + 1)),
        )
        values = compute_state_values(model, gamma, np.ones(end_state))[:end_state]
        return np.where(self.visit_counts > 0, values, initial_values)

    def _estimate_state_action(self, transitions: list[int]) -> StateActionEstimate:
        data, visit_count = self.data, int(self.state_action_counts[transitions[0]])
        next_state_counts: dict[str, int] = {}
        for index in transitions:
            name = data.states[data.next_state_indices[index]]
            next_state_counts[name] = next_state_counts.get(name, 0) + int(self.transition_counts[index])
        return StateActionEstimate(
            visit_count,
            next_state_counts,
            {name: count / visit_count for name, count in next_state_counts.items()},
            float(self.transition_counts[transitions] @ data.rewards[transitions]) / visit_count,
            visit_count / int(self.visit_counts[data.state_indices[transitions[0]]]),
        )


def estimate_model(data: Episodes, step: int | None = None, start_step: int = 0) -> EmpiricalModel:
    """Count the time steps in range(start_step, step). By default, count all of them."""
    step = len(data.transition_indices) if step is None else max(step, 0)
    episode_ends = data.episode_offsets[1:]
    ended = slice(*episode_ends.searchsorted([start_step, step], side="right"))
    terminal_transitions = data.transition_indices[episode_ends[ended][data.finished[ended]] - 1]
    transition_count = len(data.state_indices)
    return EmpiricalModel(
        data,
        np.bincount(data.transition_indices[start_step:step], minlength=transition_count),
        np.bincount(terminal_transitions, minlength=transition_count),
    )
