"""Generated models that no lesson was tuned to."""

from dataclasses import replace
from itertools import product

import numpy as np

from sim.mdp import Model

GRID_OFFSETS = {"up": (-1, 0), "right": (0, 1), "down": (1, 0), "left": (0, -1)}


def build_gridworld(height: int, width: int) -> Model:
    """A step has reward −1 and slips to each side with probability 0.1. The last cell is terminal."""
    transitions = []
    for row, column in list(product(range(height), range(width)))[:-1]:
        for action, (dy, dx) in GRID_OFFSETS.items():
            for row_offset, column_offset, probability in ((dy, dx, 0.8), (dx, dy, 0.1), (-dx, -dy, 0.1)):
                next_row = min(max(row + row_offset, 0), height - 1)
                next_column = min(max(column + column_offset, 0), width - 1)
                transitions.append((f"{row},{column}", action, f"{next_row},{next_column}", probability, -1))
    return Model.from_rows(transitions, title=f"{height}×{width} gridworld")


def build_random_model(state_count: int) -> Model:
    """Four actions, each with three random next states, Dirichlet probabilities and normal rewards."""
    rng = np.random.default_rng(0)
    transitions = [
        (str(state), action, str(rng.integers(state_count)), probability, rng.normal())
        for state, action in product(range(state_count), "abcd")
        for probability in rng.dirichlet(np.ones(3))
    ]
    return Model.from_rows(transitions, title=f"{state_count} random states")


def build_sparse_model(
    state_count: int, actions: str = "ab", terminal_count: int = 0, seed: int = 0
) -> Model:
    """Three random next states for each action. Its numbers are short, so 20,000 states fit in a link."""
    rng = np.random.default_rng(seed)
    transitions = [
        (str(state), action, str(rng.integers(state_count)), probability, int(rng.integers(-3, 4)))
        for state, action in product(range(state_count - terminal_count), actions or [None])
        for probability in (0.5, 0.3, 0.2)
    ]
    return Model.from_rows(transitions, title=f"{state_count:,} random states, {len(actions)} actions")


def build_three_state_model() -> Model:
    transitions = [
        ("fresh", "work", "tired", 0.7, 2),
        ("fresh", "work", "fresh", 0.3, 2),
        ("fresh", "rest", "fresh", 1, 0),
        ("tired", "work", "done", 1, 1),
        ("tired", "rest", "fresh", 0.6, -3),
        ("tired", "rest", "tired", 0.4, -3),
    ]
    return Model.from_rows(transitions, title="3 states")


def build_taxi_model() -> Model:
    import gymnasium  # slow to import, and no other model needs it

    return replace(Model.from_gymnasium(gymnasium.make("Taxi-v4")), title="Taxi")
