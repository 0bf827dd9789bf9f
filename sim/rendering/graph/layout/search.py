"""The search for the largest network layout of a model in which nothing overlaps."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from sim.common.cache.decorators import memoize_single_flight
from sim.mdp import Model
from sim.rendering.graph.geometry import PointArray, compute_radial_directions
from sim.rendering.graph.layout.budget import MAX_WORK, BudgetExceededError, WorkBudget
from sim.rendering.graph.layout.network import LabelSpec, NetworkLayout
from sim.rendering.graph.layout.obstacles import ObstacleMap
from sim.rendering.graph.layout.positions import (
    Topology,
    compute_action_positions,
    compute_neighbor_distances,
    compute_state_positions,
    fit_to_canvas,
    wrap_long_row,
)
from sim.rendering.graph.layout.routing import BENDS
from sim.rendering.graph.text import LINE_HEIGHT, MIN_FONT_SIZE, build_labels, measure_text

MAX_STATES, MAX_TRANSITIONS = 40, 120
MAX_CIRCULAR_STATES = 10
CANVAS_SCALES = (1, 1.12, 1.28, 1.5, 1.8, 2.1)  # a dense graph gets a larger canvas, and is shown smaller
REDUCED_CANVAS_SCALES = (0.78, 0.88)  # a sparse one gets a smaller canvas, from MIN_ENLARGED_HEIGHT up
MIN_ENLARGED_HEIGHT = 400

# The longest text of each kind that keeps its full font size.
WIDEST_NOTE = "true −00.0"
WIDEST_ACTION_VALUE = "q = −00.00"
WIDEST_REWARD = "R = −0.00"


class LayoutRequest(NamedTuple):
    """All that a layout depends on, and so its cache key."""

    topology: Topology
    labels: tuple[LabelSpec, ...]
    size: complex
    radius: float


def find_layout(
    model: Model,
    size: complex,
    has_notes: bool = False,
    has_action_values: bool = False,
    allow_enlargement: bool = False,
) -> NetworkLayout | None:
    """A layout from the model's positions scaled to `size`, or from other positions if those do not fit.

    None if the model is too large or dense for a network, or if none is found within the work budget.
    """
    if _is_too_large(model):
        return None
    is_enlarged = allow_enlargement and size.imag >= MIN_ENLARGED_HEIGHT
    scales = (*REDUCED_CANVAS_SCALES, *CANVAS_SCALES) if is_enlarged else CANVAS_SCALES
    return _search_arrangements(_create_request(model, size, has_notes, has_action_values), scales)


def find_pinned_layout(
    model: Model, size: complex, has_notes: bool = False, has_action_values: bool = False
) -> NetworkLayout | None:
    """A layout that takes the model's positions as pixel coordinates within `size`, if one exists."""
    if _is_too_large(model) or len(model.positions) < len(model.states):
        return None
    return _search_pinned_scales(_create_request(model, size, has_notes, has_action_values))


def compute_min_spacing(radius: float, has_actions: bool) -> float:
    """The minimum distance between the centers of two states."""
    return 2 * radius + (44 if has_actions else 32)


def _is_too_large(model: Model) -> bool:
    if len(model.states) > MAX_STATES or len(model.state_indices) > MAX_TRANSITIONS:
        return True
    parallel_counts = np.bincount(
        model.transition_state_actions * len(model.states) + model.next_state_indices
    )
    return bool(parallel_counts.max(initial=0) > len(BENDS))  # more edges than distinct curves for them


def _create_request(model: Model, size: complex, has_notes: bool, has_action_values: bool) -> LayoutRequest:
    radius = 29 if max(measure_text(name[:20], 12) for name in model.states) < 46 else 36
    labels = _measure_labels(model, has_notes, has_action_values)
    return LayoutRequest(Topology.from_model(model), labels, size, radius)


def _measure_labels(model: Model, has_notes: bool, has_action_values: bool) -> tuple[LabelSpec, ...]:
    """Numbers get a standard width, so that editing one does not change the layout."""
    texts = build_labels(model)

    def measure_label(key: str, lines: list[str], reward_key: str) -> LabelSpec:
        width, line_count = max(map(measure_text, lines), default=0), len(lines)
        if reward := texts.get(reward_key):
            width = max(width, measure_text(WIDEST_REWARD, 13.5), measure_text(reward, MIN_FONT_SIZE) - 2)
            line_count += 1
        return LabelSpec(key, complex(width, line_count * LINE_HEIGHT) / 2)

    labels = [measure_label(key, ["0.000"], f"r{key[1:]}") for key in texts if key[0] == "p"]
    labels += [
        measure_label(key, [f"{action} 100%", *[WIDEST_ACTION_VALUE] * has_action_values], f"c{key[1:]}")
        for key, action in texts.items()
        if key[0] == "a"
    ]
    labels += [measure_label(key, [], key) for key in texts if key[0] == "s"]
    if has_notes:
        half_size = complex(measure_text(WIDEST_NOTE, 13), LINE_HEIGHT) / 2
        labels += [LabelSpec(f"n{state}", half_size) for state in np.flatnonzero(~model.terminal)]
    return tuple(labels)


@memoize_single_flight
def _search_arrangements(request: LayoutRequest, scales: tuple[float, ...]) -> NetworkLayout | None:
    """The first arrangement that fits: the model's positions, automatic ones, or a circle."""
    state_count, budget = len(request.topology.positions), WorkBudget()
    arrangements = [request.topology.positions, (None,) * state_count]
    if state_count <= MAX_CIRCULAR_STATES:
        arrangements.append(tuple((-1j * compute_radial_directions(state_count)).round(3).tolist()))
    overflowing_layouts: list[NetworkLayout] = []
    try:
        for positions in dict.fromkeys(arrangements):
            topology = request.topology._replace(positions=positions)
            for layout in _generate_layouts(request._replace(topology=topology), scales, budget):
                if not layout.compute_overflow().any():
                    return layout
                overflowing_layouts.append(layout)
    except BudgetExceededError:  # a network with wider margins is better than none
        for layout in overflowing_layouts:
            layout.expand_canvas()
        return min(overflowing_layouts, key=lambda layout: layout.size.real, default=None)
    return None


def _generate_layouts(
    request: LayoutRequest, scales: tuple[float, ...], budget: WorkBudget
) -> Iterator[NetworkLayout]:
    """Layouts without collisions, in the order of `scales`. They may overflow their canvas."""
    topology, _, size, radius = request
    min_spacing = compute_min_spacing(radius, topology.has_actions)
    state_positions = wrap_long_row(compute_state_positions(topology), size, min_spacing)
    action_positions = compute_action_positions(topology, state_positions, budget)
    positions = np.append(state_positions, list(action_positions.values()))
    is_narrow = (state_positions.imag == state_positions[0].imag).sum() > 4 or size.real < 400
    default_margins = radius + np.array([6 if is_narrow else 64, 4 + np.clip(size.imag / 5 - 60, 0, 30)] * 2)
    for scale in scales:
        margins = default_margins.copy() if scale >= 1 else np.full(4, radius + 4.0)
        for _ in range(3):
            points = fit_to_canvas(positions, size * scale, margins)
            layout = _try_layout(request, scale, points, list(action_positions), budget, allow_overflow=True)
            if not layout:
                break
            yield layout
            overflow = layout.compute_overflow()
            margins += overflow + 3 * (overflow > 0)


@memoize_single_flight
def _search_pinned_scales(request: LayoutRequest) -> NetworkLayout | None:
    budget = WorkBudget(MAX_WORK // 3)  # if this search fails, the same frame also runs `find_layout`
    with suppress(BudgetExceededError):
        for scale in CANVAS_SCALES:
            state_positions = np.array(request.topology.positions) * scale
            canvas = ObstacleMap(request.size * scale)
            if canvas.compute_insets(state_positions).min() < request.radius:
                continue
            action_positions = compute_action_positions(request.topology, state_positions, budget, canvas)
            points = np.append(state_positions, list(action_positions.values()))
            layout = _try_layout(request, scale, points, list(action_positions), budget, allow_overflow=False)
            if layout and not layout.compute_overflow().any():
                return layout
    return None


def _try_layout(
    request: LayoutRequest,
    scale: float,
    points: PointArray,
    stochastic_actions: list[int],
    budget: WorkBudget,
    allow_overflow: bool,
) -> NetworkLayout | None:
    """The layout with its nodes at `points`, or None if anything collides."""
    topology, labels, size, radius = request
    state_spacing = compute_neighbor_distances(points[: len(topology.positions)]).min()
    if state_spacing < compute_min_spacing(radius, topology.has_actions):
        return None
    if compute_neighbor_distances(points).min() < radius + 22:
        return None
    layout = NetworkLayout(topology, points, stochastic_actions, size * scale, radius, budget)
    for label in labels:
        if not layout.collision_count:
            layout.assign_label_box(label, allow_overflow, budget)
    return None if layout.collision_count else layout
