"""Preserves the positions of states when a model is edited."""

from dataclasses import replace

import numpy as np

from sim.mdp import Model
from sim.rendering.graph.layout.search import find_pinned_layout

GRAPH_WIDTH, GRAPH_HEIGHT = 680, 440
MARGIN = 70
PREFERRED_CLEARANCE = 170  # between a new state and the nearest existing one
MAX_CANDIDATES = 3


def inherit_positions(old: Model, new: Model) -> Model:
    """A copy of `new` with the positions, the grid flag and the credit of `old`."""
    positions = {
        name: position for name, position in old.positions.items() if name in new.state_index_by_name
    }
    new = replace(new, positions=positions, grid=old.grid, credit=old.credit)
    unpositioned_states = [name for name in new.states if name not in positions]
    if positions and len(unpositioned_states) == 1 and not old.grid and _has_pinned_layout(old):
        return _assign_position(new, unpositioned_states[0])
    return new


def _assign_position(model: Model, name: str) -> Model:
    """Put the state `name` near its neighbors, without moving them. Returns `model` if no candidate fits."""
    x_values = np.arange(MARGIN, GRAPH_WIDTH - MARGIN + 1, 45)
    y_values = np.arange(MARGIN, GRAPH_HEIGHT - MARGIN + 1, 50)
    candidates = (x_values + 1j * y_values[:, None]).ravel()
    occupied_positions = np.array([complex(*position) for position in model.positions.values()])
    clearances = abs(candidates[:, None] - occupied_positions).min(axis=1).clip(max=PREFERRED_CLEARANCE)
    edges = ((row.state, row.next_state) for row in model.rows)
    neighbors = {state for edge in edges if name in edge for state in edge} - {name}
    edge_lengths = sum(abs(candidates - complex(*model.positions[state])) for state in sorted(neighbors))
    ranking = np.argsort(edge_lengths / 4 - clearances, kind="stable")
    for candidate in candidates[ranking[:MAX_CANDIDATES]].tolist():
        positioned_model = replace(
            model, positions={**model.positions, name: (candidate.real, candidate.imag)}
        )
        if _has_pinned_layout(positioned_model):
            return positioned_model
    return model


def _has_pinned_layout(model: Model) -> bool:
    return bool(find_pinned_layout(model, complex(GRAPH_WIDTH, GRAPH_HEIGHT)))
