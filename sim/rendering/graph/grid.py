"""A gridworld as cells, with an arrow for each action."""

from typing import NamedTuple

import numpy as np

from sim.common.cache.decorators import cache_method
from sim.mdp import Model
from sim.rendering.expression_html import escape_html
from sim.rendering.graph import svg, text
from sim.rendering.graph.base import Graph
from sim.rendering.graph.cells import compute_grid_shape, infer_action_directions
from sim.rendering.graph.geometry import (
    Box,
    Curve,
    PointArray,
    format_point,
    format_xy_attributes,
    multiply_componentwise,
)
from sim.rendering.graph.overlay import GraphOverlay
from sim.rendering.numbers import add_plus_sign, format_compact, format_fixed

MARGIN = 10 + 10j
MAX_ARROW_LENGTH = 18  # of a policy arrow, at probability 1
MAX_JUMPS = 4  # more transitions between distant cells would hide the grid


class CellLayout(NamedTuple):
    """The size of a cell, and offsets from its center. Pairs are for the name and the value."""

    size: complex
    text_width: float
    default_offsets: tuple[complex, complex]
    offsets_with_note: tuple[complex, complex]
    offsets_with_arrows: tuple[complex | None, complex]  # None leaves the name to the tooltip
    note_offset: complex
    arrow_origin: complex
    crossing_offsets: tuple[float, float]  # x at which the token and the backup arrow cross between rows


SQUARE_CELL = CellLayout(80 + 80j, 62, (-14j, 8j), (-20j, 1j), (None, -19j), 22j, 13j, (28, -28))
FLAT_CELL = CellLayout(
    136 + 54j, 58, (-29, 29), (-29 - 12j, -29 + 8j), (-29 - 12j, -29 + 8j), 30, 31, (54, 10)
)
ACTION_VALUE_CELL = CellLayout(156 + 80j, 50, (-14j, 8j), (-20j, 1j), (None, -48 - 22j), 22j, 0, (62, 36))


def select_cell_layout(cells: PointArray, size: complex, has_action_values: bool) -> CellLayout | None:
    """The layout whose text is largest when the grid is scaled to `size`, or None if none is legible."""

    def compute_scale(layout: CellLayout) -> float:
        canvas_size = _compute_canvas_size(cells, layout)
        return min(size.real / canvas_size.real, size.imag / canvas_size.imag)

    if has_action_values and compute_scale(ACTION_VALUE_CELL) > 0.55:
        return ACTION_VALUE_CELL
    best_layout = max(SQUARE_CELL, FLAT_CELL, key=compute_scale)
    return best_layout if compute_scale(best_layout) > 0.42 else None


def _compute_canvas_size(cells: PointArray, layout: CellLayout) -> complex:
    return multiply_componentwise(compute_grid_shape(cells), layout.size) + 2 * MARGIN


class GridGraph(Graph):
    def __init__(self, model: Model, cells: PointArray, cell_layout: CellLayout) -> None:
        self.model, self._layout, self._directions = model, cell_layout, infer_action_directions(model, cells)
        cell_size = cell_layout.size
        self._centers = [
            MARGIN + multiply_componentwise(cell + 0.5 + 0.5j, cell_size) for cell in cells.tolist()
        ]
        self._opening_tags = svg.render_opening_tags(model, _compute_canvas_size(cells, cell_layout), "cells")
        self._displacements = (cells[model.next_state_indices] - cells[model.state_indices]).tolist()
        shapes = [svg.render_rectangle(Box(center, cell_size / 2 - (2 + 2j)), 6) for center in self._centers]
        self._nodes = [
            svg.StateNode(model, i, shape, cell_layout.text_width) for i, shape in enumerate(shapes)
        ]
        self._get_labels = cache_method(self._render_labels)
        self._get_policy_arrow = cache_method(self._render_policy_arrow, 4096)
        self._jumps = self._render_jumps()

    def _render_lines(self, overlay: GraphOverlay) -> list[str]:
        layout, backup, get_note = self._layout, overlay.backup_arrow, overlay.get_note
        has_arrows = bool(self._directions) and (
            overlay.action_probabilities is not None
            or overlay.action_values is not None
            or bool(overlay.state_action_colors)
        )
        offsets = (
            layout.offsets_with_arrows
            if has_arrows
            else (layout.offsets_with_note if get_note else layout.default_offsets)
        )
        labels = list(self._get_labels(offsets, overlay.values is not None))
        updated_state = int(self.model.state_indices[backup.transition]) if backup else -1
        if backup:  # its label replaces the cell's name and policy arrows
            labels[updated_state] = (
                "",
                format_xy_attributes(self._centers[updated_state] + layout.offsets_with_note[1]),
            )

        lines = [self._opening_tags]
        lines += [node.render(overlay, *label) for node, label in zip(self._nodes, labels, strict=True)]
        lines.append(f"<g>{self._jumps if overlay.visible_transitions is None else ''}</g><g>")
        if has_arrows:
            lines += [line for i, line in enumerate(self._render_actions(overlay)) if i != updated_state]
        elif get_note:
            lines += [
                svg.render_text("note answer", center + layout.note_offset, get_note(node.state), 58, 14)
                for center, node in zip(self._centers, self._nodes, strict=True)
                if not node.is_terminal
            ]
        lines.append("</g><g>")
        for transition, color in overlay.transition_colors.items():
            arrow = svg.render_arrow(self._route_transition(transition))
            lines.append(f'<g class="edge{svg.format_color_classes(color)}">{arrow}</g>')
        lines.append("</g><g>")
        if backup:
            arrow = svg.render_arrow(self._route_transition(backup.transition, is_reversed=True))
            label_position = self._centers[updated_state] + layout.offsets_with_note[0]
            lines += svg.render_backup_arrow(backup, arrow, label_position, 62, overlay.animation_key)
        lines.append("</g><g>")
        if overlay.token_transition is not None:
            token_path = self._route_transition(overlay.token_transition).path
            lines.append(svg.render_token(token_path, overlay.animation_key))
        lines.append(f"</g>{svg.GRAPH_CLOSING_TAGS}")
        return lines

    def _render_labels(
        self, offsets: tuple[complex | None, complex], has_values: bool
    ) -> list[tuple[str, str]]:
        """[state]: the markup of its name, and the position attributes of its value."""
        labels, default_offsets = [], self._layout.default_offsets
        for node, center in zip(self._nodes, self._centers, strict=True):
            name_offset, value_offset = default_offsets if node.is_terminal else offsets
            if not has_values:
                name_offset = (
                    0 if node.is_terminal or offsets == default_offsets else name_offset or value_offset
                )
            name = ""
            if name_offset is not None:
                name = node.render_name(center + name_offset, node.value_width, 14 if has_values else 17)
            labels.append((name, format_xy_attributes(center + value_offset)))
        return labels

    def _render_actions(self, overlay: GraphOverlay) -> list[str]:
        """[state]: its actions' arrows and values."""
        lines, colors = [""] * len(self._nodes), overlay.state_action_colors
        probabilities = overlay.action_probabilities
        if probabilities is not None:
            probabilities = np.asarray(probabilities, float).tolist()  # indexing a list is faster
        action_values = overlay.action_values if self._layout is ACTION_VALUE_CELL else None
        for state_action, state in enumerate(self.model.state_action_states.tolist()):
            color = colors.get(state_action)
            probability = float(bool(color)) if probabilities is None else probabilities[state_action]
            length = round(9 + (MAX_ARROW_LENGTH - 9) * probability**0.5) if probability else 12 * bool(color)
            markup, value_xy = self._get_policy_arrow(state_action, length)
            if action_values is not None:
                value = format_fixed(float(action_values[state_action]), overlay.decimal_digits)
                markup += f'<text class="q answer" {value_xy}{text.render_fitted_text(value, 42, 14)}'
            attributes = svg.format_action_attributes(state_action, overlay)
            lines[state] += f'<g class="action{svg.format_color_classes(color)}" {attributes}>{markup}</g>'
        return lines

    def _render_policy_arrow(self, state_action: int, length: int) -> tuple[str, str]:
        """The markup of an action's arrow, and the position attributes of its action value."""
        direction = self._directions[self.model.state_action_actions[state_action]]
        origin = self._centers[self.model.state_action_states[state_action]] + self._layout.arrow_origin
        shapes = svg.render_hit_area(
            _format_segment(origin + 6 * direction, origin + MAX_ARROW_LENGTH * direction)
        )
        if length:
            base = origin + direction * (length - 7)
            shapes += svg.render_edge_path(_format_segment(origin, base)) + svg.render_arrowhead(
                base, direction, 8
            )
        value_xy = format_xy_attributes(origin + multiply_componentwise(direction, 44 + 27j))
        return svg.render_with_tooltip(text.format_state_action(self.model, state_action), shapes), value_xy

    def _route_transition(self, transition: int, is_reversed: bool = False) -> Curve:
        """A curve that stays near the cells' borders, where there are no numbers."""
        start = self._centers[self.model.state_indices[transition]]
        end = self._centers[self.model.next_state_indices[transition]]
        displacement, half_size = self._displacements[transition], self._layout.size / 2
        if abs(displacement) > 1:  # along a border between columns, then along one between rows
            control_x = start.real + half_size.real + 5
            start, end = start + half_size - (10 + 9j), end + half_size - (14 + 4j)
            curve = Curve(start, complex(control_x, start.imag), complex(control_x, end.imag), end + 10)
            return Curve(*reversed(curve)) if is_reversed else curve
        direction = displacement or (
            self._directions[self.model.action_indices[transition]] if self._directions else -1j
        )
        crossing = start + multiply_componentwise(direction, half_size)
        if direction.real:
            crossing += (half_size.imag - 12) * (1j if is_reversed else -1j)
        else:
            crossing += self._layout.crossing_offsets[is_reversed]
        offsets = (-10, -6, -3, 0) if displacement else (-6 - 6j, 6 - 6j, 8, 1)  # a segment, or a self-loop
        direction = -direction if is_reversed and displacement else direction
        return Curve(*(crossing + offset * direction for offset in offsets))

    def _render_jumps(self) -> str:
        """The transitions between cells that are not adjacent, such as teleports."""
        model = self.model
        jumps = {
            (model.state_indices[transition], model.next_state_indices[transition]): transition
            for transition, displacement in enumerate(self._displacements)
            if abs(displacement) > 1
        }
        groups = []
        for (state, _), transition in jumps.items() if len(jumps) <= MAX_JUMPS else ():
            reward = model.rewards[transition]
            label = add_plus_sign(format_compact(reward)) if reward else ""
            label_xy = format_xy_attributes(self._centers[state] + self._layout.size / 2 - 3)
            groups.append(
                f'<g class="edge jump" data-link="r{transition}">'
                f"<title>{escape_html(text.describe_transition(model, transition))}</title>"
                f"{svg.render_arrow(self._route_transition(transition))}"
                f'<text class="reward halo" {label_xy}>{label}</text></g>'
            )
        return "".join(groups)


def _format_segment(start: complex, end: complex) -> str:
    return f"M{format_point(start)}L{format_point(end)}"
