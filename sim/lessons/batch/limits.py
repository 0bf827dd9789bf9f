"""The two batch methods, and the values that each converges to."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from sim.common.arrays import FloatArray, IntArray
from sim.common.diagnostics import Diagnostic
from sim.common.expressions import Expression, Symbol
from sim.lessons.shared.prediction.problem import PredictionProblem
from sim.prediction import Method, estimate_model, evaluate, get_method


class MethodStyle(NamedTuple):
    """How the page presents a method."""

    label: str  # on charts and in tables
    description: str
    target: Expression
    color: str
    line_style: str
    panel_name: str


_METHOD_STYLES = {
    # The wide line keeps MC visible where TD's line covers it.
    "batch_mc": MethodStyle("MC", "fits the returns that were seen", Symbol("G"), "crimson", "wide", "mc"),
    "batch_td": MethodStyle(
        "TD", "fits the most likely Markov model", (Symbol("r"), " + γ", Symbol("V", "s′")), "teal", "", "td"
    ),
}


@dataclass(frozen=True, eq=False)
class BatchLimit:
    """The fixed point of a batch method on all the episodes of `problem`."""

    problem: PredictionProblem
    method: Method
    style: MethodStyle
    values: FloatArray  # [state]
    visit_counts: IntArray  # [state]
    notices: tuple[Diagnostic, ...]

    @cached_property
    def has_nonterminating_loop(self) -> bool:
        """Whether the method bootstraps in a closed loop at γ = 1, so that the initial values never decay."""
        if self.problem.gamma < 1 or self.method.requires_returns:
            return False
        episodes = self.problem.episodes
        unit_reward_model = estimate_model(replace(episodes, rewards=np.ones_like(episodes.rewards)))
        expected_steps = unit_reward_model.compute_values(1.0, np.zeros(len(self.values)))
        return not np.isfinite(expected_steps).all()


def compute_limits(problem: PredictionProblem) -> list[BatchLimit]:
    """The limits of batch MC and batch TD, in that order."""
    limits = []
    for name, style in _METHOD_STYLES.items():
        evaluation = evaluate(problem.episodes, name, problem.gamma, initial=problem.initial_values)
        values, visit_counts = evaluation.history.final
        limits.append(BatchLimit(problem, get_method(name), style, values, visit_counts, evaluation.notices))
    return limits
