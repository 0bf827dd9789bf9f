"""Validate parsed steps against a model, and fill in the fields that the text omits."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from sim.common.diagnostics import Diagnostic
from sim.common.errors import InputError, create_unknown_name_error, quote_value
from sim.formats.end_state import choose_end_state_name, is_end_keyword
from sim.mdp import Model, Row, format_name_list
from sim.mdp.episodes import Episodes, Step
from sim.mdp.gymnasium_input import END_STATE


class ModelLookup:
    """A model's transitions, indexed by state and next state."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self.terminal_states = {model.states[index] for index in np.flatnonzero(model.terminal)}
        self.actions = set(model.actions)
        self._end_state = choose_end_state_name(model.state_index_by_name)
        # A next state of None matches every terminal state.
        self._transitions: dict[tuple[str, str | None], list[Row]] = defaultdict(list)
        for row in model.rows:
            self._transitions[row.state, row.next_state].append(row)
            if row.next_state in self.terminal_states:
                self._transitions[row.state, None].append(row)

    def is_terminal(self, state: str) -> bool:
        """A name that the model lacks is an end keyword, so it is terminal too."""
        return state in self.terminal_states or state not in self.model.state_index_by_name

    def has_transition(self, step: Step) -> bool:
        return bool(self._find_transitions(*step))

    def resolve_step(
        self, state: str, action: str | None, reward: float | None, next_state: str | None
    ) -> Step:
        """The step, with each None replaced from the model. A `next_state` of None is any terminal state."""
        self.model.get_state_index(state)  # raises for an unknown state
        if state in self.terminal_states:
            state = quote_value(state)
            raise InputError(
                "step_from_terminal_state", t"{state} is terminal in the model, so no step leaves it."
            )
        if action is not None and self.actions and action not in self.actions:
            raise create_unknown_name_error("action", action, self.model.actions)
        model_next_state = next_state if next_state in self.model.state_index_by_name else None
        if next_state and not model_next_state and not is_end_keyword(next_state):
            raise create_unknown_name_error("state", next_state, self.model.states)

        transitions = self._find_transitions(state, action, reward, model_next_state)
        if reward is None:
            if not transitions:
                raise _create_missing_transition_error(state, action, next_state or END_STATE)
            if len({row.reward for row in transitions}) > 1:
                raise _create_ambiguous_reward_error(state, action, next_state or END_STATE)
            reward = transitions[0].reward
        if action is None and len({row.action for row in transitions}) == 1:
            action = transitions[0].action
        if len({row.next_state for row in transitions}) == 1:
            next_state = transitions[0].next_state
        return Step(state, action, reward, next_state or self._end_state)

    def annotate_episodes(self, data: Episodes) -> Episodes:
        """`data` with the model's terminal states, and a notice of the transitions that the model lacks."""
        notices = list(data.notices)
        if unmatched_indices := np.flatnonzero(data.match_model_transitions(self.model) < 0).tolist():
            steps = map(data.get_transition, unmatched_indices)
            transitions = format_name_list([f"{x.state} → {x.next_state} for {x.reward:g}" for x in steps])
            notices.append(
                Diagnostic(
                    "transitions_not_in_model", t"Read as written, though not in the model: {transitions}."
                )
            )
        terminal = np.array([self.is_terminal(state) for state in data.states], dtype=np.bool_)
        return replace(data, terminal=terminal, notices=tuple(notices))

    def _find_transitions(
        self, state: str, action: str | None, reward: float | None, next_state: str | None
    ) -> list[Row]:
        return [
            row
            for row in self._transitions.get((state, next_state), ())
            if (action is None or row.action in (None, action)) and reward in (None, row.reward)
        ]


def _create_missing_transition_error(state: str, action: str | None, next_state: str) -> InputError:
    state, next_state = quote_value(state), quote_value(next_state)
    if not action:
        return InputError("no_such_transition", t"the model has no transition from {state} to {next_state}.")
    action = quote_value(action)
    return InputError(
        "no_such_action_transition",
        t"the model has no transition from {state} to {next_state} under {action}.",
    )


def _create_ambiguous_reward_error(state: str, action: str | None, next_state: str) -> InputError:
    state, next_state = quote_value(state), quote_value(next_state)
    if not action:
        return InputError(
            "ambiguous_reward",
            t"the model has more than one reward from {state} to {next_state}, so write the rewards too.",
        )
    action = quote_value(action)
    return InputError(
        "ambiguous_action_reward",
        t"the model has more than one reward from {state} to {next_state} under {action}, "
        t"so write the rewards too.",
    )
