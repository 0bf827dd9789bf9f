"""The explanation of a registered method with a custom target: its formula and its latest update."""

from sim.common.expressions import Term
from sim.lessons.shared.prediction.panels.explanation import (
    NO_DATA_EQUATION,
    STATE_VALUE,
    Explanation,
    build_result,
    build_update,
    render_update_rule,
)
from sim.lessons.shared.prediction.runs import MethodRun
from sim.rendering.equations import render_equation
from sim.rendering.numbers import round_as_displayed
from sim.runtime.lesson import Cursor


def explain_step(run: MethodRun, cursor: Cursor) -> Explanation:
    rule = render_update_rule(STATE_VALUE, Term(run.method.target_formula, "purple"))
    if not (update_count := run.history.count_updates(cursor.step)):
        return Explanation([rule] if cursor.step else [rule, NO_DATA_EQUATION])
    update = run.get_update(update_count - 1)
    target = build_result(update.target, "purple")
    equation = render_equation(build_update(run, update, target, round_as_displayed(update.target)))
    return Explanation([rule, equation], {update.state: run.color})
