"""The explanation of n-step TD."""

from collections.abc import Sequence
from typing import cast

from sim.common.expressions import Name, Remark, Superscript, Symbol, build_power
from sim.lessons.shared.episodes.timeline import get_current_time_steps
from sim.lessons.shared.prediction.panels.explanation import (
    NO_DATA_EQUATION,
    Explanation,
    build_result,
    build_update,
    build_value_operand,
    format_state_name,
    render_update_rule,
)
from sim.lessons.shared.prediction.panels.td import DisplayedTarget, create_error_arrow, create_state_colors
from sim.lessons.shared.prediction.runs import MethodRun
from sim.prediction import UpdateRecord
from sim.rendering.equations import build_discounted_sum, render_equation
from sim.rendering.numbers import format_compact, format_equality_sign, format_fixed, round_as_displayed
from sim.runtime.lesson import Cursor

MAX_EXPLAINED_UPDATES = 12  # of those that are applied together when an episode ends
MAX_HIGHLIGHTED_TRANSITIONS = 64
N_STEP_TARGET = (
    (Symbol("r", sub="τ"), " + γ ", Symbol("r", sub="τ+1"), " + … + ", "γ", Superscript("n")),
    (" ", Symbol("V"), "(", Symbol("s", sub="τ+n"), ")"),
)
UPDATED_VALUE = Symbol("V"), "(", Symbol("s", sub="τ"), ")"


def get_explained_updates(run: MethodRun, step: int) -> range:
    return run.history.get_update_indices(step)[:MAX_EXPLAINED_UPDATES]


def count_substeps(run: MethodRun, step: int) -> int:
    update_count = len(get_explained_updates(run, step))
    return update_count if update_count > 1 else 0


def explain_step(run: MethodRun, cursor: Cursor) -> Explanation:
    step, update_number = cursor.step, max(cursor.substep, 1)
    if not (update_indices := run.history.get_update_indices(step)):
        reward_count = step - get_current_time_steps(run.episodes, step).start
        status = Remark(f"Waiting for n rewards or the episode’s end: {reward_count:,} so far.")
        rule = render_update_rule(UPDATED_VALUE, N_STEP_TARGET)
        return Explanation([rule, render_equation(status) if step else NO_DATA_EQUATION])
    update, update_count = run.get_update(update_indices[update_number - 1]), len(update_indices)
    target, target_result = build_target(run, update), build_result(update.target, "neutral")
    sign = format_equality_sign(format_fixed(update.target), target.value)
    return_symbol = Symbol("G", Name(format_state_name(run, update.state)))
    position = Remark(f"update {update_number} of {update_count:,}") if update_count > 1 else None
    equations = [
        render_equation(return_symbol, " = ", target.expression, sign, target_result),
        render_equation(
            build_update(run, update, target_result, round_as_displayed(update.target)), position
        ),
    ]
    return Explanation(
        equations,
        create_state_colors(run, update),
        dict.fromkeys(update.transition_indices[:MAX_HIGHLIGHTED_TRANSITIONS].tolist(), "neutral"),
        create_error_arrow(update),
        animation_substep=update_number,
    )


def build_target(run: MethodRun, update: UpdateRecord) -> DisplayedTarget:
    """The discounted rewards, plus γⁿ·V(s) of the bootstrap state unless the episode terminated."""
    gamma, value = run.history.gamma, update.bootstrap_value
    reward_sum = build_discounted_sum(cast(Sequence[float], update.rewards), gamma, 4)
    if update.terminated or update.bootstrap_state is None:
        return DisplayedTarget(reward_sum, update.target)
    discount = build_power(format_compact(gamma), len(update.rewards))
    expression = (
        reward_sum,
        " + ",
        discount,
        "·",
        build_value_operand(update.bootstrap_state, value, "purple"),
    )
    return DisplayedTarget(expression, update.target + update.discount * (round_as_displayed(value) - value))
