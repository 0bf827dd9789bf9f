"""Moving one state while the others keep their positions."""

from dataclasses import replace

import numpy as np

from sim.common.errors import validate_number
from sim.mdp import Model
from sim.rendering.graph.cells import find_grid_cells
from sim.rendering.graph.geometry import compute_radial_directions
from sim.rendering.graph.layout.obstacles import ObstacleMap
from sim.rendering.graph.layout.search import compute_min_spacing, find_layout, find_pinned_layout

MAX_ATTEMPTS = 4


def move_state(model: Model, state: int, x: float, y: float, width: int = 640, height: int = 300) -> Model:
    """The model with `state` at (x, y) in the viewBox of `build_graph(…, is_draggable=True)`.

    Its positions become pixel coordinates within `width` × `height`. A point on another state or outside
    the canvas snaps to the nearest free one. If no layout results, or for a grid, `model` is returned.
    """
    size = complex(width, height)
    target = complex(validate_number("x", x, -1e9, 1e9), validate_number("y", y, -1e9, 1e9))
    is_grid = find_grid_cells(model) is not None
    layout = None if is_grid else find_pinned_layout(model, size) or find_layout(model, size)
    if not layout:
        return model
    centers = np.array([node.center for node in layout.state_nodes])
    radius, scale = max(node.radius for node in layout.state_nodes), layout.size.real / width
    margin = radius + 4
    upper_bounds = [width * scale - margin, height * scale - margin]
    target = complex(*np.clip([target.real, target.imag], margin, upper_bounds))

    candidates = np.append(target, target + np.outer(np.arange(10, 200, 10), compute_radial_directions(24)))
    distances = abs(candidates[:, None] - np.delete(centers, state)).min(axis=1, initial=np.inf)
    is_free = distances > compute_min_spacing(radius, bool(model.actions)) + 1
    candidates = candidates[is_free & (ObstacleMap(layout.size).compute_insets(candidates) > margin - 1)]
    for _ in range(MAX_ATTEMPTS):
        if not len(candidates):
            break
        centers[state] = candidates[0]
        positions = [(point.real, point.imag) for point in (centers / scale).round(2).tolist()]
        moved_model = replace(model, positions=dict(zip(model.states, positions, strict=True)), grid=False)
        if find_pinned_layout(moved_model, size):
            return moved_model
        candidates = candidates[abs(candidates - candidates[0]) > radius]
    return model
