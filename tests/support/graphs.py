"""Models for the tests of graphs, and a geometric check of network layouts."""

import random
from collections.abc import Callable
from itertools import combinations

import numpy as np

from sim.mdp import Model
from sim.rendering.graph.geometry import ARROWHEAD_LENGTH, Box
from sim.rendering.graph.layout.network import NetworkLayout


def build_random_network(
    state_count: int, has_actions: bool, seed: int, format_name: Callable[[int], str] = "S{}".format
) -> Model:
    """The last state is terminal. An action may have several transitions to one next state."""
    rng, rows = random.Random(seed), []
    for state in range(state_count - 1):
        for action in ["left", "right"][: rng.randint(1, 2)] if has_actions else [None]:
            extra_count = rng.choice([0, 0, 1] if has_actions else [0, 1, 1, 2])
            extra_states = rng.choices(range(state_count), k=extra_count)
            next_states = [rng.randrange(state_count) if action == "right" else state + 1, *extra_states]
            probability, reward = 1 / len(next_states), rng.randint(-3, 3)
            rows += [(format_name(state), action, format_name(i), probability, reward) for i in next_states]
    return Model.from_rows(rows)


def build_square_grid(side: int) -> Model:
    """Deterministic steps with reward −1, and no terminal state. States are named "x,y"."""
    positions = {f"{x},{y}": (x, y) for y in range(side) for x in range(side)}
    steps = {"up": (0, -1), "down": (0, 1), "left": (-1, 0), "right": (1, 0)}
    rows = [
        (name, action, neighbor if (neighbor := f"{x + dx},{y + dy}") in positions else name, 1, -1)
        for name, (x, y) in positions.items()
        for action, (dx, dy) in steps.items()
    ]
    return Model.from_rows(rows, positions=positions, grid=True)


def _compute_distances(points, box: Box):
    offsets, half_size = np.asarray(points) - box.center, box.half_size
    return np.hypot(
        (abs(offsets.real) - half_size.real).clip(0), (abs(offsets.imag) - half_size.imag).clip(0)
    )


def assert_valid_layout(layout: NetworkLayout) -> None:
    """Nothing overlaps or overflows, by distances that are independent of the layout's obstacle maps."""
    nodes, boxes = [*layout.state_nodes, *layout.action_nodes.values()], list(layout.label_boxes.values())
    curves = [*layout.action_edges.values(), *layout.edges.values()]
    edge_points = np.concatenate([curve.sample(np.linspace(0, 1, 200)) for curve in curves])
    for a, b in combinations(nodes, 2):
        assert abs(a.center - b.center) > a.radius + b.radius
    for a, b in combinations(boxes, 2):
        assert _compute_distances(a.center, b._replace(half_size=a.half_size + b.half_size)) > 0
    for box in boxes:
        assert _compute_distances(edge_points, box).min() > 0
        assert all(_compute_distances(node.center, box) > node.radius for node in nodes)
    for node in layout.state_nodes:
        assert abs(edge_points - node.center).min() > node.radius - 1.5
    for a, b in combinations(curves, 2):
        assert abs(np.array(a) - np.array(b)).max() > 5
    for transition, (_, _, next_state) in enumerate(layout.transitions):
        edge, target = layout.edges[transition], layout.state_nodes[next_state]
        arrow_tip = edge.end + ARROWHEAD_LENGTH * edge.end_direction
        assert abs(arrow_tip - target.center) < 1.4 * target.radius + 2

    corners = [box.center + sign * box.half_size for box in boxes for sign in (1, -1)]
    corners += [node.center + sign * node.radius * (1 + 1j) for node in nodes for sign in (1, -1)]
    points = np.append(edge_points, corners)
    assert points.real.min() >= 0 and points.real.max() <= layout.size.real
    assert points.imag.min() >= 0 and points.imag.max() <= layout.size.imag
