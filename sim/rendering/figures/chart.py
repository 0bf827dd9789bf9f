"""The figure of a `Chart`, from the data of its marks."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sim.rendering.chart_marks import (
    BandMark,
    BarMark,
    FutureMark,
    LabelMark,
    LineMark,
    PointMark,
    RuleMark,
    TickMark,
)
from sim.rendering.charts import ChartData, Range, Ticks
from sim.rendering.figures.style import (
    EXACT_FORMAT,
    Figure,
    Palette,
    Trace,
    add_opacity,
    convert_to_json_list,
    create_layout,
    create_title,
    escape_label,
    format_exact,
)
from sim.rendering.graph.text import truncate_text
from sim.rendering.numbers import format_compact

MAX_LEGEND_WIDTH = 200  # pixels, for one entry
MAX_TICK_WIDTH = 120
RULE_POINT_COUNT = 21  # a line shows tooltips only at its points
_TEXT_POSITIONS = {"start": "middle right", "middle": "middle center", "end": "middle left"}


def create_axis(palette: Palette, title: str = "") -> dict[str, Any]:
    return {
        "title": {"text": escape_label(title), "standoff": 8},
        "automargin": True,
        "gridcolor": palette["border"],
        "zerolinecolor": palette["edge"],
        "tickfont": {"color": palette["muted"]},
        "hoverformat": EXACT_FORMAT,
        "exponentformat": "e",
    }


def create_chart_figure(data: ChartData, title: str, captions: Sequence[str], palette: Palette) -> Figure:
    builder = _ChartFigureBuilder(data, palette)
    layout = create_layout(palette, create_title(title, captions)) | builder.create_axes()
    layout["margin"]["l"] = 64  # `automargin` alone puts the axis title against the edge
    layout |= {"barmode": "overlay", "showlegend": True, "shapes": builder.create_future_overlays()}
    return {"data": builder.create_traces(), "layout": layout}


class _ChartFigureBuilder:
    def __init__(self, data: ChartData, palette: Palette) -> None:
        self._marks, self._chart, self._palette = data.marks, data.chart, palette
        self._x_title = data.chart.figure_axis_titles[0] or data.chart.x_title
        self._y_title = data.chart.figure_axis_titles[1]

    def create_axes(self) -> dict[str, Any]:
        chart = self._chart
        categories = {
            mark.x: truncate_text(mark.category, MAX_TICK_WIDTH) for mark in self._find_marks(BarMark)
        }
        # A card truncates its labels more than a figure needs to.
        x_ticks = [(x, categories.get(x) or text) for x, text in self._find_marks(TickMark)] or chart.x_ticks
        x_axis = self._create_axis(self._x_title, chart.x_range, x_ticks, chart.is_x_log)
        y_axis = self._create_axis(self._y_title, chart.y_range, chart.y_ticks, chart.is_y_log)
        return {"xaxis": x_axis | {"showgrid": False, "zeroline": False}, "yaxis": y_axis}

    def _create_axis(self, title: str, axis_range: Range, ticks: Ticks, is_log: bool) -> dict[str, Any]:
        axis = create_axis(self._palette, title)
        axis |= {"type": "log" if is_log else "linear", "range": convert_to_json_list(axis_range)}
        if is_log or all(text in ("", format_compact(value)) for value, text in ticks):
            return axis  # automatic ticks follow the zoom
        if all(text == f"{value:.0%}" for value, text in ticks):
            return axis | {"tickformat": "~%"}
        values, texts = zip(*ticks, strict=True)
        return axis | {"tickvals": convert_to_json_list(values), "ticktext": list(map(escape_label, texts))}

    def create_future_overlays(self) -> list[dict[str, Any]]:
        """Each has a legend entry, which hides it."""
        style = {"fillcolor": add_opacity(self._palette["surface"], 0.75), "line": {"width": 0}}
        bounds = {"type": "rect", "yref": "paper", "y0": 0, "y1": 1}
        return [
            bounds | style | {"x0": x0, "x1": x1, "name": "Dim later steps", "showlegend": True}
            for mark in self._find_marks(FutureMark)
            for x0, x1 in [self._convert_x([mark.x, self._chart.x_range[1]])]
        ]

    def create_traces(self) -> list[Trace]:
        traces = [
            *map(self._create_band, self._find_marks(BandMark)),
            *map(self._create_bars, self._group_marks(BarMark, lambda mark: mark.name)),
            *map(self._create_line, self._find_marks(LineMark)),
            *map(self._create_rule, self._find_marks(RuleMark)),
            *map(self._create_points, self._group_marks(PointMark, lambda mark: mark.name)),
            *map(self._create_labels, self._group_marks(LabelMark, lambda mark: None)),
        ]
        # One legend entry for each name, from a trace other than a band if there is one.
        listed_names = {""}
        for trace in sorted(traces, key=lambda trace: "fill" in trace):
            name = trace["name"]
            trace |= {"name": escape_label(truncate_text(name, MAX_LEGEND_WIDTH)), "legendgroup": name}
            trace["showlegend"] = name not in listed_names
            listed_names.add(name)
        return traces

    def _create_line(self, mark: LineMark) -> Trace:
        line = {
            "color": self._palette[mark.color],
            "width": 1.2 if "thin" in mark.style else 4.5 if "wide" in mark.style else 2.5,
            "dash": "dash" if "dashed" in mark.style else "solid",
            "shape": "hv" if "stairs" in mark.style else "linear",
        }
        return self._create_scatter(mark.name, mark.xs, mark.ys) | {"mode": "lines", "line": line}

    def _create_band(self, mark: BandMark) -> Trace:
        xs, ys = np.concatenate([mark.xs, np.flip(mark.xs)]), np.concatenate([mark.low, np.flip(mark.high)])
        fill = {"fill": "toself", "fillcolor": add_opacity(self._palette[mark.color], 0.18)}
        trace = self._create_scatter(mark.name, xs, ys, "edge of the band")
        return trace | fill | {"mode": "lines", "line": {"width": 0}, "hoveron": "points"}

    def _create_rule(self, mark: RuleMark) -> Trace:
        axis_range = self._chart.y_range if mark.is_vertical else self._chart.x_range
        along, fixed = np.linspace(*axis_range, RULE_POINT_COUNT), np.full(RULE_POINT_COUNT, mark.position)
        xs, ys, axis = (fixed, along, "x") if mark.is_vertical else (along, fixed, "y")
        trace = self._create_scatter(mark.name, xs, ys)
        trace |= {"mode": "lines", "line": {"color": self._palette[mark.color], "width": 1.5, "dash": "dash"}}
        if mark.name:
            return trace | {"hovertemplate": f"{escape_label(mark.name)}: %{{{axis}}}<extra></extra>"}
        return trace | {"hovertemplate": None, "hoverinfo": "skip"}

    def _create_points(self, marks: Sequence[PointMark]) -> Trace:
        trace = self._create_scatter(marks[0].name, [mark.x for mark in marks], [mark.y for mark in marks])
        marker = {"color": [self._palette[mark.color] for mark in marks], "size": 9}
        return trace | {"mode": "markers", "marker": marker}

    def _create_bars(self, marks: Sequence[BarMark]) -> Trace:
        is_translucent = any(isinstance(mark, PointMark | RuleMark) and mark.name for mark in self._marks)
        return {
            "type": "bar",
            "name": marks[0].name,
            "x": self._convert_x([mark.x for mark in marks]),
            "y": convert_to_json_list([mark.y - mark.base for mark in marks]),
            "base": convert_to_json_list([mark.base for mark in marks]),
            "width": convert_to_json_list([mark.width for mark in marks]),
            "marker": {
                "color": [self._palette[mark.color] for mark in marks],
                "opacity": 0.6 if is_translucent else 1,
            },
            "hovertext": [self._format_bar_tooltip(mark) for mark in marks],
            "hoverinfo": "text",
        }

    def _format_bar_tooltip(self, mark: BarMark) -> str:
        if mark.value is None and mark.base:
            amount = f"{format_exact(mark.base)} to {format_exact(mark.y)}"
        else:
            amount = format_exact(mark.y if mark.value is None else mark.value)
        category = mark.category or format_exact(mark.x)
        lines = [mark.name, _prefix_title(self._x_title, category), _prefix_title(self._y_title, amount)]
        return "<br>".join(escape_label(line) for line in lines if line)

    def _create_labels(self, marks: Sequence[LabelMark]) -> Trace:
        return {
            "type": "scatter",
            "name": "Labels",
            "mode": "text",
            "x": self._convert_x([mark.x for mark in marks]),
            "y": self._convert_y([mark.y for mark in marks]),
            "text": [escape_label(mark.text) for mark in marks],
            "textposition": [_TEXT_POSITIONS[mark.anchor] for mark in marks],
            "textfont": {"color": [self._palette[mark.color] for mark in marks], "size": 14},
            "cliponaxis": False,
            "hoverinfo": "skip",
        }

    def _create_scatter(self, name: str, xs: ArrayLike, ys: ArrayLike, note: str = "") -> Trace:
        lines = [
            escape_label(name),
            note,
            _prefix_title(escape_label(self._x_title), "%{x}"),
            _prefix_title(escape_label(self._y_title), "%{y}"),
        ]
        template = "<br>".join(filter(None, lines)) + "<extra></extra>"
        coordinates = {"x": self._convert_x(xs), "y": self._convert_y(ys)}
        return {"type": "scatter", "name": name, **coordinates, "hovertemplate": template}

    def _convert_x(self, xs: ArrayLike) -> list[float | None]:
        return _convert_coordinates(xs, self._chart.is_x_log)

    def _convert_y(self, ys: ArrayLike) -> list[float | None]:
        return _convert_coordinates(ys, self._chart.is_y_log)

    def _find_marks[Mark](self, mark_type: type[Mark]) -> list[Mark]:
        return [mark for mark in self._marks if isinstance(mark, mark_type)]

    def _group_marks[Mark](
        self, mark_type: type[Mark], get_key: Callable[[Mark], Hashable]
    ) -> list[list[Mark]]:
        groups = defaultdict(list)
        for mark in self._find_marks(mark_type):
            groups[get_key(mark)].append(mark)
        return list(groups.values())


@np.errstate(over="ignore")
def _convert_coordinates(coordinates: ArrayLike, is_log: bool) -> list[float | None]:
    """A `Chart` takes logarithms on a logarithmic axis, whereas Plotly takes the numbers themselves."""
    return convert_to_json_list(10 ** np.asarray(coordinates, float) if is_log else coordinates)


def _prefix_title(title: str, text: str) -> str:
    return f"{title}: {text}" if title else text
