"""What a panel shows about the current update, and the notation that all panels share."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from markupsafe import Markup

from sim.common.expressions import Expression, Name, Remark, Symbol, Term
from sim.lessons.shared.prediction.runs import MethodRun
from sim.prediction import UpdateRecord
from sim.rendering.equations import render_equation
from sim.rendering.graph import BackupArrow
from sim.rendering.graph.text import truncate_text
from sim.rendering.numbers import (
    format_compact,
    format_equality_sign,
    format_fixed,
    parenthesize_negative,
    parse_displayed_number,
    round_as_displayed,
)

MAX_NAME_WIDTH = 90
STATE_VALUE, NEXT_STATE_VALUE, REWARD = Symbol("V", "s"), Symbol("V", "s′"), Symbol("r")
NO_DATA_EQUATION = render_equation(Remark("No tuple seen yet."))


class Explanation(NamedTuple):
    """Equations, and the highlights on the graph that they refer to."""

    equations: Sequence[Markup]
    state_colors: Mapping[int, str] = {}
    transition_colors: Mapping[int, str] = {}
    backup_arrow: BackupArrow | None = None
    animation_substep: int = 0  # above 0, the graph's animations restart for each substep
    has_token: bool = True


def format_state_name(run: MethodRun, state: int) -> str:
    return truncate_text(run.episodes.states[state], MAX_NAME_WIDTH)


def build_value_symbol(run: MethodRun, state: int, color: str | None = None) -> Term:
    """V(state), linked to the state's node."""
    return Term(Symbol("V", Name(format_state_name(run, state))), color or run.color, f"s{state}")


def build_value_operand(state: int, value: float, color: str) -> Term:
    """A state's value after an operator, linked to the state's node."""
    return Term(parenthesize_negative(format_fixed(value)), color, f"s{state}")


def build_result(value: float, color: str, state: int | None = None) -> Term:
    """A computed number, which presentation mode can mask."""
    return Term(format_fixed(value), color, None if state is None else f"s{state}", answer=True)


def render_update_rule(value: Expression, target: Expression) -> Markup:
    return render_equation(value, " ← ", value, " + α [ ", target, " − ", value, " ]")


def build_update(
    run: MethodRun, update: UpdateRecord, target: Expression, displayed_target: float
) -> Expression:
    """V(s) ← before + α [target − before] = after.

    `displayed_target` is the value of `target` with its numbers rounded as displayed. It decides
    between = and ≈.
    """
    state, before, after = update.state, update.value_before, update.value_after
    alpha, displayed_before = format_compact(update.step_size), round_as_displayed(before)
    displayed_after = displayed_before + parse_displayed_number(alpha) * (displayed_target - displayed_before)
    return (
        (build_value_symbol(run, state), " ← ", Term(format_fixed(before), run.color, f"s{state}")),
        (f" + {alpha} [ ", target, " − ", build_value_operand(state, before, run.color), " ]"),
        format_equality_sign(format_fixed(after), displayed_after),
        build_result(after, run.color, state),
    )
