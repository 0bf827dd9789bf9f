"""A model as nodes and edges."""

from sim.common.cache import memoize
from sim.common.cache.decorators import cache_method
from sim.mdp import Model
from sim.rendering.expression_html import escape_html
from sim.rendering.graph import svg, text
from sim.rendering.graph.base import Graph
from sim.rendering.graph.geometry import Box, format_xy_attributes
from sim.rendering.graph.layout.network import NetworkLayout
from sim.rendering.graph.overlay import GraphOverlay
from sim.rendering.numbers import format_fixed

_TEXT_ANCHORS = {-1: "start", 0: "middle", 1: "end"}


def compute_line_anchor(box: Box, line_index: int = 0) -> complex:
    """The anchor of one line of text in a label's box."""
    return box.anchor + 1j * ((line_index + 0.5) * text.LINE_HEIGHT - box.half_size.imag)


def measure_backup_label(label: str) -> int:
    """The width to reserve, rounded up to a multiple of 8 so that few distinct widths need routing."""
    return 8 * int(min(max(text.measure_text(label, 15), 64), 200) / 8 + 1)


def _format_line_attributes(box: Box, line_index: int = 0) -> str:
    position = format_xy_attributes(compute_line_anchor(box, line_index))
    return f'{position} text-anchor="{_TEXT_ANCHORS[box.alignment]}"'


class _LayoutMarkup:
    """The markup that depends only on a layout. Models that differ only in their numbers share it."""

    def __init__(self, layout: NetworkLayout) -> None:
        self.layout = layout
        self.text_slots = {  # position attributes and a maximum width
            key: (_format_line_attributes(box), 2 * box.half_size.real)
            for key, box in layout.label_boxes.items()
        }
        arrows = {transition: svg.render_arrow(curve) for transition, curve in layout.edges.items()}
        self.edges = {
            key: svg.render_hit_area(curve.path) + arrows[key] for key, curve in layout.edges.items()
        }
        action_edges = {key: svg.render_edge_path(curve.path) for key, curve in layout.action_edges.items()}
        action_nodes = {key: svg.render_node_shape(node) for key, node in layout.action_nodes.items()}
        self.actions = {key: action_edges[key] + action_nodes[key] for key in action_nodes}
        self.highlights = [  # each repeats its action node, which the highlighted edge would otherwise cover
            action_edges.get(state_action, "") + arrows[transition] + action_nodes.get(state_action, "")
            for transition, (state_action, _, _) in enumerate(layout.transitions)
        ]
        self.get_token_path = cache_method(layout.compute_token_path)
        self.get_backup_arrow = cache_method(self._render_backup_arrow)

    def _render_backup_arrow(self, transition: int, label_width: int) -> tuple[str, complex]:
        curve, label_position = self.layout.route_backup_arrow(transition, complex(label_width / 2, 8))
        return svg.render_arrow(curve), label_position


@memoize
def _render_layout(layout: NetworkLayout) -> _LayoutMarkup:
    return _LayoutMarkup(layout)


class NetworkGraph(Graph):
    def __init__(self, model: Model, layout: NetworkLayout) -> None:
        self.model, self.layout, self.labels = model, layout, text.build_labels(model)
        self._layout_markup = _render_layout(layout)
        self._opening_tags = svg.render_opening_tags(model, layout.size, "network")
        self._text_slots = dict(self._layout_markup.text_slots)
        self.action_value_lines: dict[int, int] = {}  # the last line of each action's label, if it is free
        for state_action in layout.action_nodes:
            box, line_index = layout.label_boxes[f"a{state_action}"], 1 + (f"c{state_action}" in self.labels)
            if 2 * box.half_size.imag > text.LINE_HEIGHT * line_index:
                self.action_value_lines[state_action] = line_index
                attributes = _format_line_attributes(box, line_index)
                self._text_slots[f"q{state_action}"] = attributes, 2 * box.half_size.real
        self._get_edge = cache_method(self._render_edge)
        self._get_action = cache_method(self._render_action)
        self._default_edges = self._render_edges(GraphOverlay())
        self._state_rewards = "".join(
            self._render_reward(key, key, 0) for key in layout.label_boxes if key[0] == "s"
        )

        # Each node, its name, and the position of its value.
        self._states_without_values: list[tuple[svg.StateNode, str, str]] = []
        self._states_with_values: list[tuple[svg.StateNode, str, str]] = []
        for state, shape in enumerate(layout.state_nodes):
            center, diameter = shape.center, 2 * shape.radius
            node = svg.StateNode(model, state, svg.render_node_shape(shape), diameter - 8)
            self._states_without_values.append((node, node.render_name(center, diameter - 7, 17), ""))
            name = node.render_name(center - 10j, diameter - (6 if shape.is_square else 12), 14)
            self._states_with_values.append((node, name, format_xy_attributes(center + 8j)))

    def _render_lines(self, overlay: GraphOverlay) -> list[str]:
        is_complete = overlay.visible_transitions is None
        has_default_edges = is_complete and not overlay.transition_labels and not overlay.click_attributes
        backup_arrow, backup_label = self._render_backup(overlay)
        lines = [
            self._opening_tags,
            f"<g>{backup_arrow}</g>",  # the lowest layer, so that it covers no number
            self._default_edges if has_default_edges else self._render_edges(overlay),
            f"<g>{self._state_rewards if is_complete else ''}</g><g>",
            *self._render_actions(overlay),
            "</g><g>",
            *self._render_highlights(overlay),
            "</g><g>",
        ]
        states = self._states_without_values if overlay.values is None else self._states_with_values
        lines += [node.render(overlay, name, value_xy) for node, name, value_xy in states]
        if get_note := overlay.get_note:
            lines += [self._render_label("note answer", f"n{i}", get_note(i), 13) for i in range(len(states))]
        lines.append(f"</g><g>{backup_label}</g><g>")
        if overlay.token_transition is not None:
            token_path = self._layout_markup.get_token_path(overlay.token_transition)
            lines.append(svg.render_token(token_path, overlay.animation_key))
        lines.append(f"</g>{svg.GRAPH_CLOSING_TAGS}")
        return lines

    def _render_backup(self, overlay: GraphOverlay) -> tuple[str, str]:
        if not (backup := overlay.backup_arrow):
            return "", ""
        width = measure_backup_label(backup.label)
        arrow, label_position = self._layout_markup.get_backup_arrow(backup.transition, width)
        return svg.render_backup_arrow(backup, arrow, label_position, width, overlay.animation_key)

    def _render_label(self, classes: str, key: str, label: str, font_size: float = text.FONT_SIZE) -> str:
        if key not in self._text_slots:
            return ""
        attributes, max_width = self._text_slots[key]
        return f'<text class="{classes}" {attributes}{text.render_fitted_text(label, max_width, font_size)}'

    def _render_reward(self, key: str, box_key: str, line_index: int) -> str:
        if key not in self.labels:
            return ""
        box = self.layout.label_boxes[box_key]
        content = text.render_fitted_text(self.labels[key], 2 * box.half_size.real, 13)
        return f'<text class="reward" {_format_line_attributes(box, line_index)}{content}'

    def _render_edges(self, overlay: GraphOverlay) -> str:
        labels = overlay.transition_labels
        edges = [
            self._get_edge(index, svg.format_link_attributes(f"r{index}", overlay), labels.get(index))
            for index in range(len(self.layout.transitions))
            if overlay.is_transition_visible(index)
        ]
        separator = "\n" if labels or overlay.visible_transitions is not None else ""
        return separator.join(["<g>", *edges, "</g>"])

    def _render_edge(self, transition: int, link_attributes: str, label: str | None) -> str:
        key, description = f"p{transition}", text.describe_transition(self.model, transition)
        shows_probability = key in self.labels and label is None
        stroke_width = 1 + 1.5 * self.model.probabilities[transition] if shows_probability else 1.5
        return (
            f'<g class="edge" {link_attributes} style="--weight:{stroke_width:.2g}">'
            f"{svg.render_with_tooltip(description, self._layout_markup.edges[transition])}"
            f"{self._render_label('probability', key, self.labels.get(key, '') if label is None else label)}"
            f"{self._render_reward(f'r{transition}', key, 1)}</g>"
        )

    def get_highlight_colors(self, overlay: GraphOverlay) -> dict[int, str]:
        """{transition: color} for colored actions' transitions, the token's, and colored transitions."""
        colors = {
            transition: color
            for state_action, color in overlay.state_action_colors.items()
            for transition in self.model.get_transitions(state_action)
        }
        if overlay.token_transition is not None:
            colors[overlay.token_transition] = "neutral"
        colors.update(overlay.transition_colors)
        return colors

    def _render_highlights(self, overlay: GraphOverlay) -> list[str]:
        highlights = self._layout_markup.highlights
        return [
            f'<g class="edge{svg.format_color_classes(color)}">{highlights[transition]}</g>'
            for transition, color in self.get_highlight_colors(overlay).items()
        ]

    def list_visible_actions(self, overlay: GraphOverlay) -> list[int]:
        """The state-actions that have a node and at least one visible transition."""
        return [
            state_action
            for state_action in range(len(self.layout.action_nodes))
            if overlay.visible_transitions is None
            or any(map(overlay.is_transition_visible, self.model.get_transitions(state_action)))
        ]

    def _render_actions(self, overlay: GraphOverlay) -> list[str]:
        lines, probabilities = [], overlay.action_probabilities
        for state_action in self.list_visible_actions(overlay):
            percent = None if probabilities is None else round(100 * float(probabilities[state_action]))
            link_attributes = svg.format_action_attributes(state_action, overlay)
            color = overlay.state_action_colors.get(state_action)
            markup = self._get_action(state_action, link_attributes, color, percent)
            if overlay.action_values is not None:
                value = format_fixed(float(overlay.action_values[state_action]), overlay.decimal_digits)
                markup += self._render_label("q answer", f"q{state_action}", f"q = {value}")
            lines.append(f"{markup}</g>")
        return lines

    def _render_action(
        self, state_action: int, link_attributes: str, color: str | None, percent: int | None
    ) -> str:
        """An action's edge, node and name, in a group that is left open for its action value."""
        key, center = f"a{state_action}", self.layout.action_nodes[state_action].center
        probability = "" if percent is None else f' <tspan class="action-probability">{percent}%</tspan>'
        stroke_width = 1.5 if percent is None else 1 + percent / 35
        shapes = f'<circle class="hit-area" {format_xy_attributes(center, "c")} r="8"></circle>'
        shapes += self._layout_markup.actions[state_action]
        classes = f"action{svg.format_color_classes(color)}"
        return (
            f'<g class="{classes}" {link_attributes} style="--weight:{stroke_width:.2g}">'
            f"{svg.render_with_tooltip(text.format_state_action(self.model, state_action), shapes)}"
            f"<text {self._text_slots[key][0]}>{escape_html(self.labels[key])}{probability}</text>"
            f"{self._render_reward(f'c{state_action}', key, 1)}"
        )
