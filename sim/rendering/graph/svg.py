"""The SVG fragments that networks, grids and overviews share.

Graphs are rendered thousands of times a second, so these build plain strings and escape text explicitly.
"""

from sim.mdp import Model
from sim.rendering.expression_html import escape_html
from sim.rendering.graph.geometry import (
    ARROWHEAD_LENGTH,
    Box,
    Curve,
    Node,
    compute_arrowhead,
    format_point,
    format_xy_attributes,
)
from sim.rendering.graph.overlay import BackupArrow, GraphOverlay
from sim.rendering.graph.text import fit_text, render_fitted_text
from sim.rendering.markup import format_attributes
from sim.rendering.numbers import format_fixed

GRAPH_CLOSING_TAGS = "</svg></div>"


def render_opening_tags(model: Model, size: complex, kind: str) -> str:
    name = escape_html(f"{model.title}: {len(model.states):,} states")
    view_box = f"0 0 {size.real:.5g} {size.imag:.5g}"
    return f'<div class="graph {kind}"><svg viewBox="{view_box}" role="group" aria-label="{name}">'


def render_rectangle(box: Box, corner_radius: float) -> str:
    position = format_xy_attributes(box.center - box.half_size)
    size = f'width="{2 * box.half_size.real:.4g}" height="{2 * box.half_size.imag:.4g}"'
    return f'<rect class="body" {position} {size} rx="{corner_radius}"></rect>'


def render_node_shape(node: Node) -> str:
    if node.is_square:
        return render_rectangle(Box(node.center, node.radius * (1 + 1j)), 6)
    return f'<circle class="body" {format_xy_attributes(node.center, "c")} r="{node.radius:.3g}"></circle>'


def render_edge_path(path: str) -> str:
    return f'<path class="edge-path" d="{path}"></path>'


def render_hit_area(path: str) -> str:
    return f'<path class="hit-area" d="{path}"></path>'


def render_arrowhead(base: complex, direction: complex, length: float = ARROWHEAD_LENGTH) -> str:
    vertices = "L".join(map(format_point, compute_arrowhead(base, direction, length)))
    return f'<path class="arrowhead" d="M{vertices}Z"></path>'


def render_arrow(curve: Curve) -> str:
    return render_edge_path(curve.path) + render_arrowhead(curve.end, curve.end_direction)


def render_with_tooltip(tooltip: str, shapes: str) -> str:
    """A screen reader speaks `tooltip`, and then the numbers that follow the group."""
    return f"<g><title>{escape_html(tooltip)}</title>{shapes}</g>"


def render_text(classes: str, position: complex, text: str, max_width: float, font_size: float) -> str:
    content = render_fitted_text(text, max_width, font_size)
    return f'<text class="{classes}" {format_xy_attributes(position)}{content}'


def format_link_attributes(link_key: str, overlay: GraphOverlay) -> str:
    """`data-link`, which links the element's highlighting to others', and any click attributes."""
    if link_key not in overlay.click_attributes:
        return f'data-link="{link_key}"'
    click_attributes = overlay.click_attributes[link_key]
    return format_attributes({"data_link": link_key, "role": "button", "tabindex": "0", **click_attributes})


def format_action_attributes(state_action: int, overlay: GraphOverlay) -> str:
    attributes = format_link_attributes(f"c{state_action}", overlay)
    return f'{attributes} data-best=""' if state_action in overlay.best_actions else attributes


def format_color_classes(color: str | None) -> str:
    return f" colored color-{color}" if color else ""


def normalize_value(value: float, color_scale: float) -> float:
    """The position of `value` on the color scale, from −1 to 1. NaN maps to 0."""
    if value != value or not value:
        return 0.0
    return value / color_scale if abs(value) < color_scale else 1.0 if value > 0 else -1.0


def format_heat_style(normalized_value: float) -> str:
    color = "negative" if normalized_value < 0 else "positive"
    return f'style="--heat-color:var(--{color});--heat-intensity:{abs(normalized_value):.2f}"'


class StateNode:
    """A state's shape, name and value. `value_width` is the maximum width of the value."""

    def __init__(self, model: Model, state: int, shape: str, value_width: float) -> None:
        self.state, self.link_key, self.name = state, f"s{state}", model.states[state]
        self.shape, self.value_width = shape, value_width
        self.is_terminal = bool(model.terminal[state])
        self._value_tag = f'<text class="value answer" data-state="{escape_html(self.name)}"'

    def render_name(self, position: complex, max_width: float, font_size: float) -> str:
        text, font_size = fit_text(self.name, max_width, font_size)
        attributes = f'{format_xy_attributes(position)} font-size="{font_size:.3g}"'
        return f'<text class="name" {attributes}>{escape_html(text)}</text>'

    def render(self, overlay: GraphOverlay, name_markup: str, value_xy: str, max_font_size: int = 18) -> str:
        """`name_markup` is from `render_name`, and `value_xy` from `format_xy_attributes`."""
        classes = "state terminal" if self.is_terminal else "state"
        style = value_markup = ""
        if overlay.values is not None and self.is_terminal and not overlay.has_terminal_values:
            value_markup = f'{self._value_tag} {value_xy} font-size="13">0</text>'
        elif overlay.values is not None:
            value = float(overlay.values[self.state])
            text = format_fixed(value, overlay.decimal_digits)
            font_size = min(max_font_size, int(self.value_width * 2.05 / len(text)))
            value_markup = f'{self._value_tag} {value_xy} font-size="{font_size}">{text}</text>'
            style = format_heat_style(normalize_value(value, overlay.color_scale))
        if overlay.unvisited is not None and overlay.unvisited[self.state] and not self.is_terminal:
            classes += " unvisited"
        if self.state in overlay.state_colors:
            classes += format_color_classes(overlay.state_colors[self.state])
        attributes = format_link_attributes(self.link_key, overlay)
        body = render_with_tooltip(self.name, self.shape + name_markup)
        return f'<g class="{classes}" {attributes} {style}>{body}{value_markup}</g>'


def render_token(path: str, animation_key: str) -> str:
    """The token, which moves along `path` and stops at its end."""
    identity, style = escape_html(animation_key), f"offset-path:path('{path}')"
    return f'<circle class="token" data-token="" data-identity="{identity}" r="7" style="{style}"></circle>'


def render_backup_arrow(
    backup: BackupArrow, arrow_markup: str, label_position: complex, label_width: float, animation_key: str
) -> tuple[str, str]:
    """The arrow and its label, which belong in different layers."""
    label = render_text("answer", label_position, backup.label, label_width, 15)
    group = f'<g class="flow color-{backup.color}"'
    return f'{group} data-identity="{escape_html(animation_key)}">{arrow_markup}</g>', f"{group}>{label}</g>"
