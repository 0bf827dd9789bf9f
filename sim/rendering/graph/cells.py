"""States on a lattice. A cell is a complex number column + row·i, counted from 0."""

import numpy as np

from sim.mdp import Model
from sim.rendering.graph.geometry import PointArray


def find_grid_cells(model: Model) -> PointArray | None:
    """[state]: its cell, or None unless `model` is a grid with a distinct cell for every state."""
    if not model.grid or any(name not in model.positions for name in model.states):
        return None
    cells = np.array([complex(*model.positions[name]) for name in model.states]).round()
    cells -= complex(cells.real.min(), cells.imag.min())
    return cells if len(np.unique(cells)) == len(cells) else None


def compute_row_major_cells(count: int, aspect_ratio: float) -> PointArray:
    """`count` cells in row-major order, in a block with about `aspect_ratio` columns for each row."""
    rows, columns = np.divmod(np.arange(count), int(np.ceil(np.sqrt(count * aspect_ratio))))
    return columns + 1j * rows


def compute_grid_shape(cells: PointArray) -> complex:
    """The number of columns + the number of rows·i."""
    return complex(cells.real.max() + 1, cells.imag.max() + 1)


def infer_action_directions(model: Model, cells: PointArray) -> list[complex]:
    """[action]: its most common unit step, whatever its name. Empty unless all actions' steps differ."""
    displacements = cells[model.next_state_indices] - cells[model.state_indices]
    weighted_steps = np.where(abs(displacements) == 1, displacements, 0) * model.probabilities
    totals = [complex(weighted_steps[model.action_indices == i].sum()) for i in range(len(model.actions))]
    directions = [max((1, -1, 1j, -1j), key=lambda direction: (total / direction).real) for total in totals]
    return directions if len(set(directions)) == len(directions) else []
