"""The selected state and entry of P, and the clicks that select them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from sim.common.arrays import FloatArray
from sim.common.expressions import Name, Symbol, Term
from sim.lessons.shared.trajectories.parameters import TrajectoryParameters
from sim.mdp import Model
from sim.rendering.controls import create_click_attributes
from sim.rendering.graph import GraphOverlay
from sim.rendering.graph.click_map import ClickMap
from sim.rendering.markup import AttributeValue
from sim.rendering.matrix import IndexWindow, compute_index_window, compute_successors, format_probability

SUCCESSOR_COLORS = ("purple", "teal", "crimson", "amber", "positive", "negative")


class Successor(NamedTuple):
    """An entry of P. In an MDP it sums the transitions of several actions."""

    probability: float
    link: str
    transitions: Sequence[int]


@dataclass(frozen=True)
class Selection:
    """The selected entry is P(`source_state`, `next_state`)."""

    model: Model
    state: int  # may be terminal
    source_state: int  # `state`, or the most probable start state if `state` is terminal
    next_state: int
    successors: Mapping[int, Successor] = field(compare=False)  # of `source_state`, by next state

    @property
    def source_name(self) -> str:
        return self.model.states[self.source_state]

    @property
    def next_name(self) -> str:
        return self.model.states[self.next_state]

    @property
    def entry(self) -> Successor:
        return self.successors[self.next_state]

    @cached_property
    def successor_colors(self) -> dict[int, str]:
        """By next state, for the first few successors. `next_state` is always one of them."""
        states = list(islice(self.successors, len(SUCCESSOR_COLORS)))
        if self.next_state not in states:
            states[-1] = self.next_state
        return dict(zip(states, SUCCESSOR_COLORS, strict=False))

    @cached_property
    def transition_colors(self) -> dict[int, str]:
        return {
            transition: color
            for next_state, color in self.successor_colors.items()
            for transition in self.successors[next_state].transitions
        }

    @cached_property
    def matrix_window(self) -> IndexWindow:
        return compute_index_window(len(self.model.states), self.source_state)

    @cached_property
    def click_map(self) -> ClickMap:
        """For a graph on which a click selects a nonterminal state or a transition."""
        return ClickMap(self.model, _create_nonterminal_attributes, create_transition_attributes)

    def create_overlay(self, token_transition: int | None, step: int) -> GraphOverlay:
        """Highlights `source_state` and its transitions while an episode plays."""
        return GraphOverlay(
            token_transition=token_transition,
            animation_key=str(step),
            state_colors={self.source_state: "neutral"},
            transition_colors=self.transition_colors,
            click_attributes=self.click_map,
        )

    def build_entry_symbol(self, letter: str = "P") -> Term:
        symbol = Symbol(letter, Name(self.source_name), Name(self.next_name))
        return Term(symbol, self.successor_colors[self.next_state], self.entry.link)

    def build_probability_term(self, next_state: int) -> Term:
        successor, color = self.successors[next_state], self.successor_colors.get(next_state, "neutral")
        return Term(format_probability(successor.probability), color, successor.link)


def create_selection(
    trajectories: TrajectoryParameters, state: int | None, next_state: int | None
) -> Selection:
    """`state` defaults to the most probable start state, and `next_state` to the first successor."""
    model, start_state = trajectories.model, int(trajectories.start_probabilities.argmax())
    state = start_state if state is None else state
    source_state = start_state if model.terminal[state] else state
    successors = find_successors(model, trajectories.action_probabilities, source_state)
    if next_state is None or next_state not in successors:
        next_state = next(iter(successors))
    return Selection(model, state, source_state, next_state, successors)


def find_successors(model: Model, action_probabilities: FloatArray, state: int) -> dict[int, Successor]:
    """The row of P for `state`, by next state."""
    transitions = defaultdict(list)
    for state_action in model.get_state_actions(state):
        for transition in model.get_transitions(state_action):
            transitions[int(model.next_state_indices[transition])].append(transition)
    return {
        next_state: Successor(probability, link, transitions[next_state])
        for next_state, (probability, link) in compute_successors(model, action_probabilities, state).items()
    }


def create_state_attributes(model: Model, state: int) -> dict[str, AttributeValue]:
    """Attributes that make a click select `state`."""
    return create_click_attributes(state=model.states[state], to="", past="")


def create_entry_attributes(model: Model, state: int, next_state: int) -> dict[str, AttributeValue] | None:
    """Attributes that make a click select an entry of P; None if `state` is terminal."""
    if model.terminal[state]:
        return None
    name, next_name = model.states[state], model.states[next_state]
    attributes = create_click_attributes(state=name, to=next_name, past="")
    return attributes | {"aria_description": f"{name} → {next_name}"}


def create_transition_attributes(model: Model, transition: int) -> dict[str, AttributeValue] | None:
    state, next_state = int(model.state_indices[transition]), int(model.next_state_indices[transition])
    return create_entry_attributes(model, state, next_state)


def _create_nonterminal_attributes(model: Model, state: int) -> dict[str, AttributeValue] | None:
    return None if model.terminal[state] else create_state_attributes(model, state)
