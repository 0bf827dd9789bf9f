"""The lecture's backup diagram: open circles for states, filled ones for actions, and an arc for a max.

Positions are complex numbers x + y·i, in the units of the viewBox.
"""

import cmath
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from markupsafe import Markup

from sim.lessons.shared.planning.backup.notation import BackupNotation
from sim.lessons.shared.planning.backup.tree import BEST_COLOR, BackupNode, Branch
from sim.rendering.explore import TreeDiagramData, TreeEdge, TreeNode, render_explore_button
from sim.rendering.expression_html import escape_html
from sim.rendering.graph.geometry import format_point, format_xy_attributes
from sim.rendering.graph.svg import (
    GRAPH_CLOSING_TAGS,
    format_color_classes,
    render_edge_path,
    render_text,
)
from sim.rendering.graph.text import format_reward, format_short_probability, render_fitted_text
from sim.rendering.markup import AttributeValue, format_attributes, join_markup

MARGIN = 10
MAX_LEVEL_HEIGHT = 230
SIDE_LABEL_WIDTH = 4.4  # the preferred width of a label beside a node, in font sizes
LINE_HEIGHT = 1.05  # in font sizes

_LEFT, _BELOW, _RIGHT = -1, 0, 1  # a label's side of its node
_TEXT_ANCHORS = {_LEFT: "end", _BELOW: "middle", _RIGHT: "start"}

type ClickAttributes = Mapping[str, Mapping[str, AttributeValue]]  # by link key
type _LabelLine = tuple[str, str]  # CSS classes and text


def render_backup_diagram(
    root: BackupNode, notation: BackupNotation, click_attributes: ClickAttributes, width: int, height: int
) -> Markup:
    """The Explore button and the diagram. Nodes take no focus: the keyboard reaches them in the graph."""
    size = complex(width, height)
    builder = _DiagramBuilder(root, notation, click_attributes, size)
    builder.add_subtree(root, MARGIN, width - 2 * MARGIN, level=0)
    name = escape_html(f"Backup diagram of {', '.join(root.names)}")
    lines = [
        f'<div class="graph backup"><svg viewBox="0 0 {width} {height}" role="group" aria-label="{name}">',
        "<g>",
        *builder.edge_elements,
        "</g><g>",
        *builder.node_elements,
        "</g>",
        GRAPH_CLOSING_TAGS,
    ]
    data = TreeDiagramData(size, builder.figure_nodes, builder.figure_edges, notation.decimal_digits)
    return join_markup(render_explore_button(data), Markup("\n".join(lines)))


def _compute_relative_width(node: BackupNode) -> float:
    """In leaf widths. An inner node takes at least 2, since its label is at its side."""
    if not node.branches:
        return 1
    return max(sum(_compute_relative_width(branch.node) for branch in node.branches), 2)


class _Edge(NamedTuple):
    link_key: str
    start: complex
    end: complex
    probability: float | None
    shows_probability: bool
    reward: float | None
    color: str | None


@lru_cache(maxsize=1024)  # no slider but the policy's changes an edge
def _render_edge(edge: _Edge, label_fraction: float, label_width: int, font_size: int) -> str:
    """The labels are at `label_fraction` of the distance from its start."""
    probability, lines = edge.probability, []
    if probability is not None and edge.shows_probability:
        lines.append(("probability", format_short_probability(probability) if probability else "0"))
    if edge.reward is not None:
        lines.append(("reward", format_reward(edge.reward)))
    origin = edge.start + (edge.end - edge.start) * label_fraction
    labels = "".join(
        render_text(classes, origin + 0.95j * font_size * line_index, text, label_width, font_size * 0.88)
        for line_index, (classes, text) in enumerate(lines)
    )
    stroke_width = 1.5 if probability is None else 1 + 2 * probability
    path = render_edge_path(f"M{format_point(edge.start)}L{format_point(edge.end)}")
    return (
        f'<g class="edge{format_color_classes(edge.color)}" data-link="{edge.link_key}" '
        f'style="--weight:{stroke_width:.2g}">{path}{labels}</g>'
    )


class _DiagramBuilder:
    """Lays out a tree, and collects its SVG elements and the data of its Explore figure."""

    def __init__(
        self, root: BackupNode, notation: BackupNotation, click_attributes: ClickAttributes, size: complex
    ) -> None:
        self.root, self.notation, self.click_attributes = root, notation, click_attributes
        self.center_x = size.real / 2
        self.font_size = 22 if size.imag > 300 else 16
        self.state_radius, self.top = 0.66 * self.font_size, 2.1 * self.font_size
        self.level_height = (size.imag - self.top - 3.3 * self.font_size) / max(root.depth, 1)
        if self.level_height > MAX_LEVEL_HEIGHT:
            self.top += (self.level_height - MAX_LEVEL_HEIGHT) / 2
            self.level_height = MAX_LEVEL_HEIGHT
        self.edge_elements: list[str] = []
        self.node_elements: list[str] = []
        self.figure_nodes: list[TreeNode] = []
        self.figure_edges: list[TreeEdge] = []

    def add_subtree(self, node: BackupNode, left: float, width: float, level: int) -> complex:
        """Lay out `node` and its descendants from x = `left` to `left + width`, and return its position."""
        side = _LEFT if left + width / 2 < self.center_x - 1 else _RIGHT  # outward, away from the parent
        label_shift = max(SIDE_LABEL_WIDTH * self.font_size - width / 2, 0) if node.branches else 0
        label_shift = min(label_shift, width * 0.3)  # the node moves inward to make space for its label
        position = complex(left + width / 2 - side * label_shift, self.top + level * self.level_height)

        child_left = position.real - width / 2 if len(node.branches) == 1 else left
        relative_widths = [_compute_relative_width(branch.node) for branch in node.branches]
        leaf_width, child_positions = width / (sum(relative_widths) or 1), []
        for branch, relative_width in zip(node.branches, relative_widths, strict=True):
            child_width = leaf_width * relative_width
            child_position = self.add_subtree(branch.node, child_left, child_width, level + 1)
            self._add_edge(node, branch, position, child_position, child_width)
            child_positions.append(child_position)
            child_left += child_width

        if node.kind == "max":
            self._add_max_arc(position, child_positions)
        if node.branches or not level:
            self._add_node(node, position, width / 2 + label_shift - self.state_radius, side)
        else:
            self._add_node(node, position, width - 4, _BELOW)
        return position

    def _add_node(self, node: BackupNode, position: complex, label_width: float, side: int) -> None:
        kind, radius = ("action", 0.43 * self.font_size) if node.is_action else ("state", self.state_radius)
        circle = f'<circle class="body" {format_xy_attributes(position, "c")} r="{radius:.1f}"></circle>'
        click_attributes = self.click_attributes.get(node.link_key, {})
        attributes = {"class_": f"{kind} color-{node.color}", "data_link": node.link_key, **click_attributes}
        labels = self._render_node_labels(node, position, label_width, side)
        self.node_elements.append(f"<g {format_attributes(attributes)}>{circle}{labels}</g>")
        self.figure_nodes.append(
            TreeNode(position, self._format_name(node), node.value, node.color, node.is_action)
        )

    def _format_name(self, node: BackupNode) -> str:
        return ", ".join(node.names) if node is self.root else node.names[-1]

    def _render_node_labels(self, node: BackupNode, position: complex, width: float, side: int) -> str:
        notation, is_root = self.notation, node is self.root
        is_answer = is_root or bool(node.branches) or notation.is_root_value(self.root, node)
        value = notation.format_value(node.value)
        if is_root:
            value = f"{notation.root_label or ('q' if node.is_action else 'v')} = {value}"
        lines = [("", self._format_name(node)), ("value answer" if is_answer else "value", value)]
        details = [] if node.reward is None else [("reward", format_reward(node.reward))]
        if node.omitted_count:
            details.append(("probability", f"{node.omitted_count:,} not drawn"))
        if is_root:
            right_label = self._render_label(lines, position, width, _RIGHT)
            return right_label + self._render_label(details, position, width, _LEFT)
        if len(node.branches) == 1:  # its only edge is vertical, so the label can extend below the node
            position += 1j * LINE_HEIGHT * self.font_size * (len(details) + 0.5)
        return self._render_label(lines + details, position, width, side)

    def _render_label(self, lines: list[_LabelLine], position: complex, width: float, side: int) -> str:
        """Beside a node, the last line is level with the node, so that it overlaps no edge below."""
        line_offset = 1j * LINE_HEIGHT * self.font_size
        if side == _BELOW:
            origin = position + 1j * (self.state_radius + 0.7 * self.font_size)
        else:
            origin = position + side * (self.state_radius + 5) - line_offset * (len(lines) - 0.85)
        elements = []
        for line_index, (classes, text) in enumerate(lines):
            font_size = self.font_size * (0.85 if classes in ("reward", "probability") else 1)
            elements.append(
                f'<text class="{classes}" {format_xy_attributes(origin + line_offset * line_index)} '
                f'text-anchor="{_TEXT_ANCHORS[side]}"{render_fitted_text(text, round(width), font_size)}'
            )
        return "".join(elements)

    def _add_edge(
        self, parent: BackupNode, branch: Branch, start: complex, end: complex, width: float
    ) -> None:
        probability, color = branch.probability, BEST_COLOR if branch.node.is_best else None
        shows_probability = probability != 1 or branch.node.is_action
        edge = _Edge(branch.link_key, start, end, probability, shows_probability, branch.reward, color)
        label_fraction = 0.55 if branch.node.branches else 0.62
        self.edge_elements.append(_render_edge(edge, label_fraction, round(width * 0.62), self.font_size))
        reward = parent.reward if branch.reward is None else branch.reward
        self.figure_edges.append(TreeEdge(start, end, probability, reward, color))

    def _add_max_arc(self, center: complex, child_positions: list[complex]) -> None:
        radius = min(0.38 * self.level_height, 56)
        start = center + cmath.rect(radius, cmath.phase(child_positions[0] - center) + 0.12)
        end = center + cmath.rect(radius, cmath.phase(child_positions[-1] - center) - 0.12)
        path = f"M{format_point(start)}A{radius:.1f} {radius:.1f} 0 0 0 {format_point(end)}"
        label = ""
        if len(child_positions) > 1:
            label_position = format_xy_attributes(center + 1j * (radius + 0.6 * self.font_size))
            label = f'<text {label_position} font-size="{self.font_size * 0.85:.3g}">max</text>'
        self.edge_elements.append(f'<g class="arc" data-operator="max"><path d="{path}"></path>{label}</g>')
