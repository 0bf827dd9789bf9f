"""Each TD method's pseudocode, with the current update's numbers beside its lines."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from markupsafe import Markup

from sim.common.expressions import Expression, Name, Symbol, Term, join_expressions
from sim.lessons.shared.prediction.panels import n_step_td, td, td_lambda
from sim.lessons.shared.prediction.panels.explanation import (
    MAX_NAME_WIDTH,
    REWARD,
    STATE_VALUE,
    build_result,
    format_state_name,
)
from sim.lessons.shared.prediction.runs import MethodRun
from sim.mdp.episodes import Episodes
from sim.prediction import TargetKind, UpdateRecord
from sim.rendering.cards import render_card
from sim.rendering.controls import create_click_attributes
from sim.rendering.equations import render_equation
from sim.rendering.graph.text import truncate_text
from sim.rendering.markup import join_lines, render_element
from sim.rendering.numbers import format_compact, format_equality_sign, format_fixed, round_as_displayed
from sim.runtime.lesson import Cursor

LINES_PER_UPDATE = 3  # each is one substep


class _Pseudocode(NamedTuple):
    loop_header: str
    statements: Sequence[Expression]  # [line]
    substitute_numbers: Callable[[MethodRun, UpdateRecord], Sequence[Expression]]  # [line]


def render_pseudocode_card(run: MethodRun, cursor: Cursor, update: UpdateRecord | None) -> Markup:
    """Line 0 observes the transition. Each of the other lines has a substep for each update of the step."""
    pseudocode, step = _PSEUDOCODE[run.method.target_kind], cursor.step
    update_offset, line_offset = divmod(max(cursor.substep - 1, 0), LINES_PER_UPDATE)
    current_line = line_offset + 1 if cursor.substep else 0
    statements = [_build_observe_statement(run.episodes), *pseudocode.statements]
    substitutions = [
        _build_observed_transition(run.episodes, step) if step else None,
        *(pseudocode.substitute_numbers(run, update) if update else [None] * LINES_PER_UPDATE),
    ]
    lines = []
    for line, (statement, substitution) in enumerate(zip(statements, substitutions, strict=True)):
        is_current = step > 0 and line == current_line
        substep = LINES_PER_UPDATE * update_offset + line if line else 0
        lines.append(
            render_element(
                "div",
                join_lines(render_equation(statement), render_equation(substitution)),
                class_="current" if is_current else None,
                aria_current=is_current and "step",
                **(create_click_attributes(step=step, beat=substep) if substitution else {}),
            )
        )
    code = render_element(
        "div", render_element("p", pseudocode.loop_header), join_lines(lines), class_="code"
    )
    return render_card("Pseudocode", "↓ and ↑ move through its lines", code)


def _build_observe_statement(episodes: Episodes) -> Expression:
    action = (Symbol("a"), ", ") if episodes.actions else None
    return "Observe ", "(", Symbol("s"), ", ", action, REWARD, ", ", Symbol("s′"), ")"


def _build_observed_transition(episodes: Episodes, step: int) -> Expression:
    transition = int(episodes.transition_indices[step - 1])
    state, action, reward, next_state = episodes.get_transition(transition)
    names = [Name(truncate_text(name, MAX_NAME_WIDTH)) for name in (state, action, next_state) if name]
    fields = join_expressions(", ", (*names[:-1], format_compact(reward), names[-1]))
    return Term(t"({fields})", "neutral", f"r{transition}")


def _build_td_statements(value: Expression, target: Expression) -> Sequence[Expression]:
    return ("target ← ", target), ("δ ← target − ", value), (value, " ← ", value, " + α δ")


def _substitute_td(
    build_target: Callable[[MethodRun, UpdateRecord], td.DisplayedTarget],
    run: MethodRun,
    update: UpdateRecord,
) -> Sequence[Expression]:
    target, result = build_target(run, update), build_result(update.target, "neutral")
    return (
        (target.expression, format_equality_sign(format_fixed(update.target), target.value), result),
        td.build_error(run, update, td.DisplayedTarget(result, round_as_displayed(update.target))),
        td.build_increment(run, update),
    )


def _substitute_td_lambda(run: MethodRun, update: UpdateRecord) -> Sequence[Expression]:
    state = update.state
    trace = float(td_lambda.get_traces(run, update.step)[state])
    return (
        (
            Symbol("e", Name(format_state_name(run, state))),
            " = ",
            Term(format_fixed(trace), "amber", f"s{state}"),
        ),
        td.build_error(run, update, td.build_target(run, update)),
        td.build_increment(run, update, trace),
    )


_PSEUDOCODE = {
    TargetKind.ONE_STEP: _Pseudocode(
        "For each tuple:",
        _build_td_statements(STATE_VALUE, td.ONE_STEP_TARGET),
        partial(_substitute_td, td.build_target),
    ),
    TargetKind.N_STEP: _Pseudocode(
        "For each tuple, with τ the time n steps ago:",
        _build_td_statements(n_step_td.UPDATED_VALUE, n_step_td.N_STEP_TARGET),
        partial(_substitute_td, n_step_td.build_target),
    ),
    TargetKind.ELIGIBILITY: _Pseudocode(
        "For each tuple, with e = 0 as an episode starts:",
        (
            (Symbol("e"), " ← γλ ", Symbol("e"), ";  ", Symbol("e", "s"), " ← ", Symbol("e", "s"), " + 1"),
            ("δ ← ", td.ONE_STEP_TARGET, " − ", STATE_VALUE),
            td_lambda.UPDATE_RULE,
        ),
        _substitute_td_lambda,
    ),
}
