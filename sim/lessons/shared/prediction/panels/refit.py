"""The explanation of a method whose estimates are the exact values of the empirical model."""

import math

from markupsafe import Markup

from sim.common.expressions import Expression, Name, Remark, Symbol, Term, join_expressions
from sim.lessons.shared.prediction.panels.explanation import (
    NEXT_STATE_VALUE,
    NO_DATA_EQUATION,
    STATE_VALUE,
    Explanation,
    build_result,
    build_value_operand,
    build_value_symbol,
    format_state_name,
)
from sim.lessons.shared.prediction.runs import MethodRun
from sim.prediction import estimate_model
from sim.rendering.equations import render_equation
from sim.rendering.numbers import (
    format_compact,
    format_equality_sign,
    format_fixed,
    parse_displayed_number,
    round_as_displayed,
)
from sim.runtime.lesson import Cursor

MAX_TERMS = 4


def explain_step(run: MethodRun, cursor: Cursor) -> Explanation:
    if not (step := cursor.step):
        return Explanation([_render_bellman_equation("s", STATE_VALUE), NO_DATA_EQUATION])
    episodes, values, gamma = run.episodes, run.get_values(step), run.history.gamma
    state = int(episodes.state_indices[episodes.transition_indices[step - 1]])
    value, symbol = float(values[state]), build_value_symbol(run, state)
    rule = _render_bellman_equation(Name(format_state_name(run, state)), symbol)
    result = build_result(value, run.color, state)
    if not math.isfinite(value):
        remark = Remark("At γ = 1, the data so far show a loop with no way out.")
        return Explanation([rule, render_equation(result, remark)], {state: run.color})

    visit_count, mean_reward, next_state_counts = estimate_model(episodes, step).compute_backup(state)
    terms: list[Expression] = [
        (f"{count}/{visit_count}·", build_value_operand(next_state, float(values[next_state]), "purple"))
        for next_state, count in next_state_counts.most_common(MAX_TERMS)
    ]
    if len(next_state_counts) > MAX_TERMS:
        terms.append("…")
    reward = format_compact(mean_reward)
    backup = f" = {reward} + {format_compact(gamma)} [ ", join_expressions(" + ", terms or ["0"]), " ]"
    displayed_next_value = sum(
        count / visit_count * round_as_displayed(float(values[next_state]))
        for next_state, count in next_state_counts.items()
    )
    sign = format_equality_sign(
        format_fixed(value), parse_displayed_number(reward) + gamma * displayed_next_value
    )
    state_colors = dict.fromkeys(next_state_counts, "purple") | {state: run.color}
    return Explanation([rule, render_equation(symbol, backup, sign, result)], state_colors)


def _render_bellman_equation(state: Expression, value: Expression) -> Markup:
    probability, next_value = Symbol("P̂", t"s′ | {state}"), Term(NEXT_STATE_VALUE, "purple")
    return render_equation(value, " = ", Symbol("r̂", state), " + γ Σ ", probability, " ", next_value)
