"""The estimates of one state as equations: P̂, r̂, and the Bellman equation that its value solves."""

from functools import cache
from typing import NamedTuple

from markupsafe import Markup

from sim.common.expressions import Expression, Name, Remark, Subscript, Symbol, Term, join_expressions
from sim.lessons.certainty_equivalence.estimate import ESTIMATE_COLOR, ModelEstimate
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

MAX_ACTION_TERMS = 2
MAX_SUCCESSOR_TERMS = 4  # over all actions
MAX_NAME_WIDTH = 90
PROBABILITY_COLOR, REWARD_COLOR = "teal", "amber"


class _Backup(NamedTuple):
    """r̂ + γ Σ P̂ V for one state-action, with its numbers."""

    expression: Expression
    term_count: int
    displayed_value: float  # of `expression`, with its rounded numbers


def render_estimate_equations(estimate: ModelEstimate, state_action: int) -> list[Markup]:
    return [
        *_render_model_equations(estimate, state_action),
        _render_bellman_equation(bool(estimate.model.actions)),
        _render_value_equation(estimate, int(estimate.model.state_action_states[state_action])),
    ]


def _render_model_equations(estimate: ModelEstimate, state_action: int) -> tuple[Markup, Markup]:
    """P̂ of the latest next state, or else of the first, and r̂."""
    model, transition = estimate.model, estimate.latest_transition
    visit_count, reward_sum, successors = estimate.count_state_action(state_action)
    condition = join_expressions(", ", map(_build_name, estimate.get_names(state_action)))
    reward = Term(Symbol("r̂", condition), REWARD_COLOR, estimate.format_link_key(state_action))
    if not visit_count:
        undefined = " = 0 / 0", Remark("unknown: never tried")
        probability_equation = render_equation(Symbol("P̂", t"s′ | {condition}"), undefined)
        return probability_equation, render_equation(reward, undefined)
    latest_state = None if transition is None else model.next_state_indices[transition]
    next_state, count, link = next(
        (successor for successor in successors if successor.state == latest_state), successors[0]
    )
    next_state_name = _build_name(model.states[next_state])
    probability = Term(Symbol("P̂", t"{next_state_name} | {condition}"), PROBABILITY_COLOR, link)
    divisor = " / ", Symbol("N", condition)
    return (
        render_equation(
            probability, " = ", Symbol("n"), divisor, _build_quotient(count, visit_count, PROBABILITY_COLOR)
        ),
        render_equation(
            reward, " = Σ ", Symbol("r"), divisor, _build_quotient(reward_sum, visit_count, REWARD_COLOR)
        ),
    )


def _build_quotient(numerator: float, visit_count: int, color: str) -> Expression:
    quotient = numerator / visit_count
    return (
        f" = {format_compact(numerator)} / {visit_count}",
        format_equality_sign(format_fixed(quotient), quotient),
        Term(format_fixed(quotient), color, answer=True),
    )


@cache
def _render_bellman_equation(has_actions: bool) -> Markup:
    condition = "s, a" if has_actions else "s"
    backup: Expression = (
        Term(Symbol("r̂", condition), REWARD_COLOR),
        " + γ Σ ",
        Term(Symbol("P̂", t"s′ | {condition}"), PROBABILITY_COLOR),
        " ",
        Term(Symbol("V", "s′"), ESTIMATE_COLOR),
    )
    if has_actions:
        backup = "Σ", Subscript("a"), " ", Symbol("N", condition), "/", Symbol("N", "s"), " [ ", backup, " ]"
    return render_equation(Term(Symbol("V", "s"), ESTIMATE_COLOR), " = ", backup)


def _render_value_equation(estimate: ModelEstimate, state: int) -> Markup:
    model, counts = estimate.model, estimate.state_action_counts
    value = format_fixed(float(estimate.values[state]))
    symbol = Term(Symbol("V", _build_name(model.states[state])), ESTIMATE_COLOR, f"s{state}")
    result = Term(value, ESTIMATE_COLOR, f"s{state}", answer=True)
    if not (visit_count := int(estimate.empirical_model.visit_counts[state])):
        return render_equation(symbol, " = ", result, Remark("its initial value: there is no data"))
    state_actions = [state_action for state_action in model.get_state_actions(state) if counts[state_action]]
    terms: list[Expression] = []
    remaining_term_count, displayed_value = MAX_SUCCESSOR_TERMS, 0.0
    for state_action in state_actions[:MAX_ACTION_TERMS]:
        reserved_term_count = int(state_action != state_actions[-1])  # for the next action
        backup = _build_backup(estimate, state_action, max(remaining_term_count - reserved_term_count, 1))
        count = int(counts[state_action])
        is_weighted = len(state_actions) > 1
        terms.append(
            (f"{count}/{visit_count} [ ", backup.expression, " ]") if is_weighted else backup.expression
        )
        remaining_term_count -= backup.term_count
        displayed_value += backup.displayed_value * count / visit_count
    right_side = _build_sum(terms, is_truncated=len(state_actions) > MAX_ACTION_TERMS)
    return render_equation(symbol, " = ", right_side, format_equality_sign(value, displayed_value), result)


def _build_backup(estimate: ModelEstimate, state_action: int, max_term_count: int) -> _Backup:
    model, gamma = estimate.model, estimate.problem.gamma
    visit_count, reward_sum, successors = estimate.count_state_action(state_action)
    transitions, mean_reward = model.get_transitions(state_action), format_compact(reward_sum / visit_count)
    terms: list[Expression] = []
    displayed_value = parse_displayed_number(mean_reward)
    for next_state, count, link in successors[:max_term_count]:
        if not model.terminal[next_state]:  # an episode may terminate in it, and then does not bootstrap
            termination_counts = estimate.empirical_model.termination_counts[transitions]
            count -= int(termination_counts[model.next_state_indices[transitions] == next_state].sum())
        value = float(estimate.values[next_state])
        operand = Term(
            parenthesize_negative(format_fixed(value)), ESTIMATE_COLOR, f"s{next_state}", answer=True
        )
        if count == visit_count:
            terms.append(operand)
        else:
            terms.append((Term(f"{count}/{visit_count}", PROBABILITY_COLOR, link), "·", operand))
        displayed_value += gamma * count / visit_count * round_as_displayed(value)
    expectation = _build_sum(terms, is_truncated=len(successors) > max_term_count)
    expression = (
        Term(mean_reward, REWARD_COLOR, answer=True),
        f" + {format_compact(gamma)}",
        (" (", expectation, ")") if len(successors) > 1 else ("·", expectation),
    )
    return _Backup(expression, len(terms), displayed_value)


def _build_sum(terms: list[Expression], is_truncated: bool) -> Expression:
    return join_expressions(" + ", [*terms, "…"] if is_truncated else terms)


def _build_name(name: str) -> Name:
    return Name(truncate_text(name, MAX_NAME_WIDTH))
