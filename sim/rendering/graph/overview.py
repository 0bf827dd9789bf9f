"""A model too large for a network: a table or heat map of all states, beside the current state's detail."""

import json
import math
from functools import cached_property

import numpy as np
from markupsafe import Markup

from sim.common.cache.decorators import cache_method
from sim.mdp import Model
from sim.rendering.graph import svg, text
from sim.rendering.graph.base import Graph
from sim.rendering.graph.cells import compute_grid_shape, compute_row_major_cells, find_grid_cells
from sim.rendering.graph.geometry import ARROWHEAD_LENGTH, Box, Curve, Node, PointArray, format_xy_attributes
from sim.rendering.graph.overlay import GraphOverlay
from sim.rendering.markup import render_element
from sim.rendering.numbers import format_fixed

MAX_TILES = 1600  # beyond this, a tile shows the mean of several states
MAX_OUTLINED_TILES = 20
HEAT_LEVELS = 8  # for each sign
MIN_DETAIL_ROW_HEIGHT = 36
MIN_TABLE_CELL_SIZE = 56 + 35j

type LabeledNode = tuple[svg.StateNode, str, str]  # a node, its name's markup and its value's position


def _assign_tiles(model: Model, aspect_ratio: float) -> PointArray:
    """[state]: its tile on the heat map, from its grid cell or else in row-major order."""
    cells, state_count = find_grid_cells(model), len(model.states)
    if cells is None:
        states_per_tile = math.ceil(state_count / MAX_TILES)
        tiles = compute_row_major_cells(math.ceil(state_count / states_per_tile), aspect_ratio)
        return tiles.repeat(states_per_tile)[:state_count]
    shape = compute_grid_shape(cells)
    stride = math.ceil(
        max(math.sqrt(shape.real * shape.imag / MAX_TILES), shape.real / 100, shape.imag / 100)
    )
    return cells.real // stride + 1j * (cells.imag // stride)


class HeatMap:
    """All states as tiles, in the top left `size` of the canvas."""

    def __init__(self, model: Model, size: complex) -> None:
        self._model = model
        inner_size = size - (20 + 34j)
        self._state_tiles = _assign_tiles(model, inner_size.real / inner_size.imag)
        self._shape = shape = compute_grid_shape(self._state_tiles)
        self._tile_size = min(inner_size.real / shape.real, inner_size.imag / shape.imag, 44)
        map_size = shape * self._tile_size
        self._top_left = 8 + 6j + (inner_size - map_size) / 2
        self._border = svg.render_rectangle(Box(self._top_left + map_size / 2, map_size / 2), 0)
        tiles, self._tile_indices = np.unique(self._state_tiles, return_inverse=True)
        self._tile_paths = np.array([f"M{tile.real:.0f} {tile.imag:.0f}h1" for tile in tiles], dtype=object)
        state_count = len(model.states)
        caption = (
            f"{state_count:,} states, a square each"
            if len(tiles) == state_count
            else f"{state_count:,} states, averaged in squares"
        )
        caption_xy = format_xy_attributes(complex(size.real / 2, self._top_left.imag + map_size.imag + 14))
        self._caption = f'<text class="probability" {caption_xy}>{caption}</text>'

    def render_lines(self, current_state: int, overlay: GraphOverlay) -> list[str]:
        tile_size = self._tile_size
        origin = self._top_left + 0.5j * tile_size
        transform = f"translate({origin.real:.1f} {origin.imag:.1f}) scale({tile_size:.3f})"
        lines = [f'{self._caption}<g transform="{transform}">', *self._render_tiles(overlay)]
        if overlay.tile_attributes:
            lines.append(render_element("g", self._hit_area, **overlay.tile_attributes))
        lines.append(f'</g><g class="frame">{self._border}')
        colors = {current_state: "neutral"} | dict(overlay.state_colors)
        for state, color in list(colors.items())[:MAX_OUTLINED_TILES]:
            center = self._top_left + (self._state_tiles[state] + 0.5 + 0.5j) * tile_size
            outline = svg.render_rectangle(Box(center, (tile_size / 2 + 1) * (1 + 1j)), 2)
            lines.append(f'<g class="frame{svg.format_color_classes(color)}">{outline}</g>')
        return [*lines, "</g>"]

    @cached_property
    def _hit_area(self) -> Markup:
        """One element receives every click, since an element for each tile would slow each frame."""
        column_count, row_count = int(self._shape.real), int(self._shape.imag)
        names = [[""] * column_count for _ in range(row_count)]
        for name, tile in zip(self._model.states[::-1], self._state_tiles[::-1].tolist(), strict=True):
            names[int(tile.imag)][int(tile.real)] = name  # a click selects the tile's first state
        names_json = json.dumps(names, separators=(",", ":"), ensure_ascii=False)
        return render_element(
            "rect",
            class_="heatmap-hit-area",
            y="-0.5",
            width=column_count,
            height=row_count,
            data_names=names_json,
        )

    def _render_tiles(self, overlay: GraphOverlay) -> list[str]:
        """One path for each heat level, so that the number of elements is bounded."""
        values = (
            np.zeros(len(self._state_tiles)) if overlay.values is None else np.asarray(overlay.values, float)
        )
        scale = overlay.color_scale or 1
        normalized = np.nan_to_num(values).clip(-scale, scale) / scale
        totals, counts = np.bincount(self._tile_indices, normalized), np.bincount(self._tile_indices)
        levels = (HEAT_LEVELS * totals / counts).round()
        return [
            f'<path class="heatmap-cells" {svg.format_heat_style(level / HEAT_LEVELS)} '
            f'd="{"".join(self._tile_paths[levels == level])}"></path>'
            for level in range(-HEAT_LEVELS, HEAT_LEVELS + 1)
        ]


def _build_state_table(model: Model, size: complex) -> list[LabeledNode]:
    """A labeled box for each state, in the top left `size` of the canvas. Empty unless all of them fit."""
    column_count = int((size.real - 12) / MIN_TABLE_CELL_SIZE.real)
    row_count = math.ceil(len(model.states) / column_count)
    width, height = (size.real - 12) / column_count, min((size.imag - 8) / row_count, 46)
    if height < MIN_TABLE_CELL_SIZE.imag:
        return []
    table = []
    for state in range(len(model.states)):
        row, column = divmod(state, column_count)
        center = complex(4 + (column + 0.5) * width, size.imag / 2 + (row + (1 - row_count) / 2) * height)
        shape = svg.render_rectangle(Box(center, complex(width - 3, height - 3) / 2), 4)
        node = svg.StateNode(model, state, shape, width - 8)
        table.append((node, node.render_name(center - 8j, width - 8, 12), format_xy_attributes(center + 7j)))
    return table


class OverviewGraph(Graph):
    def __init__(self, model: Model, size: complex) -> None:
        self.model = model
        self._size = size = size * max(1, 640 / size.real, 240 / size.imag)
        self._opening_tags = svg.render_opening_tags(model, size, "overview")
        self._detail_left = size.real - min(max(400, size.real / 2), 520)
        summary_size = complex(self._detail_left, size.imag)
        self._summary = _build_state_table(model, summary_size) or HeatMap(model, summary_size)
        self._source_shape = Node(complex(self._detail_left + 38, size.imag / 2), 34)
        self._get_next_state_node = cache_method(self._build_next_state_node, 256)

    def _render_lines(self, overlay: GraphOverlay) -> list[str]:
        transition = overlay.token_transition
        if transition is None and overlay.backup_arrow:
            transition = overlay.backup_arrow.transition
        if transition is None:
            state = int(next(iter(overlay.state_colors), self.model.start.argmax()))
        else:
            state = int(self.model.state_indices[transition])
        if isinstance(self._summary, HeatMap):
            summary = self._summary.render_lines(state, overlay)
        else:
            summary = [node.render(overlay, name, value_xy, 15) for node, name, value_xy in self._summary]
        detail = self._render_detail(state, transition, overlay)
        return [f"{self._opening_tags}<g>", *summary, "</g><g>", *detail, f"</g>{svg.GRAPH_CLOSING_TAGS}"]

    def _render_detail(self, state: int, current_transition: int | None, overlay: GraphOverlay) -> list[str]:
        """`state` and as many of its transitions as fit, always including `current_transition`."""
        model, size, source = self.model, self._size, self._source_shape
        state_actions = model.get_state_actions(state)
        outgoing = range(
            model.transition_offsets[state_actions.start], model.transition_offsets[state_actions.stop]
        )
        visible = [transition for transition in outgoing if overlay.is_transition_visible(transition)]
        transitions = visible[: int((size.imag - 22) / MIN_DETAIL_ROW_HEIGHT)]
        if current_transition is not None and current_transition not in transitions:
            transitions[-1:] = [current_transition]

        source_node = svg.StateNode(model, state, svg.render_node_shape(source), 58)
        name = source_node.render_name(source.center - 10j * (overlay.values is not None), 54, 15)
        lines = [source_node.render(overlay, name, format_xy_attributes(source.center + 9j))]
        if overlay.get_note:
            lines.append(
                svg.render_text("note answer", source.center - 48j - 6, overlay.get_note(state), 66, 13)
            )
        animated_lines, row_height = [], min((size.imag - 22) / max(len(transitions), 1), 56)
        for row, transition in enumerate(transitions):
            y = size.imag / 2 + (row - (len(transitions) - 1) / 2) * row_height
            start, corner = source.center + source.radius, complex(self._detail_left + 116, y)
            curve_path = Curve(start, start + 26, corner - 26, corner).path
            segment = Curve(corner, corner, corner, complex(size.real - 126 - ARROWHEAD_LENGTH, y))
            lines.append(
                self._render_edge(transition, curve_path, segment, overlay, transition == current_transition)
            )
            node, name, value_xy = self._get_next_state_node(int(model.next_state_indices[transition]), y)
            lines.append(node.render(overlay, name, value_xy))
            if transition == overlay.token_transition:
                animated_lines.append(svg.render_token(curve_path, overlay.animation_key))
            if (backup := overlay.backup_arrow) and transition == backup.transition:
                arrow = svg.render_arrow(
                    Curve(segment.end + 5j, segment.end + 5j, corner + 30 + 5j, corner + 22 + 5j)
                )
                label_position = source.center + 50j - 6
                animated_lines += svg.render_backup_arrow(
                    backup, arrow, label_position, 72, overlay.animation_key
                )
        if (omitted_count := len(visible) - len(transitions)) > 0:
            label_xy = format_xy_attributes(size - (64 + 8j))
            lines.append(f'<text class="probability" {label_xy}>and {omitted_count:,} more</text>')
        return [*lines, "</g><g>", *animated_lines]

    def _render_edge(
        self, transition: int, curve_path: str, segment: Curve, overlay: GraphOverlay, is_current: bool
    ) -> str:
        """An edge that follows `curve_path` and then `segment`, which carries the labels."""
        model, state_action = self.model, int(self.model.transition_state_actions[transition])
        max_width, midpoint = segment.end.real - segment.start.real - 8, (segment.start + segment.end) / 2 + 4
        label = text.render_fitted_text(self._format_edge_label(transition, overlay), max_width, 14)
        labels = f"<text {format_xy_attributes(midpoint - 10j)}{label}"
        has_backup_arrow = overlay.backup_arrow and overlay.backup_arrow.transition == transition
        if model.actions and overlay.action_values is not None and not has_backup_arrow:
            value = format_fixed(float(overlay.action_values[state_action]), overlay.decimal_digits)
            value_xy = format_xy_attributes(midpoint + 9j)
            labels += f'<text class="q answer" {value_xy} font-size="12">q = {value}</text>'
        color = overlay.transition_colors.get(transition) or (
            "neutral" if is_current else overlay.state_action_colors.get(state_action)
        )
        shapes = svg.render_hit_area(curve_path + segment.path) + svg.render_edge_path(curve_path)
        arrow = svg.render_with_tooltip(
            text.describe_transition(model, transition), shapes + svg.render_arrow(segment)
        )
        link_attributes = svg.format_link_attributes(f"r{transition}", overlay)
        return f'<g class="edge{svg.format_color_classes(color)}" {link_attributes}>{arrow}{labels}</g>'

    def _format_edge_label(self, transition: int, overlay: GraphOverlay) -> str:
        model, probability = self.model, self.model.probabilities[transition]
        parts = (
            [text.truncate_text(model.actions[model.action_indices[transition]], 56)] if model.actions else []
        )
        if model.actions and overlay.action_probabilities is not None:
            parts[0] += f" ({overlay.action_probabilities[model.transition_state_actions[transition]]:.0%})"
        if transition in overlay.transition_labels or probability < 1 or not parts:
            parts.append(
                overlay.transition_labels.get(transition) or text.format_short_probability(probability)
            )
        if model.kind != "chain":
            parts.append(text.format_reward(model.rewards[transition]))
        return " · ".join(parts)

    def _build_next_state_node(self, state: int, y: float) -> LabeledNode:
        center = complex(self._size.real - 64, y)
        shape = svg.render_rectangle(Box(center, 60 + 14j), 3 if self.model.terminal[state] else 14)
        node = svg.StateNode(self.model, state, shape, 52)
        return node, node.render_name(center - 29, 52, 14), format_xy_attributes(center + 27)
