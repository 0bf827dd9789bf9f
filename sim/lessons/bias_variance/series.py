"""One method's statistics, with the label and the color that identify it in charts and tables."""

from collections.abc import Iterable
from typing import NamedTuple

from sim.common.arrays import FloatArray
from sim.experiments import Statistics
from sim.prediction import Method, TargetKind

DIVERGENCE_THRESHOLD = 1e12  # larger magnitudes are excluded from the ranges of axes

_FIRST_VISIT_COLOR = "crimson"
_TARGET_COLORS = {
    TargetKind.CUSTOM: "negative",
    TargetKind.RETURN: "amber",
    TargetKind.ONE_STEP: "teal",
    TargetKind.N_STEP: "positive",
    TargetKind.ELIGIBILITY: "neutral",
    TargetKind.MODEL: "purple",
}


class Series(NamedTuple):
    statistics: Statistics
    chart_label: str  # short, for the end of a curve
    color: str
    hyperparameter_text: str = ""
    line_style: str = ""

    @property
    def label(self) -> str:
        return self.statistics.label


def get_chart_label(method: Method) -> str:
    """First-visit MC's `short_label`, "MC", would be ambiguous beside every-visit MC."""
    return "First" if method.first_visit_only else method.short_label


def assign_colors(methods: Iterable[Method]) -> list[str]:
    """The color of each method's kind of target, or an unused color if an earlier method has that one."""
    colors: list[str] = []
    for method in methods:
        preferred_color = (
            _FIRST_VISIT_COLOR if method.first_visit_only else _TARGET_COLORS[method.target_kind]
        )
        candidates = preferred_color, *_TARGET_COLORS.values()
        colors.append(next(color for color in candidates if color not in colors))
    return colors


def select_final_estimates(statistics: Statistics, state: int) -> FloatArray:
    """The estimates of `state` after the last episode, in the runs that `statistics` covers."""
    estimates = statistics.final[:, state]
    return estimates[statistics.final_visited[:, state]] if statistics.visited_only else estimates
