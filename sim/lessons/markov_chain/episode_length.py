"""The long-run view's cards on the length of an episode."""

import math

import numpy as np
from markupsafe import Markup

from sim.common.arrays import FloatArray
from sim.common.expressions import Answer, Bold, Linked, Name, Remark, Subscript, Symbol, Term
from sim.lessons.markov_chain.selection import Selection
from sim.lessons.markov_chain.sums import build_elided_sum
from sim.lessons.shared.trajectories.parameters import TrajectoryParameters
from sim.planning import compute_state_distributions
from sim.rendering.cards import Hint, render_card
from sim.rendering.charts import Chart
from sim.rendering.equations import render_equation, render_equation_list
from sim.rendering.graph import BellmanOperator, GraphOverlay, build_graph
from sim.rendering.graph.overlay import compute_color_scale
from sim.rendering.markup import render_element
from sim.rendering.matrix import format_probability
from sim.rendering.numbers import (
    format_equality_sign,
    format_fixed,
    parse_displayed_number,
    round_as_displayed,
)

MAX_LENGTH = 60  # the last bar of the length distribution

_RECURRENCE = (
    Symbol("L", "s"),
    " = 1 + Σ",
    Subscript("s′"),
    " ",
    Symbol("P", "s", "s′"),
    " · ",
    Symbol("L", "s′"),
)


def compute_length_cdf(trajectories: TrajectoryParameters) -> FloatArray:
    """[t]: the probability that an episode terminates within t steps, for t up to `MAX_LENGTH`."""
    model = trajectories.model
    distributions = compute_state_distributions(
        model, trajectories.action_probabilities, MAX_LENGTH, trajectories.start_probabilities
    )
    return distributions[:, model.terminal].sum(axis=1)


def render_expected_length_card(
    selection: Selection, action_probabilities: FloatArray, expected_steps: FloatArray, has_closed_class: bool
) -> Markup:
    overlay = GraphOverlay(
        values=expected_steps,
        value_name="expected steps",
        bellman_operator=BellmanOperator(1.0, action_probabilities, step_reward=1),
        color_scale=compute_color_scale(expected_steps),
        state_colors={selection.source_state: "neutral"},
        transition_colors=selection.transition_colors,
        click_attributes=selection.click_map,
    )
    remark = (
        "∞ where an episode can get stuck in a closed class"
        if has_closed_class
        else "one step, then the rest"
    )
    return render_card(
        "Expected episode length",
        Hint("steps to the end from each state", "click one", "click", "; "),
        build_graph(selection.model, 730, 450).render(overlay),
        render_equation_list(
            render_equation(_RECURRENCE, Remark(remark)), _render_length_equation(selection, expected_steps)
        ),
        panel="chain",
        weight=1.25,
    )


def render_length_distribution_card(length_cdf: FloatArray, mean_length: float, hint: str) -> Markup:
    title, mean_text = "The chance of each length", format_fixed(mean_length)
    tail_probability = 1 - float(length_cdf[-1])
    tail_text = format_probability(tail_probability if tail_probability > 1e-12 else 0)
    mean_equation = render_equation(
        ("𝔼[length] = Σ", Subscript("t"), " t · ℙ[length = t]"),
        (format_equality_sign(mean_text, mean_length), Answer(Bold(mean_text))),
    )
    tail_sign = format_equality_sign(tail_text, tail_probability)
    return render_card(
        title,
        hint,
        _render_length_chart(title, np.diff(length_cdf).tolist(), mean_length),
        render_equation_list(
            mean_equation, render_equation(f"ℙ[length > {MAX_LENGTH}]", tail_sign, tail_text)
        ),
    )


def _render_length_equation(selection: Selection, expected_steps: FloatArray) -> Markup:
    state = selection.source_state
    probabilities = {
        next_state: successor.probability
        for next_state, successor in selection.successors.items()
        if successor.probability
    }
    terms = (
        (
            selection.build_probability_term(next_state),
            "·",
            Linked(format_fixed(expected_steps[next_state]), f"s{next_state}", answer=True),
        )
        for next_state in probabilities
    )
    displayed_sum = 1 + sum(
        parse_displayed_number(format_probability(probability))
        * round_as_displayed(expected_steps[next_state])
        for next_state, probability in probabilities.items()
    )
    length_text = format_fixed(float(expected_steps[state]))
    sign = " = " if math.isinf(expected_steps[state]) else format_equality_sign(length_text, displayed_sum)
    symbol = Term(Symbol("L", Name(selection.source_name)), "neutral", f"s{state}")
    return render_equation(symbol, " = 1 + ", build_elided_sum(terms), sign, Answer(Bold(length_text)))


def _render_length_chart(title: str, probabilities: list[float], mean_length: float) -> Markup:
    y_max = 1.12 * max(*probabilities, 0.01)
    chart = Chart(
        (0, MAX_LENGTH + 1),
        (0, y_max),
        x_title="length of the episode",
        figure_axis_titles=("", "probability"),
    )
    bars = [
        chart.render_bar(length, probability, "positive", name="probability", category=f"length {length}")
        for length, probability in enumerate(probabilities, 1)
    ]
    anchor, offset = ("start", 1) if mean_length < 0.7 * MAX_LENGTH else ("end", -1)
    label_position = min(mean_length, MAX_LENGTH) + offset, 0.95 * y_max
    label = chart.render_label(*label_position, f"mean {format_fixed(mean_length)}", "neutral", anchor)
    rule = (
        chart.render_vertical_rule(mean_length, "neutral", name="mean") if mean_length <= MAX_LENGTH else None
    )
    return chart.render(title, bars, render_element("g", rule, label, class_="answer"))
