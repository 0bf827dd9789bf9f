"""Models of up to 100 states, in the shapes that are hardest to lay out."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

import numpy as np

from sim.mdp import Model
from tests.support.models import build_sparse_model


def build_dense_model(state_count: int, action_count: int = 0) -> Model:
    """A complete graph. With actions, each transition has its own reward."""
    actions = [f"a{index}" for index in range(action_count)] or [None]
    transitions = [
        (f"S{state}", action, f"S{next_state}", 1 / state_count, state - next_state if action else 0)
        for state, action, next_state in product(range(state_count), actions, range(state_count))
    ]
    return Model.from_rows(transitions, title=f"Dense, {state_count} states, {action_count} actions")


def build_walk(state_count: int) -> Model:
    transitions = [
        (f"S{i}", None, f"S{max(j, 0)}", 0.5, -1) for i in range(state_count - 1) for j in (i - 1, i + 1)
    ]
    return Model.from_rows(transitions, title=f"Walk, {state_count} states")


def build_star(state_count: int) -> Model:
    transitions = [("hub", None, f"S{i}", 1 / (state_count - 1), i) for i in range(1, state_count)]
    transitions += [(f"S{i}", None, "hub", 1, 0) for i in range(2, state_count)]
    return Model.from_rows(transitions, title=f"Star, {state_count} states")


def build_parallel_model(transition_count: int, next_state: str) -> Model:
    """`transition_count` transitions from A to `next_state` that differ only in their rewards."""
    transitions = [
        ("A", None, next_state, 1 / (transition_count + 1), reward) for reward in range(transition_count)
    ]
    transitions.append(("A", None, "End", 1 / (transition_count + 1), 0))
    return Model.from_rows(transitions, title=f"{transition_count} transitions from A to {next_state}")


def build_bandit(action_count: int) -> Model:
    transitions = [
        ("A", f"arm {index}", outcome, 0.5, index * (outcome == "Win"))
        for index, outcome in product(range(action_count), ("Win", "Loss"))
    ]
    return Model.from_rows(transitions, title=f"Bandit, {action_count} actions")


def add_positions(model: Model) -> Model:
    """Random positions in pixels, as dragging would leave them."""
    points = np.random.default_rng(0).uniform((40, 40), (560, 340), (len(model.states), 2)).tolist()
    positions = dict(zip(model.states, map(tuple, points), strict=True))
    return replace(model, positions=positions, title=f"{model.title}, with positions")


def lengthen_names(model: Model) -> Model:
    states = tuple(f"{'A very long name ' * 5}{name}" for name in model.states)
    return replace(model, states=states, title=f"{model.title}, with long names")


def generate_shapes() -> Iterator[Model]:
    yield from (build_dense_model(count) for count in (2, 6, 8, 10, 100))
    yield from (build_dense_model(*counts) for counts in ((2, 30), (5, 4), (40, 4)))
    yield from (
        build_sparse_model(count, actions, 1) for count in (10, 20, 40, 100) for actions in ("", "ab")
    )
    yield from (build(count) for build in (build_walk, build_star) for count in (16, 40, 100))
    yield from (build_parallel_model(count, name) for count in (15, 119, 1000) for name in "AB")
    yield from (build_bandit(count) for count in (10, 60, 500))
    yield from map(add_positions, (build_dense_model(8), build_bandit(20), build_sparse_model(12, "", 1)))
    yield from map(lengthen_names, (build_dense_model(6), build_sparse_model(100, "ab", 1)))
