"""The colors, text and layout that all figures share."""

import math
from collections.abc import Iterable, Mapping
from html import escape
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sim.common.expressions import MINUS
from sim.rendering.numbers import format_fixed

type Figure = dict[str, Any]  # Plotly's JSON: data, layout and optionally frames
type Trace = dict[str, Any]
type Palette = Mapping[str, str]

EXACT_FORMAT = ".10~g"  # d3-format's equivalent of `format_exact`
HEAT_OPACITY = 0.62  # at the ends of the color scale

# (light, dark), as in assets/player/styles/base.css
_COLORS = {
    "neutral": ("#1e2836", "#e8ecf2"),
    "muted": ("#5b6574", "#a3adbb"),
    "edge": ("#9aa4b2", "#6d7888"),
    "border": ("#dfe3e9", "#303946"),
    "surface": ("#ffffff", "#1a202a"),
    "background": ("#f6f7f9", "#11151c"),
    "positive": ("#4590d9", "#3f86cf"),
    "negative": ("#ee8a38", "#c46a1e"),
    "teal": ("#08756d", "#3fd0c0"),
    "purple": ("#7335e0", "#bb9bff"),
    "crimson": ("#bf1559", "#ff86b3"),
    "amber": ("#935a00", "#f2bb4e"),
}
PALETTES: dict[str, Palette] = {
    theme: {name: colors[index] for name, colors in _COLORS.items()}
    for index, theme in enumerate(("light", "dark"))
}


def mix_colors(foreground: str, background: str, opacity: float) -> str:
    channels = zip(bytes.fromhex(foreground[1:]), bytes.fromhex(background[1:]), strict=True)
    return "#" + bytes(round(opacity * a + (1 - opacity) * b) for a, b in channels).hex()


def add_opacity(color: str, opacity: float) -> str:
    return "rgba({},{},{},{})".format(*bytes.fromhex(color[1:]), opacity)


def create_heat_scale(palette: Palette) -> list[tuple[float, str]]:
    background = palette["background"]
    low, high = (mix_colors(palette[sign], background, HEAT_OPACITY) for sign in ("negative", "positive"))
    return [(0, low), (0.5, background), (1, high)]


def escape_label(text: str) -> str:
    """Plotly interprets HTML tags, `$…$` as LaTeX, and `%{…}` as a template."""
    return escape(text, quote=False).replace("$", "&#36;").replace("%{", "&#37;{")


def format_exact(value: float) -> str:
    """Ten significant digits, for tooltips."""
    return f"{value:z.10g}".replace("-", MINUS) if math.isfinite(value) else format_fixed(value)


def convert_to_json_list(values: ArrayLike) -> list[Any]:
    """JSON has no NaN or infinity, and Plotly draws null as a gap."""
    array = np.asarray(values, dtype=float)
    return np.where(np.isfinite(array), array.astype(object), np.array(None)).tolist()


def convert_to_xy(points: ArrayLike) -> Trace:
    """The `x` and `y` of a trace, from complex `points`."""
    array = np.asarray(points, dtype=complex).round(3)
    return {"x": convert_to_json_list(array.real), "y": convert_to_json_list(array.imag)}


def join_polylines(polylines: Iterable[ArrayLike]) -> Trace:
    """The `x` and `y` of one trace that draws all `polylines`, with gaps between them."""
    gap = complex(math.nan, math.nan)
    return convert_to_xy(np.concatenate([[], *(np.append(points, gap) for points in polylines)]))


def create_title(title: str, captions: Iterable[str]) -> dict[str, str]:
    subtitle = escape_label(" · ".join(captions))
    return {"text": f'<b>{escape_label(title)}</b><br><span style="font-size:13px">{subtitle}</span>'}


def create_layout(palette: Palette, title: Mapping[str, str]) -> dict[str, Any]:
    return {
        "template": {},  # or plotly.py would apply its default one
        "title": {**title, "font": {"size": 17}, "x": 0, "y": 1, "yanchor": "top", "pad": {"l": 12, "t": 24}},
        "font": {"family": "Source Sans, system-ui, sans-serif", "size": 13, "color": palette["neutral"]},
        "paper_bgcolor": palette["surface"],
        "plot_bgcolor": palette["surface"],
        "margin": {"l": 12, "r": 12, "t": 60, "b": 12},
        "legend": {
            "orientation": "h",
            "traceorder": "normal",
            "x": 0,
            "y": 0,
            "yref": "container",
            "yanchor": "bottom",
        },
        "hovermode": "closest",
        "hoverlabel": {
            "align": "left",
            "bgcolor": palette["neutral"],
            "bordercolor": palette["neutral"],
            "font": {"color": palette["surface"]},
        },
        "modebar": {"bgcolor": "rgba(0,0,0,0)", "color": palette["muted"], "activecolor": palette["neutral"]},
    }


def create_canvas_layout(top_left: complex, size: complex, pixels_per_unit: float) -> dict[str, Any]:
    """Hidden axes of equal scale, with y growing downward.

    Fonts and markers are sized for `pixels_per_unit`. The Explore dialog rescales them to the actual value.
    """
    bottom_right = top_left + size
    return {
        "xaxis": {"visible": False, "range": [top_left.real, bottom_right.real]},
        "yaxis": {"visible": False, "range": [bottom_right.imag, top_left.imag], "scaleanchor": "x"},
        "meta": {"pixelsPerUnit": pixels_per_unit},
        "dragmode": "pan",
    }
