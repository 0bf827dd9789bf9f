"""The explanation of TD(λ)."""

import numpy as np

from sim.common.arrays import FloatArray
from sim.common.expressions import Remark, Symbol, Term
from sim.lessons.shared.prediction.panels import td
from sim.lessons.shared.prediction.panels.explanation import NO_DATA_EQUATION, Explanation, build_value_symbol
from sim.lessons.shared.prediction.runs import MethodRun
from sim.rendering.equations import render_equation
from sim.runtime.lesson import Cursor

MIN_HIGHLIGHTED_TRACE = 0.005
UPDATE_RULE = Symbol("V", "x"), " ← ", Symbol("V", "x"), " + α δ ", Symbol("e", "x"), " for all ", Symbol("x")


def get_traces(run: MethodRun, step: int) -> FloatArray:
    """[state]: the eligibility traces that the update at `step` used."""
    traces = run.get_update(step - 1).eligibility_traces if step else None
    return np.zeros(len(run.episodes.states)) if traces is None else traces


def explain_step(run: MethodRun, cursor: Cursor) -> Explanation:
    if not (step := cursor.step):
        return Explanation([render_equation(UPDATE_RULE), NO_DATA_EQUATION])
    update, traces = run.get_update(step - 1), get_traces(run, step)
    remark = None
    if not np.isfinite(run.get_values(step)).all():
        remark = Remark("diverged: α times the trace is too large")
    elif other_state_count := np.count_nonzero(traces) - 1:
        remark = Remark(f"and {other_state_count} more, each by its trace")
    increment = td.build_increment(run, update, float(traces[update.state]))
    equations = [
        render_equation(
            Term("δ", "purple"), " = ", td.build_error(run, update, td.build_target(run, update))
        ),
        render_equation(build_value_symbol(run, update.state), " ← ", increment, remark),
    ]
    trace_colors = dict.fromkeys(np.flatnonzero(traces >= MIN_HIGHLIGHTED_TRACE).tolist(), "amber")
    state_colors = trace_colors | td.create_state_colors(run, update)
    return Explanation(equations, state_colors, backup_arrow=td.create_error_arrow(update))
