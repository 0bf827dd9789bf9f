"""Edge routing: each curve is the cheapest of a fixed set of candidates, given the curves before it."""

import numpy as np

from sim.common.arrays import FloatArray
from sim.rendering.graph.geometry import (
    ARROWHEAD_LENGTH,
    Curve,
    Node,
    PointArray,
    compute_radial_directions,
    normalize_vectors,
    sample_curves,
)
from sim.rendering.graph.layout.budget import WorkBudget
from sim.rendering.graph.layout.obstacles import ObstacleMap

# The offset of a curve's control point from its chord, relative to the chord. Positive is to its left.
BENDS = np.array([0, *(sign * bend for bend in (0.1, 0.18, 0.27, 0.38, 0.5, 0.65, 0.85) for sign in (1, -1))])
SAMPLE_PARAMETERS = np.linspace(0, 1, 25)


def compute_arcs(source: Node, target: Node, has_arrowhead: bool = True) -> PointArray:
    """[bend, 4]: the control points of a curve between two nodes' boundaries, for each of BENDS."""
    chord = target.center - source.center
    midpoint = (source.center + target.center + (source.radius - target.radius) * chord / abs(chord)) / 2
    apex = midpoint - 1j * chord * BENDS
    start = source.compute_boundary_points(normalize_vectors(apex - source.center))
    end_offset = ARROWHEAD_LENGTH + 1 if has_arrowhead else 0
    end = target.compute_boundary_points(normalize_vectors(apex - target.center), end_offset)
    return np.stack([start, start + (apex - start) * 2 / 3, end + (apex - end) * 2 / 3, end], axis=1)


def compute_self_loops(node: Node, length: float) -> PointArray:
    """[16, 4]: the control points of self-loops around `node`, clockwise from the top."""
    directions, rotation = compute_radial_directions(16), np.exp(0.42j)
    control_offset = (node.radius + length) * np.exp(0.56j)
    start = node.compute_boundary_points(directions / rotation)
    end = node.compute_boundary_points(directions * rotation, ARROWHEAD_LENGTH + 1)
    controls = [node.center + directions * offset for offset in (control_offset.conjugate(), control_offset)]
    return np.stack([start, *controls, end], axis=1)


class EdgeRouter:
    """Routes edges one at a time. `collision_count` counts those that could not avoid a node."""

    def __init__(self, size: complex, nodes: list[Node], budget: WorkBudget) -> None:
        self.nodes, self.budget = nodes, budget
        self.edge_obstacles = ObstacleMap(size)
        self.collision_count = 0

    def route_edge(
        self, source: Node, target: Node, preferred_bend: float = 0, has_arrowhead: bool = True
    ) -> Curve:
        if source == target:
            candidates = np.vstack([compute_self_loops(source, 56), compute_self_loops(source, 88)])
            indices = np.arange(32)  # prefer axis-aligned loops, then the top, then short ones
            costs = 0.6 * (indices % 4 > 0) + 0.1 * (indices % 16 > 0) + 4 * (indices > 15)
            return self._add_cheapest_curve(candidates, costs, source)
        costs = (14 if preferred_bend else 5) * abs(BENDS - preferred_bend)
        return self._add_cheapest_curve(compute_arcs(source, target, has_arrowhead), costs, source, target)

    def _add_cheapest_curve(self, candidates: PointArray, costs: FloatArray, *endpoints: Node) -> Curve:
        points, edge_obstacles = sample_curves(candidates, SAMPLE_PARAMETERS), self.edge_obstacles
        other_nodes = ObstacleMap(edge_obstacles.size)
        other_nodes.add_nodes([node for node in self.nodes if node not in endpoints])
        self.budget.charge_placement(
            points.size * (other_nodes.obstacle_count + edge_obstacles.obstacle_count)
        )

        clearances = other_nodes.compute_clearances(points, limit=44)
        insets = edge_obstacles.compute_insets(points).min(axis=1)
        is_blocked = clearances.min(axis=1) < 5
        costs = costs + 1000 * is_blocked + 14 * ((1 - clearances / 44) ** 2).mean(axis=1) + 2 * (insets < 20)
        costs += (insets < 9) * (4 - 0.1 * insets)
        edge_proximity = (1 - edge_obstacles.compute_clearances(points, limit=18) / 18) ** 2
        costs += 26 * edge_proximity.mean(axis=1) + 4 * edge_proximity[:, -1]

        best_index = costs.round(4).argmin()
        self.collision_count += bool(is_blocked[best_index])
        curve = Curve(*candidates[best_index].tolist())
        edge_obstacles.add_boxes(curve.sample_densely(), margin=1.5)
        if endpoints[-1].radius > ARROWHEAD_LENGTH:  # a state, so the curve has an arrowhead
            edge_obstacles.add_boxes(curve.end + 3 * curve.end_direction, margin=5)
        return curve
