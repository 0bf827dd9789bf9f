"""The figures of drawings that lessons lay out themselves: HTML bar charts and backup diagrams."""

from collections.abc import Sequence

from sim.rendering.explore import BarChartData, TreeDiagramData, TreeEdge, TreeNode
from sim.rendering.figures.chart import create_axis
from sim.rendering.figures.style import (
    Figure,
    Palette,
    Trace,
    convert_to_json_list,
    convert_to_xy,
    create_canvas_layout,
    create_layout,
    create_title,
    escape_label,
    format_exact,
    join_polylines,
)
from sim.rendering.figures.tooltips import format_name
from sim.rendering.graph.text import format_reward, format_short_probability
from sim.rendering.numbers import format_fixed


def create_bar_figure(data: BarChartData, title: str, captions: Sequence[str], palette: Palette) -> Figure:
    category_axis, value_axis = ("y", "x") if data.is_stacked else ("x", "y")
    positions = list(range(len(data.categories)))  # not the names, which may repeat
    traces = [
        {
            "type": "bar",
            "name": format_name(series.name, 200),
            "orientation": "h" if data.is_stacked else "v",
            category_axis: positions,
            value_axis: convert_to_json_list(series.values),
            "marker": {"color": palette[series.color]},
            "hovertext": [
                f"{format_name(category)}<br>{format_name(series.name)}: {format_exact(value)}"
                for category, value in zip(data.categories, series.values, strict=True)
            ],
            "hoverinfo": "text",
        }
        for series in data.series
    ]
    category_ticks = {"tickvals": positions, "ticktext": [format_name(name, 200) for name in data.categories]}
    category_style = {
        "showgrid": False,
        "zeroline": False,
        "autorange": "reversed" if data.is_stacked else True,
    }
    layout = create_layout(palette, create_title(title, captions)) | {
        f"{category_axis}axis": create_axis(palette) | category_ticks | category_style,
        f"{value_axis}axis": create_axis(palette, data.value_title),
        "barmode": "stack" if data.is_stacked else "group",
        "showlegend": True,
    }
    return {"data": traces, "layout": layout}


def create_tree_figure(
    data: TreeDiagramData, title: str, captions: Sequence[str], palette: Palette
) -> Figure:
    traces = [
        {
            "type": "scatter",
            "mode": "lines",
            **join_polylines([edge.start, edge.end] for edge in data.edges if edge.color == color),
            "line": {"color": palette[color or "edge"], "width": 3 if color else 1.5},
            "hoverinfo": "skip",
            "showlegend": False,
        }
        for color in dict.fromkeys(edge.color for edge in data.edges)
    ]
    traces.append(_create_edge_labels(data.edges, palette))
    for name, is_action in (("States", False), ("Actions", True)):
        if nodes := [node for node in data.nodes if node.is_action == is_action]:
            traces.append({"name": name} | _create_nodes(nodes, data, palette))
    layout = create_layout(palette, create_title(title, captions)) | create_canvas_layout(0, data.size, 1)
    return {"data": traces, "layout": layout}


def _create_edge_labels(edges: Sequence[TreeEdge], palette: Palette) -> Trace:
    labels, tooltips, halo = [], [], ", ".join([f"0 0 4px {palette['surface']}"] * 6)
    for edge in edges:
        label_lines, tooltip_lines = [], []
        if edge.probability is not None:
            label_lines.append(escape_label(format_short_probability(edge.probability)))
            tooltip_lines.append(f"probability = {format_exact(edge.probability)}")
        if edge.reward is not None:
            label_lines.append(format_reward(edge.reward))
            tooltip_lines.append(f"R = {format_exact(edge.reward)}")
        labels.append("<br>".join(label_lines))
        tooltips.append("<br>".join(tooltip_lines))
    return {
        "type": "scatter",
        "name": "Probabilities and rewards",
        "mode": "text",
        **convert_to_xy([edge.start + 0.6 * (edge.end - edge.start) for edge in edges]),
        "text": labels,
        "textfont": {"size": 12, "color": palette["muted"], "shadow": halo},
        "hovertext": tooltips,
        "hoverinfo": "text",
    }


def _create_nodes(nodes: Sequence[TreeNode], data: TreeDiagramData, palette: Palette) -> Trace:
    """`nodes` are all states or all actions."""
    is_action, colors = nodes[0].is_action, [palette[node.color] for node in nodes]
    marker = {
        "size": [14 if is_action else 22] * len(nodes),
        "sizeref": 1,
        "color": palette["neutral" if is_action else "surface"],
        "opacity": 1,
        "line": {"color": colors, "width": 0 if is_action else 3},
    }
    return {
        "type": "scatter",
        "mode": "markers+text",
        **convert_to_xy([node.position for node in nodes]),
        "marker": marker,
        "text": [
            f"{format_name(node.name, 90)}<br><b>{format_fixed(node.value, data.decimal_digits)}</b>"
            for node in nodes
        ],
        "textposition": [_select_text_position(node, data) for node in nodes],
        "textfont": {"size": 13, "color": colors},
        "hovertext": [f"{format_name(node.name)}<br>{format_exact(node.value)}" for node in nodes],
        "hoverinfo": "text",
    }


def _select_text_position(node: TreeNode, data: TreeDiagramData) -> str:
    """Below a leaf; otherwise on the side that faces away from the root, where no edge passes."""
    if all(edge.start != node.position for edge in data.edges):
        return "bottom center"
    return "top left" if node.position.real < data.size.real / 2 - 1 else "top right"
