"""A model as SVG: a network, a grid or, if it is too large for those, an overview."""

from sim.common.cache import memoize
from sim.mdp import Model
from sim.rendering.graph.base import Graph
from sim.rendering.graph.cells import find_grid_cells
from sim.rendering.graph.grid import GridGraph, select_cell_layout
from sim.rendering.graph.layout.dragging import move_state
from sim.rendering.graph.layout.search import find_layout, find_pinned_layout
from sim.rendering.graph.network import NetworkGraph
from sim.rendering.graph.overlay import BackupArrow, BellmanOperator, GraphOverlay, compute_color_scale
from sim.rendering.graph.overview import OverviewGraph

__all__ = [
    "BackupArrow",
    "BellmanOperator",
    "Graph",
    "GraphOverlay",
    "build_graph",
    "compute_color_scale",
    "move_state",
]


@memoize
def build_graph(
    model: Model,
    width: int = 640,
    height: int = 300,
    has_notes: bool = False,
    has_action_values: bool = False,
    is_draggable: bool = False,
) -> Graph:
    """The kind of graph that suits `model`. `has_notes` and `has_action_values` reserve space for labels.

    If `is_draggable`, states stay exactly where `move_state` put them; otherwise they fill the canvas.
    """
    size = complex(width, height)
    if (cells := find_grid_cells(model)) is not None:
        cell_layout = select_cell_layout(cells, size, has_action_values and bool(model.actions))
        return GridGraph(model, cells, cell_layout) if cell_layout else OverviewGraph(model, size)
    layout = find_pinned_layout(model, size, has_notes, has_action_values) if is_draggable else None
    layout = layout or find_layout(
        model, size, has_notes, has_action_values, allow_enlargement=not is_draggable
    )
    return NetworkGraph(model, layout) if layout else OverviewGraph(model, size)
