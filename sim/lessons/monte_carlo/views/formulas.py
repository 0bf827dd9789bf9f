"""Each estimate as a polynomial in γ."""

import numpy as np
from markupsafe import Markup

from sim.common.expressions import Answer, Expression, Remark, build_power, build_signed_sum
from sim.lessons.monte_carlo.result import MonteCarloResult, create_view
from sim.lessons.monte_carlo.updates import find_state_updates, is_sample_mean, select_states
from sim.lessons.shared.prediction.panels.explanation import build_result, build_value_symbol
from sim.lessons.shared.prediction.runs import MethodRun
from sim.prediction.return_weights import compute_gamma_polynomial, compute_return_weights
from sim.rendering.cards import render_card, render_note
from sim.rendering.equations import render_equation, render_equation_list
from sim.rendering.markup import Content, render_element
from sim.rendering.numbers import format_compact, format_equality_sign, format_fixed

MAX_FORMULAS = 3
MAX_TERMS = 4


def render_cards(result: MonteCarloResult, step: int) -> Content:
    return [_render_card(run, result.followed_state, step) for run in result.runs]


def _render_card(run: MethodRun, followed_state: int, step: int) -> Markup:
    visited_states = np.flatnonzero(run.history.count_visits(step))
    states = select_states(run.history, step, visited_states, followed_state, MAX_FORMULAS)
    if equations := [_render_formula(run, state, step) for state in states]:
        body = render_element("div", render_equation_list(*equations), class_="formulas")
    else:
        body = render_note("No return yet.")
    return render_card("Formulas in γ", "drag γ: the numbers move, the formulas stay", body, color=run.color)


def _render_formula(run: MethodRun, state: int, step: int) -> Markup:
    """A sample mean is written as the sum of the returns over their count."""
    history, indices = run.history, find_state_updates(run.history, state, step)
    is_mean, weights = is_sample_mean(history), compute_return_weights(history.step_sizes[indices])
    return_weights = np.ones(len(indices)) if is_mean else weights[1:]
    coefficients, is_complete = compute_gamma_polynomial(
        run.episodes, history.time_steps[indices], return_weights, MAX_TERMS
    )
    if constant := coefficients.pop(0, 0.0) + weights[0] * history.initial_values[state]:
        coefficients = {0: constant} | coefficients
    terms = [
        (coefficient, _build_monomial(abs(coefficient), degree))
        for degree, coefficient in coefficients.items()
    ]
    terms = terms[::-1] if is_complete else [*terms, (1, "…")]
    polynomial: Expression = build_signed_sum(terms) or "0"
    if is_mean and len(indices) > 1 and terms:
        numerator = ("(", polynomial, ")") if len(terms) > 1 or not is_complete else polynomial
        polynomial = numerator, f"/{len(indices):,}"
    value = float(run.get_values(step)[state])
    return render_equation(
        build_value_symbol(run, state),
        " = ",
        Answer(polynomial),
        format_equality_sign(format_fixed(value), value),
        build_result(value, run.color, state),
        Remark(f"N = {len(indices):,}"),
    )


def _build_monomial(coefficient: float, degree: int) -> Expression:
    text = format_compact(coefficient)
    return (None if text == "1" else text, build_power("γ", degree)) if degree else text


VIEW = create_view("formulas", "In γ", render_cards)
