"""The Explore button, and the data that a drawing attaches to it for `sim.rendering.figures`.

These are annotations: rendering a frame only keeps references to its data, and builds no figure.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from markupsafe import Markup

from sim.rendering.markup import annotate_html

# The player identifies a figure by its button's index in the page, so buttons need no attribute that varies.
EXPLORE_BUTTON_HTML = (
    '<button type="button" data-action="exploreFigure" title="Open as an interactive figure">Explore</button>'
)


class Explorable:
    """Base class of the annotations that a Plotly figure can be built from."""

    __slots__ = ()


class FigureCaption(NamedTuple):
    """A phrase for the titles of all of a frame's figures, such as "episode 3 of 10"."""

    text: str


def render_explore_button(source: Explorable) -> Markup:
    """The button for a drawing that is not a `Graph` or a `Chart`. It goes in the drawing's card."""
    return annotate_html(EXPLORE_BUTTON_HTML, (source,))


def annotate_figure_caption(text: str) -> Markup:
    """Empty markup that adds `text` to the titles of the frame's figures."""
    return annotate_html("", (FigureCaption(text),))


class BarSeries(NamedTuple):
    name: str
    color: str
    values: Sequence[float]  # [category]; NaN draws no bar


@dataclass(frozen=True, slots=True, eq=False)
class BarChartData(Explorable):
    """The data of a bar chart that a lesson lays out in HTML. Stacked bars are horizontal."""

    categories: Sequence[str]
    series: Sequence[BarSeries]
    value_title: str = ""
    is_stacked: bool = False


class TreeNode(NamedTuple):
    position: complex  # in the diagram's viewBox
    name: str
    value: float
    color: str
    is_action: bool = False


class TreeEdge(NamedTuple):
    start: complex
    end: complex
    probability: float | None = None
    reward: float | None = None
    color: str | None = None


@dataclass(frozen=True, slots=True, eq=False)
class TreeDiagramData(Explorable):
    """The data of a backup diagram. `size` is its viewBox, as width + height·i."""

    size: complex
    nodes: Sequence[TreeNode]
    edges: Sequence[TreeEdge]
    decimal_digits: int = 2
