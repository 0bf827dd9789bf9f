"""The positions of states and action nodes, before any edge is routed."""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from sim.common.arrays import FloatArray
from sim.common.cache.decorators import memoize_single_flight
from sim.mdp import Model
from sim.rendering.graph.geometry import PointArray, compute_radial_directions
from sim.rendering.graph.layout.budget import WorkBudget
from sim.rendering.graph.layout.obstacles import ObstacleMap

STRESS_ITERATIONS = 300
_COMPLEX_DISTANCE_COST = 16  # of a distance in `_compute_proximity`, relative to one in `ObstacleMap`


class Topology(NamedTuple):
    """The part of a model that its layout depends on: no probabilities, rewards or names."""

    positions: tuple[complex | None, ...]  # [state]: from `Model.positions`
    state_actions: tuple[tuple[int, tuple[int, ...]], ...]  # a state, and each transition's next state
    has_actions: bool

    @classmethod
    def from_model(cls, model: Model) -> Topology:
        positions = tuple(
            complex(*model.positions[name]) if name in model.positions else None for name in model.states
        )
        groups = np.split(model.next_state_indices, model.transition_offsets[1:-1])
        next_states = (tuple(group.tolist()) for group in groups)
        state_actions = tuple(zip(model.state_action_states.tolist(), next_states, strict=True))
        return cls(positions, state_actions, bool(model.actions))

    @property
    def undirected_edges(self) -> list[tuple[int, int]]:
        """The pairs of distinct states with a transition in either direction."""
        return sorted(
            {
                (min(state, next_state), max(state, next_state))
                for state, next_states in self.state_actions
                for next_state in next_states
                if state != next_state
            }
        )


def compute_neighbor_distances(points: PointArray) -> FloatArray:
    """Each point's distance from its nearest neighbor."""
    distances = np.abs(points[:, None] - points).astype(np.float64, copy=False)
    np.fill_diagonal(distances, 1e9)
    return distances.min(axis=1)


def _compute_median_spacing(points: PointArray) -> float:
    return float(np.median(compute_neighbor_distances(points)))


@memoize_single_flight
def compute_state_positions(topology: Topology) -> PointArray:
    """The model's positions, with missing and duplicate ones in a row below; or an automatic layout."""
    distinct = list(dict.fromkeys(point for point in topology.positions if point is not None))
    if len(distinct) < 2:
        return _compute_automatic_positions(topology)
    spacing = _compute_median_spacing(np.array(distinct))
    next_free = complex(min(p.real for p in distinct), max(p.imag for p in distinct) + spacing)
    positions: list[complex] = []
    for point in topology.positions:
        if point is None or point in positions:
            point, next_free = next_free, next_free + spacing
        positions.append(point)
    return np.array(positions)


def _compute_automatic_positions(topology: Topology) -> PointArray:
    import networkx as nx  # slow to import, and built-in models have positions

    state_count = len(topology.positions)
    graph = nx.empty_graph(state_count)
    graph.add_edges_from(topology.undirected_edges)
    component_roots = sorted(min(component) for component in nx.connected_components(graph))
    graph.add_edges_from(pairwise(component_roots))
    if nx.is_tree(graph) and max(degree for _, degree in graph.degree) <= 2:  # a path graph
        endpoint = min(state for state, degree in graph.degree if degree <= 1)
        path_lengths = nx.shortest_path_length(graph, endpoint)
        return np.array([complex(path_lengths[state]) for state in range(state_count)])
    points = _minimize_stress(nx.floyd_warshall_numpy(graph))
    points += 0.02 * compute_radial_directions(state_count)  # states with the same neighbors can coincide
    points -= points.mean()
    points *= np.exp(-0.5j * np.angle((points**2).sum().round(6)))  # make the principal axis horizontal
    points = -points if points[0].real > 0 else points
    distances = compute_neighbor_distances(points)
    if state_count > 7 or distances.min() < 0.4 * distances.max():
        points = _apply_lloyd_relaxation(points)
    return (points / _compute_median_spacing(points)).round(3)


def _minimize_stress(distances: FloatArray) -> PointArray:
    """Points within [−1, 1]² whose separations are proportional to `distances` (Kamada–Kawai's energy).

    Stress majorization takes a fixed number of iterations. networkx's solver takes an unbounded number,
    and its BLAS threads stall for a second on a busy machine.
    """
    identity = np.eye(len(distances))
    weights = (1 - identity) / (distances + identity) ** 2
    inverse_laplacian = np.linalg.inv(np.diag(weights.sum(axis=1)) - weights + 1)
    points = 1j * compute_radial_directions(len(distances))
    for _ in range(STRESS_ITERATIONS):
        offsets = points[:, None] - points
        forces = (offsets * (weights * distances / np.maximum(abs(offsets), 1e-9))).sum(axis=1)
        points = (inverse_laplacian * forces).sum(axis=1)
    return points / max(abs(points.real).max(), abs(points.imag).max())


def _apply_lloyd_relaxation(points: PointArray) -> PointArray:
    """Spread `points` evenly over a 1.8 × 1 rectangle, keeping neighbors adjacent."""
    x, y = (axis.argsort().argsort() / (len(points) - 1) for axis in (points.real, points.imag))
    points = 1.8 * x + 1j * y
    samples = (np.linspace(0, 1.8, 45) + 1j * np.linspace(0, 1, 25)[:, None]).ravel()
    for _ in range(6):
        voronoi_cells = abs(samples[:, None] - points).argmin(axis=1) == np.arange(len(points))[:, None]
        points = ((voronoi_cells * samples).sum(axis=1) + points) / (voronoi_cells.sum(axis=1) + 1)
    return points


def wrap_long_row(points: PointArray, size: complex, min_spacing: float) -> PointArray:
    """Wrap a single row of states that is too wide for `size` into rows of alternating direction."""
    count = len(points)
    if np.ptp(points.imag) > 0 or count * min_spacing < size.real * 1.3:
        return points
    column_count = max(
        range(2, count + 1), key=lambda n: (min(size.real / n, size.imag / math.ceil(count / n) / 1.35), -n)
    )
    rows, columns = np.divmod(points.real.argsort().argsort(), column_count)
    return np.where(rows % 2, column_count - 1 - columns, columns) + 1j * rows


def compute_action_positions(
    topology: Topology, state_positions: PointArray, budget: WorkBudget, canvas: ObstacleMap | None = None
) -> dict[int, complex]:
    """{state_action: position} for stochastic actions: near their states, and clear of other edges."""
    if not topology.has_actions:
        return {}
    spacing = min(_compute_median_spacing(state_positions), 1e8)
    fractions = np.linspace(0.25, 0.75, 5)
    direct_edges = [
        state_positions[[state, *next_states]]
        for state, next_states in topology.state_actions
        if len(next_states) == 1
    ]
    edge_points = np.array([a + (b - a) * t for a, b in direct_edges for t in fractions], complex)
    offsets = spacing * np.outer([0.5, 0.7, 0.95], compute_radial_directions(24))
    positions: dict[int, complex] = {}
    for state_action, (state, next_states) in enumerate(topology.state_actions):
        if len(next_states) == 1:
            continue
        neighbors = state_positions[sorted({state, *next_states})]
        candidates = (state_positions[state] + offsets).ravel()
        origins = candidates[:, None, None]
        new_edge_points = origins + (neighbors[:, None] - origins) * fractions  # [candidate, neighbor, t]
        nodes = np.array([*state_positions, *positions.values()])
        point_count, obstacle_count = candidates.size + new_edge_points.size, len(nodes) + len(edge_points)
        budget.charge_placement(_COMPLEX_DISTANCE_COST * point_count * obstacle_count)

        costs = abs(candidates[:, None] - neighbors).mean(axis=1) / spacing - 0.01 * candidates.imag / spacing
        node_proximity = _compute_proximity(candidates, nodes, 0.6 * spacing)
        costs += 12 * node_proximity + 4 * _compute_proximity(candidates, edge_points, 0.4 * spacing)
        costs += 1.5 * _compute_proximity(new_edge_points, nodes, 0.3 * spacing).sum(axis=(1, 2))
        costs += 0.5 * _compute_proximity(new_edge_points, edge_points, 0.2 * spacing).sum(axis=(1, 2))
        if canvas:
            costs += 100 * (canvas.compute_insets(candidates) < 24)
        best_index = costs.round(6).argmin()
        positions[state_action] = complex(candidates[best_index])
        edge_points = np.append(edge_points, new_edge_points[best_index])
    return positions


def _compute_proximity(points: PointArray, obstacles: PointArray, radius: float) -> FloatArray:
    """1 on an obstacle, falling linearly to 0 at `radius` from the nearest one."""
    return 1 - abs(points[..., None] - obstacles).min(axis=-1, initial=radius) / radius


def fit_to_canvas(points: PointArray, size: complex, margins: FloatArray) -> PointArray:
    """Scale `points` to `size` within the left, top, right and bottom `margins`; stretch is bounded."""
    top_left, bottom_right = complex(*margins[:2]), complex(*margins[2:])
    extent = complex(np.ptp(points.real), np.ptp(points.imag))
    centered = points - complex(points.real.min(), points.imag.min()) - extent / 2
    inner_size = size - top_left - bottom_right
    max_scale = 0.47 * size.real / min(_compute_median_spacing(points), 1e8)
    x_scale = min(inner_size.real / extent.real if extent.real else math.inf, max_scale)
    y_scale = min(inner_size.imag / extent.imag if extent.imag else math.inf, max_scale)
    x_scale, y_scale = min(x_scale, 3.2 * y_scale), min(y_scale, 1.6 * x_scale)
    return top_left + inner_size / 2 + centered.real * x_scale + 1j * centered.imag * y_scale
