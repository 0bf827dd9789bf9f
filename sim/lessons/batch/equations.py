"""The equations of one pass: the update rule, and one state's update with its numbers."""

import math
from typing import NamedTuple

import numpy as np
from markupsafe import Markup

from sim.common.expressions import Answer, Expression, Name, Remark, Symbol, Term, join_expressions
from sim.lessons.batch.limits import BatchLimit
from sim.lessons.batch.parameters import Parameters
from sim.lessons.batch.passes import BatchRun
from sim.prediction import LearningHistory
from sim.rendering.equations import render_equation
from sim.rendering.graph.text import truncate_text
from sim.rendering.numbers import (
    format_compact,
    format_equality_sign,
    format_fixed,
    parenthesize_negative,
    parse_displayed_number,
    round_as_displayed,
)

MAX_TARGET_TERMS = 2  # more distinct targets are shown as their sum
MAX_NAME_WIDTH = 70
TARGET_COLOR = "purple"


class PassExplanation(NamedTuple):
    state: int
    equations: tuple[Markup, ...]


def explain_pass(parameters: Parameters, run: BatchRun, step: int, state: int) -> PassExplanation:
    """If a replayed episode does not update `state`, explain the first state that it does update."""
    limit, history = run.limit, run.replay_history
    if history is None:
        is_summed = parameters.procedure == "summed"
        divisor = None if is_summed else (" / ", Symbol("N", _build_state_name(limit, state)))
        rule = _render_rule(limit, state, " + α Σ [ ", divisor)
        update = _render_sweep_update(run, step, state, parameters.prediction.step_size.alpha, is_summed)
    else:
        state, update_index = _select_replay_update(history, step, state)
        rule = _render_rule(limit, state, " + α [ ")
        if update_index is None:
            update = render_equation(Remark("Cut off, so there is no return." if step else "No episode yet."))
        else:
            update = _render_replay_update(limit, history, update_index)
    remark = render_equation(Remark(_describe_convergence(parameters, limit)))
    return PassExplanation(state, (rule, update, remark))


def _render_rule(limit: BatchLimit, state: int, opening: str, divisor: Expression = None) -> Markup:
    symbol, target = _build_value_symbol(limit, state), Term(limit.style.target, TARGET_COLOR)
    return render_equation(symbol, " ← ", symbol, opening, target, " − ", symbol, " ]", divisor)


def _render_sweep_update(run: BatchRun, step: int, state: int, alpha: float, is_summed: bool) -> Markup:
    if not (visit_count := int(run.limit.visit_counts[state])):
        return render_equation(Remark("No data on this state, so it stays."))
    if not step:
        return render_equation(Remark("No pass yet."))
    is_at_limit = step > run.pass_count
    previous_values = run.limit.values if is_at_limit else run.values[step - 1]  # the limit is a fixed point
    value_before, value_after = float(previous_values[state]), float(run.values[step, state])
    if not math.isfinite(value_after):
        if is_at_limit:
            return render_equation(Remark("At γ = 1, the data show a loop with no way out."))
        return render_equation(Remark("It diverged, past the largest number that can be held."))

    targets, counts = run.samples.count_targets(state, previous_values)
    if len(targets) <= MAX_TARGET_TERMS:
        target_counts = list(zip(targets.tolist(), counts.tolist(), strict=True))
    else:
        target_counts = [(float(targets @ counts), 1)]
    target_terms = (
        (_format_multiplier(count), Term(parenthesize_negative(format_fixed(target)), TARGET_COLOR))
        for target, count in target_counts
    )
    increment = (
        f"{format_compact(alpha)} [ ",
        join_expressions(" + ", target_terms),
        f" − {_format_multiplier(visit_count)}{parenthesize_negative(format_fixed(value_before))} ]",
        None if is_summed else f" / {visit_count:,}",
    )
    displayed_target_sum = sum(count * round_as_displayed(target) for target, count in target_counts)
    displayed_error_sum = displayed_target_sum - visit_count * round_as_displayed(value_before)
    displayed_increment = alpha * displayed_error_sum / (1 if is_summed else visit_count)
    return _render_assignment(run.limit, state, value_before, value_after, increment, displayed_increment)


def _select_replay_update(history: LearningHistory, step: int, state: int) -> tuple[int, int | None]:
    """The state to explain, and the index of its last update in pass `step`, or None if there is none."""
    offsets = history.data.episode_offsets
    start, stop = history.count_updates(offsets[max(step - 1, 0)]), history.count_updates(offsets[step])
    if start == stop:
        return state, None
    updated_states = history.states[start:stop]
    if state not in updated_states:
        state = int(updated_states[0])
    return state, start + int(np.flatnonzero(updated_states == state)[-1])


def _render_replay_update(limit: BatchLimit, history: LearningHistory, update_index: int) -> Markup:
    update = history.get_update(update_index)
    step_size, value_before = format_compact(update.step_size), update.value_before
    increment = (
        f"{step_size} [ ",
        Term(format_fixed(update.target), TARGET_COLOR),
        f" − {parenthesize_negative(format_fixed(value_before))} ]",
    )
    displayed_error = round_as_displayed(update.target) - round_as_displayed(value_before)
    displayed_increment = parse_displayed_number(step_size) * displayed_error
    return _render_assignment(
        limit, update.state, value_before, update.value_after, increment, displayed_increment
    )


def _render_assignment(
    limit: BatchLimit,
    state: int,
    value_before: float,
    value_after: float,
    increment: Expression,
    displayed_increment: float,
) -> Markup:
    """`displayed_increment` is the value of `increment` with its rounded numbers. It selects = or ≈."""
    operand, result = (
        Term(format_fixed(value), limit.style.color, f"s{state}") for value in (value_before, value_after)
    )
    sign = format_equality_sign(
        format_fixed(value_after), round_as_displayed(value_before) + displayed_increment
    )
    # Near the limit every operand reveals the result, so the whole right side is an answer.
    right_side = Answer(operand, " + ", increment, sign, result)
    return render_equation(_build_value_symbol(limit, state), " ← ", right_side)


def _describe_convergence(parameters: Parameters, limit: BatchLimit) -> str:
    if limit.has_nonterminating_loop:
        return "At γ = 1, passes round a loop with no way out may not reach its value."
    if parameters.is_replay:
        if parameters.prediction.step_size.schedule == "constant":
            return "Learning online: at a constant α it only hovers near the limit."
        return "Learning online, with a step size that shrinks."
    if parameters.procedure == "averaged":
        return "Every increment is added up, divided by N(s), then applied."
    if not limit.method.requires_returns:
        return "The sum grows with the data, so more data needs a smaller α."
    max_visit_count = max(int(limit.visit_counts.max()), 1)
    return f"It converges only for α < 2/N = 2/{max_visit_count:,} ≈ {format_compact(2 / max_visit_count)}."


def _build_state_name(limit: BatchLimit, state: int) -> Name:
    return Name(truncate_text(limit.problem.episodes.states[state], MAX_NAME_WIDTH))


def _build_value_symbol(limit: BatchLimit, state: int) -> Term:
    return Term(Symbol("V", _build_state_name(limit, state)), limit.style.color, f"s{state}")


def _format_multiplier(count: int) -> str:
    return f"{count:,}·" if count > 1 else ""
