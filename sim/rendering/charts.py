"""Small charts as SVG. Positions are percentages, so a chart fills any card and its text keeps its size."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import cast

import numpy as np
from markupsafe import Markup
from numpy.typing import ArrayLike

from sim.rendering.chart_marks import (
    BandMark,
    BarMark,
    ChartMark,
    FutureMark,
    LabelMark,
    LineMark,
    PointMark,
    RuleMark,
    TickMark,
)
from sim.rendering.explore import EXPLORE_BUTTON_HTML, Explorable
from sim.rendering.markup import (
    AnnotatedMarkup,
    AttributeValue,
    Content,
    annotate_html,
    format_attributes,
    join_lines,
    join_markup,
    render_element,
)
from sim.rendering.numbers import format_compact

type Range = tuple[float, float]
type Ticks = Sequence[tuple[float, str]]


def compute_range(*arrays: ArrayLike, padding: float = 0.06) -> Range:
    """A range that contains every finite value, extended by the fraction `padding` except below 0."""
    values = np.concatenate(arrays, axis=None, dtype=float)
    finite = values[np.isfinite(values)]
    low, high = (float(finite.min()), float(finite.max())) if finite.size else (0.0, 1.0)
    is_degenerate = high - low <= 1e-9 * max(abs(high), 1e-3)
    margin = max(abs(high) * 0.1, 0.5) if is_degenerate else (high - low) * padding
    return (low if low == 0 < high else low - margin), high + margin


def compute_ticks(axis_range: Range, max_count: int = 4, integers_only: bool = False) -> Ticks:
    """Ticks at the multiples of 1, 2 or 5 times a power of ten."""
    low, high = axis_range
    min_interval = (high - low) / max_count
    power = 10 ** math.floor(math.log10(min_interval))
    interval = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= min_interval)
    interval = max(interval, 1) if integers_only else interval
    multiples = range(math.ceil(low / interval), math.floor(high / interval + 1e-9) + 1)
    if len(multiples) < 2 and max_count < 6:  # a single tick conveys no scale
        return compute_ticks(axis_range, max_count + 1, integers_only)
    return [(multiple * interval, format_compact(multiple * interval)) for multiple in multiples]


class Chart:
    """Axes over `x_range` and `y_range`. The `render_*` methods return marks, and `render` assembles them.

    Each mark is annotated with its data, from which Explore builds a Plotly figure, so combine marks only
    with the functions of `markup`. A mark's `name` is its legend entry there; marks with one name share it.
    On a logarithmic axis the range, ticks and coordinates are all base-10 logarithms.
    """

    def __init__(
        self,
        x_range: Range,
        y_range: Range,
        x_ticks: Ticks | None = None,
        y_ticks: Ticks | None = None,
        x_title: str = "",
        max_y_tick_count: int = 4,
        *,
        is_x_log: bool = False,
        is_y_log: bool = False,
        figure_axis_titles: tuple[str, str] = ("", ""),
    ) -> None:
        """`figure_axis_titles` are for Explore, which has space for titles that the card omits."""
        x_min, x_max = x_range
        self.x_range, self.y_range = (x_range if x_max > x_min else (x_min, x_min + 1)), y_range
        self.x_ticks = compute_ticks(self.x_range, 6, x_max - x_min > 1) if x_ticks is None else x_ticks
        self.y_ticks = compute_ticks(y_range, max_y_tick_count) if y_ticks is None else y_ticks
        self.x_title, self.figure_axis_titles = x_title, figure_axis_titles
        self.is_x_log, self.is_y_log = is_x_log, is_y_log

    def render(
        self,
        accessible_name: str,
        *marks: Content,
        right_margin: float = 1,
        figure_captions: Sequence[str] = (),
    ) -> Markup:
        """The Explore button, followed by the chart. `right_margin`, in em, holds `render_end_labels`.

        `figure_captions` replace the frame's captions in the title of its Explore figure.
        """
        svg = render_element("svg", join_lines(self._axes, marks), role="group", aria_label=accessible_name)
        mark_data = cast(Sequence[ChartMark], svg.annotations if isinstance(svg, AnnotatedMarkup) else ())
        classes = "chart titled" if self.x_title else "chart"
        html = (
            f'{EXPLORE_BUTTON_HTML}<div class="{classes}" style="--margin-right:{right_margin}em">{svg}</div>'
        )
        return annotate_html(html, (ChartData(self, accessible_name, mark_data, figure_captions),))

    def render_line(
        self,
        xs: ArrayLike,
        ys: ArrayLike,
        color: str,
        style: str = "",
        *,
        name: str = "",
        **attributes: AttributeValue,
    ) -> Markup:
        """`style` lists any of stairs, dashed, thin and wide. A value that is not finite leaves a gap."""
        path = self._format_path(xs, ys, is_stairs="stairs" in style)
        tail = format_attributes({"class_": f"line color-{color} {style}", **attributes})
        element = f'<path d="{path}" {tail}></path>'
        return annotate_html(_wrap_in_viewport(element), (LineMark(xs, ys, color, style, name),))

    def render_band(
        self, xs: ArrayLike, low: ArrayLike, high: ArrayLike, color: str, *, name: str = ""
    ) -> Markup:
        path = self._format_path(np.concatenate([xs, np.flip(xs)]), np.concatenate([low, np.flip(high)]))
        element = f'<path d="{path}" class="band color-{color}"></path>'
        return annotate_html(_wrap_in_viewport(element), (BandMark(xs, low, high, color, name),))

    def render_bar(
        self,
        x: float,
        y: float,
        color: str,
        width: float = 0.8,
        base: float = 0,
        *,
        name: str = "",
        category: str = "",
        value: float | None = None,
    ) -> Markup:
        """A bar from `base` to `y`. Explore's tooltip shows `category` for `x` and `value` for its extent."""
        left, right = self.scale_x(x - width / 2), self.scale_x(x + width / 2)
        top, bottom = sorted((self.scale_y(y), self.scale_y(base)))
        html = (
            f'<rect class="bar color-{color}" x="{left:.2f}%" width="{right - left:.2f}%" '
            f'y="{top:.1f}%" height="{bottom - top:.1f}%"></rect>'
        )
        return annotate_html(html, (BarMark(x, y, color, width, base, name, category, value),))

    def render_column(self, x: float, *marks: Content, **attributes: AttributeValue) -> Markup:
        """Marks in a column one unit wide, all of which responds to hover and click."""
        left, right = self.scale_x(x - 0.5), self.scale_x(x + 0.5)
        hit_area = f'<rect class="hit-area" x="{left:.2f}%" width="{right - left:.2f}%" height="100%"></rect>'
        return render_element("g", Markup(hit_area), marks, **attributes)

    def render_point(self, x: float, y: float, color: str, *, name: str = "") -> Markup:
        if not math.isfinite(y):
            return Markup()
        position = f'cx="{self.scale_x(x):.2f}%" cy="{self.scale_y(y):.1f}%"'
        html = f'<circle class="dot color-{color}" {position} r="4"></circle>'
        return annotate_html(html, (PointMark(x, y, color, name),))

    def render_vertical_rule(self, x: float, color: str = "muted", *, name: str = "") -> Markup:
        position = f"{self.scale_x(x):.2f}%"
        html = f'<line class="reference-line color-{color}" x1="{position}" x2="{position}" y2="100%"></line>'
        return annotate_html(html, (RuleMark(x, True, color, name),))

    def render_horizontal_rule(self, y: float, color: str = "muted", *, name: str = "") -> Markup:
        position = f"{self.scale_y(y):.1f}%"
        html = f'<line class="reference-line color-{color}" y1="{position}" y2="{position}" x2="100%"></line>'
        return annotate_html(html, (RuleMark(y, False, color, name),))

    def render_future_overlay(self, x: float) -> Markup:
        """Dims the preceding marks to the right of `x`: the part of the timeline after the cursor."""
        if (left := self.scale_x(x)) == 100:
            return Markup()
        bounds = f'x="{left:.2f}%" width="{100.6 - left:.2f}%" y="-2%" height="104%"'
        return annotate_html(f'<rect class="future-overlay" {bounds}></rect>', (FutureMark(x),))

    def render_label(
        self, x: float, y: float, text: str, color: str = "neutral", anchor: str = "middle"
    ) -> Markup:
        position = f'x="{self.scale_x(x):.2f}%" y="{self.scale_y(y):.1f}%"'
        html = (
            f'<text class="label color-{color}" text-anchor="{anchor}" {position}>{join_markup(text)}</text>'
        )
        return annotate_html(html, (LabelMark(x, y, text, color, anchor),))

    def render_x_label(self, x: float, text: str) -> Markup:
        """A label on the x axis that, unlike `x_ticks`, can be part of a column."""
        return annotate_html(self._format_x_label(x, text), (TickMark(x, text),))

    def render_end_labels(self, labels: Iterable[tuple[float, str, str]], min_gap: float = 20) -> Markup:
        """Labels (y, text, color) in the right margin, at least `min_gap` percent apart."""
        sorted_labels = sorted((self.scale_y(y), text, color) for y, text, color in labels)
        elements, position = [], -min_gap
        for index, (preferred_position, text, color) in enumerate(sorted_labels):
            max_position = 100 - min_gap * (len(sorted_labels) - 1 - index)
            position = min(max(preferred_position, position + min_gap), max_position)
            classes = f"label answer color-{color}"
            elements.append(
                render_element("text", text, class_=classes, x="100%", dx=8, y=f"{position:.1f}%")
            )
        return join_lines(elements)

    def scale_x(self, x: float) -> float:
        """The percentage of the chart's width to the left of `x`."""
        return _compute_percentage(x, *self.x_range)

    def scale_y(self, y: float) -> float:
        """The percentage of the chart's height above `y`."""
        return 100 - _compute_percentage(y, *self.y_range)

    @cached_property
    def _axes(self) -> Markup:
        elements = []
        for y, text in self.y_ticks:
            position = f"{self.scale_y(y):.1f}%"
            elements.append(
                f'<line class="{"grid" if y else "zero"}" y1="{position}" y2="{position}" x2="100%"></line>'
                f'<text class="y" x="-6" y="{position}">{join_markup(text)}</text>'
            )
        elements += [self._format_x_label(x, text) for x, text in self.x_ticks]
        if self.x_title:
            elements.append(render_element("text", self.x_title, class_="x", x="50%", y="100%", dy="2.4em"))
        return Markup(f'<g class="axes">{"".join(elements)}</g>')

    def _format_x_label(self, x: float, text: str) -> str:
        return f'<text class="x" x="{self.scale_x(x):.2f}%" y="100%" dy="1.2em">{join_markup(text)}</text>'

    def _format_path(self, xs: ArrayLike, ys: ArrayLike, is_stairs: bool = False) -> str:
        """SVG path data in a 1000 × 1000 viewBox. Relative commands compress to half the size."""
        (x_min, x_max), (y_min, y_max) = self.x_range, self.y_range
        y_values = np.asarray(ys, dtype=float)
        points = np.empty((len(y_values), 2))
        points[:, 0] = (np.asarray(xs) - x_min) / (x_max - x_min)
        points[:, 1] = (y_max - y_values) / (y_max - y_min)
        is_finite = np.isfinite(y_values)
        run_lengths = [len(run) for run in is_finite.tobytes().split(b"\0") if run]
        segment = "h%dv%d" if is_stairs else "l%d %d"
        template = "".join(["m%d %d" + segment * (length - 1) for length in run_lengths])
        deltas = np.rint(np.minimum(np.maximum(points[is_finite], 0), 1) * 1000).astype(int)
        deltas[1:] -= deltas[:-1]
        return template % tuple(deltas.ravel().tolist())


@dataclass(frozen=True, slots=True, eq=False)
class ChartData(Explorable):
    """The annotation of each rendered chart."""

    chart: Chart
    name: str
    marks: Sequence[ChartMark]
    captions: Sequence[str] = ()


def _wrap_in_viewport(element: str) -> str:
    return f'<svg viewBox="0 0 1000 1000" preserveAspectRatio="none">{element}</svg>'


def _compute_percentage(value: float, low: float, high: float) -> float:
    """Clamped to [0, 100]. NaN maps to 0."""
    percentage = 100 * (value - low) / (high - low)
    return 100.0 if percentage > 100 else percentage if percentage > 0 else 0.0
