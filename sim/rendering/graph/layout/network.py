"""The geometry of a network: state nodes, action nodes, edges, and a free box for every label."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from sim.common.arrays import FloatArray
from sim.common.cache.decorators import cache_method
from sim.rendering.graph.geometry import (
    Box,
    Curve,
    Node,
    PointArray,
    compute_radial_directions,
    normalize_vectors,
    sample_curves,
)
from sim.rendering.graph.layout.budget import WorkBudget
from sim.rendering.graph.layout.obstacles import ObstacleMap
from sim.rendering.graph.layout.positions import Topology
from sim.rendering.graph.layout.routing import (
    BENDS,
    SAMPLE_PARAMETERS,
    EdgeRouter,
    compute_arcs,
    compute_self_loops,
)

ACTION_RADIUS, TOKEN_RADIUS = 6, 9
_LABEL_GAPS = np.array([[4.5], [9], [15], [23]])  # between a label and its edge or node
_LABEL_OFFSETS = np.linspace(0.1, 0.9, 13)  # along an edge
_LABEL_OFFSET_COSTS = np.tile(12 * abs(_LABEL_OFFSETS - 0.52), 2)  # on its left, then on its right
_LABEL_DIRECTIONS = compute_radial_directions(24)  # from a node


class LabelSpec(NamedTuple):
    key: str  # a key of `build_labels`, or n and an index for a state's note
    half_size: complex


class NetworkLayout:
    """One layout attempt at one size. `collision_count` counts the edges and labels that did not fit."""

    def __init__(
        self,
        topology: Topology,
        positions: PointArray,
        stochastic_actions: list[int],
        size: complex,
        radius: float,
        budget: WorkBudget,
    ) -> None:
        """`positions` holds the centers of the states, then those of the `stochastic_actions`."""
        self.size, state_count = size, len(topology.positions)
        nonterminal_states = {state for state, _ in topology.state_actions}
        self.state_nodes = [
            Node(center, radius) if state in nonterminal_states else Node(center, radius - 3, is_square=True)
            for state, center in enumerate(positions[:state_count].tolist())
        ]
        self.action_nodes = {
            state_action: Node(center, ACTION_RADIUS)
            for state_action, center in zip(stochastic_actions, positions[state_count:].tolist(), strict=True)
        }
        self.action_edges: dict[int, Curve] = {}  # by state_action: from the state to the action node
        self.edges: dict[int, Curve] = {}  # by transition: from the action node or state to the next state
        self.label_boxes: dict[str, Box] = {}
        self.transitions = [
            (state_action, state, next_state)
            for state_action, (state, next_states) in enumerate(topology.state_actions)
            for next_state in next_states
        ]

        router = EdgeRouter(size, [*self.state_nodes, *self.action_nodes.values()], budget)
        self._route_edges(router, topology)
        self.collision_count, self._edge_obstacles = router.collision_count, router.edge_obstacles
        self._box_obstacles = ObstacleMap(size)  # nodes and labels
        self._box_obstacles.add_nodes([*self.state_nodes, *self.action_nodes.values()])
        self._get_free_centers = cache_method(self._find_free_centers, 8)

    def _route_edges(self, router: EdgeRouter, topology: Topology) -> None:
        stochastic_actions, has_actions = set(self.action_nodes), topology.has_actions
        for state_action in sorted(stochastic_actions):
            state, next_states = topology.state_actions[state_action]
            source, target = self.state_nodes[state], self.action_nodes[state_action]
            bend = 0.18 * (state in next_states)
            self.action_edges[state_action] = router.route_edge(source, target, bend, has_arrowhead=False)
        direct_pairs = Counter(
            (state, next_state)
            for state_action, state, next_state in self.transitions
            if state_action not in stochastic_actions
        )
        routed_pairs: Counter[tuple[int, int]] = Counter()

        def compute_length(transition: int) -> float:
            state_action, state, next_state = self.transitions[transition]
            source = self.action_nodes.get(state_action, self.state_nodes[state])
            return abs(source.center - self.state_nodes[next_state].center) or 1e9

        # Short edges are the most constrained, and self-loops the least.
        for transition in sorted(range(len(self.transitions)), key=compute_length):
            if router.collision_count:  # the attempt has already failed
                return
            state_action, state, next_state = self.transitions[transition]
            target = self.state_nodes[next_state]
            if state_action in stochastic_actions:
                bend = 0.18 * (state == next_state)
                self.edges[transition] = router.route_edge(self.action_nodes[state_action], target, bend)
                continue
            is_parallel = (next_state, state) in direct_pairs or direct_pairs[state, next_state] > 1
            length = compute_length(transition)
            parallel_bend = 0.38 if has_actions and length < 150 else 0.27 if length < 170 else 0.18
            # Each further action between the same states bends more, to leave space for the labels.
            bend = is_parallel * parallel_bend + 0.47 * has_actions * routed_pairs[state, next_state]
            routed_pairs[state, next_state] += 1
            curve = router.route_edge(self.state_nodes[state], target, bend)
            if has_actions:
                self.action_edges[state_action], curve = curve.split(0.5)
                self.action_nodes[state_action] = Node(curve.start, ACTION_RADIUS)
                router.nodes.append(self.action_nodes[state_action])
            self.edges[transition] = curve

    def assign_label_box(self, label: LabelSpec, allow_overflow: bool, budget: WorkBudget) -> None:
        """Assign `label` the cheapest free box beside its edge or node."""
        kind, index = label.key[0], int(label.key[1:])
        if kind == "p":
            anchors, normals = _sample_normals(self.edges[index], _LABEL_OFFSETS)
            costs = _LABEL_OFFSET_COSTS + 0.1 * normals.imag
        else:
            node = self.action_nodes[index] if kind == "a" else self.state_nodes[index]
            normals = _LABEL_DIRECTIONS
            anchors = node.compute_boundary_points(normals)
            costs = 1.5 * abs(normals.real * normals.imag) + (-0.5 if kind == "s" else 0.5) * normals.imag
        centers = _compute_adjacent_centers(anchors + normals * _LABEL_GAPS, normals, label.half_size)
        obstacle_maps = self._box_obstacles, self._edge_obstacles
        budget.charge_placement(centers.size * sum(obstacles.obstacle_count for obstacles in obstacle_maps))
        clearances = np.minimum(
            *(obstacles.compute_clearances(centers, label.half_size, limit=24) for obstacles in obstacle_maps)
        )
        insets = self._edge_obstacles.compute_insets(centers, label.half_size)
        if not allow_overflow:
            clearances[insets < 0] = 0
        if clearances.max() < 1.5:
            self.collision_count += 1
            return
        # A label that is nearer to another element than to its own would be misread.
        ambiguity = np.maximum(_LABEL_GAPS - 1.5 - clearances, 0)
        costs = costs + 0.45 * _LABEL_GAPS + 0.9 * ambiguity + 1e4 * (clearances < 1.5)
        costs += (insets < 0) * (12 - 0.4 * insets)
        gap_index, anchor_index = np.unravel_index(costs.round(4).argmin(), costs.shape)
        normal_x = normals[anchor_index].real
        alignment = -int(np.sign(normal_x)) if abs(normal_x) > 0.3 else 0
        box = Box(complex(centers[gap_index, anchor_index]), label.half_size, alignment)
        self.label_boxes[label.key] = box
        self._box_obstacles.add_boxes(box.center, box.half_size)

    def compute_overflow(self) -> FloatArray:
        """How far the drawing extends past the left, top, right and bottom of the canvas."""
        obstacles = np.hstack([self._box_obstacles.obstacles, self._edge_obstacles.obstacles])
        x, y, half_width, half_height, margin = obstacles
        margin[self._box_obstacles.obstacle_count :] = TOKEN_RADIUS  # the token can be anywhere on an edge
        right, bottom = x + half_width - self.size.real, y + half_height - self.size.imag
        overflow = np.array([half_width - x, half_height - y, right, bottom]) + margin
        return overflow.max(axis=1).clip(0).astype(float)

    def expand_canvas(self) -> None:
        """Enlarge the canvas, keeping its aspect ratio, until nothing overflows; center the drawing on it."""
        left, top, right, bottom = (self.compute_overflow() + 1).tolist()
        required = self.size + complex(left + right, top + bottom)
        self.size *= max(required.real / self.size.real, required.imag / self.size.imag)
        offset = complex(left, top) + (self.size - required) / 2

        def translate_shape[Shape: (Node, Box)](shape: Shape) -> Shape:
            return shape._replace(center=shape.center + offset)

        self.state_nodes = [translate_shape(node) for node in self.state_nodes]
        self.action_nodes = {key: translate_shape(node) for key, node in self.action_nodes.items()}
        self.label_boxes = {key: translate_shape(box) for key, box in self.label_boxes.items()}
        for curves in (self.action_edges, self.edges):
            curves.update({key: Curve(*(point + offset for point in curve)) for key, curve in curves.items()})
        for obstacle_map in (self._box_obstacles, self._edge_obstacles):
            obstacle_map.size = self.size
            obstacle_map.obstacles[:2] += [[offset.real], [offset.imag]]

    def compute_token_path(self, transition: int) -> str:
        """SVG path data along `transition`, up to a point that is clear of every label."""
        edge, t = self.edges[transition], np.linspace(0.15, 0.85, 15)
        clearances = self._box_obstacles.compute_clearances(edge.sample(t), limit=10)
        path = edge.split(float(t[(clearances - 2 * abs(t - 0.65)).argmax()]))[0].path
        action_edge = self.action_edges.get(self.transitions[transition][0])
        return action_edge.path + path.replace("M", "L") if action_edge else path

    def route_backup_arrow(self, transition: int, label_half_size: complex) -> tuple[Curve, complex]:
        """A curve from `transition`'s next state to its state, and a free center for the curve's label."""
        _, state, next_state = self.transitions[transition]
        source, target = self.state_nodes[next_state], self.state_nodes[state]
        edge_obstacles, is_loop = self._edge_obstacles, state == next_state
        if is_loop:
            candidates = np.vstack([compute_self_loops(target, 56), compute_self_loops(target, 34)])
        else:
            candidates = compute_arcs(source, target)
        points = sample_curves(candidates, SAMPLE_PARAMETERS)
        costs = 90 * (self._box_obstacles.compute_clearances(points[:, 2:], limit=4) < 2).mean(axis=1)
        costs += 100 * (edge_obstacles.compute_insets(points).min(axis=1) < 4)
        edge_proximity = 1 - edge_obstacles.compute_clearances(points, limit=10) / 10
        costs += (20 if is_loop else 6) * edge_proximity.mean(axis=1)
        costs += np.repeat([0, 3], 16) if is_loop else 3 * abs(abs(BENDS) - 0.3)
        arrow = Curve(*candidates[costs.argmin()].tolist())

        midpoint, centers = arrow.sample(np.array([0.5])), self._get_free_centers(label_half_size)
        centers = centers[abs(centers - midpoint).argsort(kind="stable")[:300]]
        active_curves = ObstacleMap(self.size)  # the arrow, and the edge that the token is on
        for curve in (arrow, self.edges[transition]):
            active_curves.add_boxes(curve.sample_densely(), margin=TOKEN_RADIUS)
        costs = np.abs(centers - midpoint)
        costs += 45 * (edge_obstacles.compute_clearances(centers, label_half_size, limit=2) < 1)
        costs += 200 * (active_curves.compute_clearances(centers, label_half_size) < 0)
        return arrow, complex(centers[costs.argmin()])

    def _find_free_centers(self, half_size: complex) -> PointArray:
        """Centers of boxes that cover no node or label or, if there are none, have the least overlap."""
        x = np.arange(half_size.real + 1, self.size.real - half_size.real, 8)
        y = np.arange(half_size.imag + 1, self.size.imag - half_size.imag, 6)
        centers = x + 1j * y[:, None]
        clearances = np.array([self._box_obstacles.compute_clearances(row, half_size, 2) for row in centers])
        return centers[clearances == clearances.max()]


def _sample_normals(curve: Curve, t: FloatArray) -> tuple[PointArray, PointArray]:
    """The points at `t`, repeated twice, with the curve's left normals and then its right normals."""
    points = curve.sample(t)
    left_normals = -1j * normalize_vectors(curve.sample(t + 0.01) - points)
    return np.concatenate([points, points]), np.concatenate([left_normals, -left_normals])


def _compute_adjacent_centers(points: PointArray, normals: PointArray, half_size: complex) -> PointArray:
    """Centers of boxes that touch `points` on the side of `normals`."""
    x_shift, y_shift = (2.2 * normals.real).clip(-1, 1), (2.2 * normals.imag).clip(-1, 1)
    return points + half_size.real * x_shift + 1j * half_size.imag * y_shift
