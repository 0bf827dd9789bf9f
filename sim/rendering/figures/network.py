"""The traces of a network, from the layout that its SVG uses."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from sim.rendering.figures import tooltips
from sim.rendering.figures.style import (
    Palette,
    Trace,
    convert_to_xy,
    create_canvas_layout,
    create_heat_scale,
    escape_label,
    join_polylines,
    mix_colors,
)
from sim.rendering.graph import BackupArrow, GraphOverlay
from sim.rendering.graph.geometry import Curve, compute_arrowhead
from sim.rendering.graph.network import NetworkGraph, compute_line_anchor, measure_backup_label
from sim.rendering.graph.svg import normalize_value
from sim.rendering.graph.text import MIN_FONT_SIZE, fit_text
from sim.rendering.numbers import format_fixed

_CURVE_PARAMETERS = np.linspace(0, 1, 21)
_TEXT_POSITIONS = {-1: "middle right", 0: "middle center", 1: "middle left"}  # by a box's alignment

type Label = tuple[str, int, str]  # a key of `NetworkLayout.label_boxes`, a line of that box, and text


class NetworkFigureBuilder:
    """Builds corresponding traces for each of `overlays`."""

    def __init__(self, graph: NetworkGraph, overlays: Sequence[GraphOverlay], palette: Palette) -> None:
        self._graph, self._model, self._layout, self._palette = graph, graph.model, graph.layout, palette
        colors = {color for overlay in overlays for color in graph.get_highlight_colors(overlay).values()}
        self._highlight_colors = sorted(colors)
        self.layout = create_canvas_layout(0, graph.layout.size, 1)

    def create_traces(self, overlay: GraphOverlay) -> list[Trace]:
        transitions = list(filter(overlay.is_transition_visible, range(len(self._layout.transitions))))
        actions = self._graph.list_visible_actions(overlay)
        traces = [self._create_states(overlay), *self._create_arrows(transitions, "edge", 1.5)]
        traces[1] |= {"name": "Transitions", "showlegend": True}
        highlights = self._graph.get_highlight_colors(overlay)
        for color in self._highlight_colors:
            traces += self._create_arrows(
                [index for index in highlights if highlights[index] == color], color, 3
            )
        traces += [
            self._create_transition_targets(overlay, transitions),
            self._create_actions(overlay, actions),
        ]
        traces += self._create_label_traces(overlay, transitions, actions)
        return traces + self._create_backup_arrow(overlay.backup_arrow)

    def _create_backup_arrow(self, backup: BackupArrow | None) -> list[Trace]:
        """The curve, its arrowhead and its label."""
        curves, label_positions, color = [], [], self._palette[backup.color if backup else "purple"]
        if backup:
            half_size = complex(measure_backup_label(backup.label) / 2, 8)
            curve, label_position = self._layout.route_backup_arrow(backup.transition, half_size)
            curves, label_positions = [curve], [label_position]
        line, arrowhead = _create_curve_traces(curves, curves, "Backup", color, 2.5)
        line["line"]["dash"] = "dot"
        label = {
            "type": "scatter",
            "mode": "text",
            **convert_to_xy(label_positions),
            "text": [f"<b>{escape_label(backup.label)}</b>"] if backup else [],
            "textfont": {"size": 14, "color": color},
            "hoverinfo": "skip",
            "legendgroup": "Backup",
            "showlegend": False,
        }
        return [line | {"name": "Backup", "showlegend": True}, arrowhead, label]

    def _create_states(self, overlay: GraphOverlay) -> Trace:
        model, nodes, palette = self._model, self._layout.state_nodes, self._palette
        states = range(len(nodes))
        values = [tooltips.get_state_value(model, overlay, state) for state in states]
        texts, font_sizes = [], []
        for name, node, value in zip(model.states, nodes, values, strict=True):
            name, font_size = fit_text(name, 2 * node.radius - 12, 14)
            number = "" if value is None else f"<br><b>{format_fixed(value, overlay.decimal_digits)}</b>"
            texts.append(escape_label(name) + number)
            font_sizes.append(max(round(font_size, 1), MIN_FONT_SIZE))
        marker = {
            "size": [2 * node.radius for node in nodes],
            "sizeref": 1,
            "symbol": ["square" if node.is_square else "circle" for node in nodes],
            "color": [round(normalize_value(value or 0, overlay.color_scale), 3) for value in values],
            "colorscale": create_heat_scale(palette),
            "cmin": -1,
            "cmax": 1,
            "opacity": 1,
            "line": {
                "color": [palette[overlay.state_colors.get(state, "muted")] for state in states],
                "width": [4 if state in overlay.state_colors else 1 for state in states],
            },
        }
        return {
            "type": "scatter",
            "name": "States",
            "mode": "markers+text",
            **convert_to_xy([node.center for node in nodes]),
            "marker": marker,
            "text": texts,
            "textfont": {"size": font_sizes},
            "hovertext": [tooltips.format_state_tooltip(model, overlay, state) for state in states],
            "hoverinfo": "text",
            "showlegend": False,
        }

    def _create_arrows(self, transitions: Sequence[int], color: str, width: float) -> list[Trace]:
        """The curves of `transitions`, and their arrowheads."""
        layout = self._layout
        edges = [layout.edges[transition] for transition in transitions]
        state_actions = sorted(
            {layout.transitions[index][0] for index in transitions} & layout.action_edges.keys()
        )
        curves = [*edges, *(layout.action_edges[index] for index in state_actions)]
        return _create_curve_traces(curves, edges, "Transitions", self._palette[color], width)

    def _create_transition_targets(self, overlay: GraphOverlay, transitions: Sequence[int]) -> Trace:
        """An invisible marker in the middle of each edge, which carries its tooltip."""
        return {
            "type": "scatter",
            "name": "Transition tooltips",
            "mode": "markers",
            **convert_to_xy([self._layout.edges[index].split(0.5)[0].end for index in transitions]),
            "marker": {"size": 16, "opacity": 0},
            "hovertext": [tooltips.format_transition_tooltip(self._model, overlay, i) for i in transitions],
            "hoverinfo": "text",
            "legendgroup": "Transitions",
            "showlegend": False,
        }

    def _create_actions(self, overlay: GraphOverlay, actions: Sequence[int]) -> Trace:
        nodes = [self._layout.action_nodes[index] for index in actions]
        colors = [self._palette[overlay.state_action_colors.get(index, "neutral")] for index in actions]
        sizes = [2 * node.radius for node in nodes]
        return {
            "type": "scatter",
            "name": "Actions",
            "mode": "markers",
            **convert_to_xy([node.center for node in nodes]),
            "marker": {"size": sizes, "sizeref": 1, "color": colors, "opacity": 1, "line": {"width": 0}},
            "hovertext": [tooltips.format_action_tooltip(self._model, overlay, index) for index in actions],
            "hoverinfo": "text",
            "legendgroup": "Actions",
        }

    def _create_label_traces(
        self, overlay: GraphOverlay, transitions: Sequence[int], actions: Sequence[int]
    ) -> list[Trace]:
        texts, palette, states = self._graph.labels, self._palette, range(len(self._model.states))
        probabilities = [
            (f"p{index}", 0, overlay.transition_labels.get(index, texts.get(f"p{index}", "")))
            for index in transitions
        ]
        rewards = [(f"p{index}", 1, texts.get(f"r{index}", "")) for index in transitions]
        rewards += [(f"a{index}", 1, texts.get(f"c{index}", "")) for index in actions]
        if overlay.visible_transitions is None:
            rewards += [(f"s{state}", 0, texts.get(f"s{state}", "")) for state in states]
        notes = [(f"n{state}", 0, overlay.get_note(state)) for state in states if overlay.get_note]
        reward_color = mix_colors(palette["negative"], palette["neutral"], 0.45)
        action_value_color = mix_colors(palette["positive"], palette["neutral"], 0.6)
        action_names = _list_action_names(texts, overlay, actions)
        return [
            self._create_labels("Actions", action_names, palette["neutral"]) | {"showlegend": False},
            self._create_labels(
                "Action values", self._list_action_values(overlay, actions), action_value_color
            ),
            self._create_labels("Probabilities", probabilities, palette["muted"]),
            self._create_labels("Rewards", rewards, reward_color),
            self._create_labels("Notes", notes, palette["muted"]),
        ]

    def _list_action_values(self, overlay: GraphOverlay, actions: Sequence[int]) -> list[Label]:
        values, line_indices = overlay.action_values, self._graph.action_value_lines
        return [
            (f"a{index}", line_indices[index], f"q = {format_fixed(values[index], overlay.decimal_digits)}")
            for index in actions
            if values is not None and index in line_indices
        ]

    def _create_labels(self, name: str, labels: Iterable[Label], color: str) -> Trace:
        boxes = self._layout.label_boxes
        placed = [(boxes[key], line_index, text) for key, line_index, text in labels if text and key in boxes]
        return {
            "type": "scatter",
            "name": name,
            "mode": "text",
            **convert_to_xy([compute_line_anchor(box, line_index) for box, line_index, _ in placed]),
            "text": [escape_label(text) for _, _, text in placed],
            "textposition": [_TEXT_POSITIONS[box.alignment] for box, _, _ in placed],
            "textfont": {"size": 13, "color": color},
            "hoverinfo": "skip",
            "legendgroup": name,
        }


def _create_curve_traces(
    curves: Sequence[Curve], arrows: Sequence[Curve], legend_group: str, color: str, width: float
) -> list[Trace]:
    """One trace for `curves`, and one for the arrowheads of `arrows`."""
    shared = {"type": "scatter", "legendgroup": legend_group, "showlegend": False, "hoverinfo": "skip"}
    lines = join_polylines(curve.sample(_CURVE_PARAMETERS) for curve in curves)
    arrowheads = join_polylines(compute_arrowhead(curve.end, curve.end_direction) for curve in arrows)
    return [
        shared | lines | {"mode": "lines", "line": {"color": color, "width": width}},
        shared | arrowheads | {"mode": "none", "fill": "toself", "fillcolor": color},
    ]


def _list_action_names(
    texts: Mapping[str, str], overlay: GraphOverlay, actions: Sequence[int]
) -> list[Label]:
    probabilities = overlay.action_probabilities
    return [
        (
            f"a{index}",
            0,
            texts[f"a{index}"] + ("" if probabilities is None else f" {probabilities[index]:.0%}"),
        )
        for index in actions
    ]
