"""The explanation of TD(0), and the parts that n-step TD and TD(λ) share with it."""

from typing import NamedTuple

from sim.common.expressions import Expression, Term
from sim.lessons.shared.prediction.panels.explanation import (
    NEXT_STATE_VALUE,
    NO_DATA_EQUATION,
    REWARD,
    STATE_VALUE,
    Explanation,
    build_result,
    build_update,
    build_value_operand,
    build_value_symbol,
    render_update_rule,
)
from sim.lessons.shared.prediction.runs import MethodRun
from sim.prediction import UpdateRecord
from sim.rendering.equations import render_equation
from sim.rendering.graph import BackupArrow
from sim.rendering.numbers import (
    add_plus_sign,
    format_compact,
    format_equality_sign,
    format_fixed,
    parenthesize_negative,
    parse_displayed_number,
    round_as_displayed,
)
from sim.runtime.lesson import Cursor

ONE_STEP_TARGET = REWARD, " + γ ", NEXT_STATE_VALUE


class DisplayedTarget(NamedTuple):
    expression: Expression  # with the update's numbers substituted
    value: float  # of `expression`, whose numbers are rounded; it decides between = and ≈


def explain_step(run: MethodRun, cursor: Cursor) -> Explanation:
    if not cursor.step:
        return Explanation([render_update_rule(STATE_VALUE, ONE_STEP_TARGET), NO_DATA_EQUATION])
    update = run.get_update(cursor.step - 1)
    reward = Term(REWARD, "neutral", f"r{update.transition_index}")
    target = reward, " + γ ", build_value_symbol(run, update.next_state, "purple")
    equations = [
        render_update_rule(build_value_symbol(run, update.state), target),
        render_equation(build_update(run, update, *build_target(run, update))),
    ]
    return Explanation(equations, create_state_colors(run, update), backup_arrow=create_error_arrow(update))


def build_target(run: MethodRun, update: UpdateRecord) -> DisplayedTarget:
    """r + γ · V(s′)"""
    gamma = run.history.gamma
    expression = (
        Term(format_compact(update.reward), "neutral", f"r{update.transition_index}"),
        f" + {format_compact(gamma)} · ",
        build_value_operand(update.next_state, update.bootstrap_value, "purple"),
    )
    return DisplayedTarget(expression, update.reward + gamma * round_as_displayed(update.bootstrap_value))


def build_error(run: MethodRun, update: UpdateRecord, target: DisplayedTarget) -> Expression:
    """target − before = δ"""
    error = format_fixed(update.error)
    return (
        (target.expression, " − ", build_value_operand(update.state, update.value_before, run.color)),
        format_equality_sign(error, target.value - round_as_displayed(update.value_before)),
        Term(add_plus_sign(error), "purple", answer=True),
    )


def build_increment(run: MethodRun, update: UpdateRecord, trace: float | None = None) -> Expression:
    """before + α · δ = after. δ is multiplied by the eligibility `trace`, if there is one."""
    alpha, link = format_compact(update.step_size), f"s{update.state}"
    displayed_increment = parse_displayed_number(alpha) * round_as_displayed(update.error)
    if trace is not None:
        displayed_increment *= round_as_displayed(trace)
    displayed_after = round_as_displayed(update.value_before) + displayed_increment
    return (
        Term(format_fixed(update.value_before), run.color, link),
        f" + {alpha} · ",
        Term(parenthesize_negative(format_fixed(update.error)), "purple", answer=True),
        None if trace is None else (" · ", Term(format_fixed(trace), "amber", link)),
        format_equality_sign(format_fixed(update.value_after), displayed_after),
        build_result(update.value_after, run.color, update.state),
    )


def create_state_colors(run: MethodRun, update: UpdateRecord) -> dict[int, str]:
    """The colors of the bootstrap state and the updated state. The latter wins on a self-loop."""
    assert update.bootstrap_state is not None
    return {update.bootstrap_state: "purple", update.state: run.color}


def create_error_arrow(update: UpdateRecord) -> BackupArrow:
    return BackupArrow(update.transition_index, f"δ = {add_plus_sign(format_fixed(update.error))}", "purple")
