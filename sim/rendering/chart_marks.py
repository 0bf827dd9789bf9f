"""The data behind each mark of a `Chart`, in the chart's own coordinates."""

from typing import NamedTuple

from numpy.typing import ArrayLike


class LineMark(NamedTuple):
    xs: ArrayLike
    ys: ArrayLike
    color: str
    style: str = ""
    name: str = ""


class BandMark(NamedTuple):
    xs: ArrayLike
    low: ArrayLike
    high: ArrayLike
    color: str
    name: str = ""


class BarMark(NamedTuple):
    x: float
    y: float
    color: str
    width: float
    base: float
    name: str
    category: str
    value: float | None


class PointMark(NamedTuple):
    x: float
    y: float
    color: str
    name: str


class RuleMark(NamedTuple):
    position: float
    is_vertical: bool
    color: str
    name: str


class LabelMark(NamedTuple):
    x: float
    y: float
    text: str
    color: str
    anchor: str


class TickMark(NamedTuple):
    x: float
    text: str


class FutureMark(NamedTuple):
    x: float


type ChartMark = LineMark | BandMark | BarMark | PointMark | RuleMark | LabelMark | TickMark | FutureMark
