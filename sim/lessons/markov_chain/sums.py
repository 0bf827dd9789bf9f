"""Sums over a row or a column of P, with the numbers substituted."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import islice

import numpy as np

from sim.common.arrays import FloatArray
from sim.common.expressions import Answer, Bold, Expression, Linked, Term, join_expressions
from sim.mdp import Model
from sim.planning import compute_transition_probabilities
from sim.rendering.matrix import format_probability
from sim.rendering.numbers import format_equality_sign, format_fixed, parse_displayed_number

MAX_TERMS = 5
MAX_HIGHLIGHTED_TRANSITIONS = 20


@dataclass(frozen=True, eq=False)
class Inflow:
    """The column of P for one state. A terminal state is absorbing, so it is its own predecessor."""

    predecessors: Mapping[int, tuple[float, str]]  # {state: (probability, the link to its transitions)}
    transition_colors: Mapping[int, str]


def compute_inflow(model: Model, action_probabilities: FloatArray, state: int) -> Inflow:
    probabilities = compute_transition_probabilities(model, action_probabilities)
    transitions = np.flatnonzero((model.next_state_indices == state) & (probabilities > 0)).tolist()
    predecessors: dict[int, tuple[float, str]] = {}
    for transition in transitions:
        predecessor = int(model.state_indices[transition])
        probability, link = predecessors.get(predecessor, (0.0, ""))
        probability += float(probabilities[transition])
        predecessors[predecessor] = probability, f"{link} r{transition}".lstrip()
    if model.terminal[state]:
        predecessors[state] = 1.0, f"s{state}"
    return Inflow(predecessors, dict.fromkeys(transitions[:MAX_HIGHLIGHTED_TRANSITIONS], "purple"))


def build_inflow_sum(
    inflow: Inflow, distribution: FloatArray, result: float, is_distribution_answer: bool = False
) -> Expression:
    """The right side of `result` = Σ d(s)·P(s, s′), where d is `distribution`. A long sum omits zeros."""
    is_short = len(inflow.predecessors) <= MAX_TERMS
    states = (state for state in inflow.predecessors if is_short or distribution[state])
    terms, displayed_sum = [], 0.0
    for state in islice(states, MAX_TERMS + 1):
        probability, link = inflow.predecessors[state]
        state_text, entry_text = format_fixed(float(distribution[state]), 3), format_probability(probability)
        state_factor = Linked(state_text, f"s{state}", answer=is_distribution_answer)
        terms.append((state_factor, "·", Term(entry_text, "purple", link)))
        displayed_sum += parse_displayed_number(state_text) * parse_displayed_number(entry_text)
    result_text = format_fixed(result, 3)
    sign = format_equality_sign(result_text, displayed_sum)
    return " = ", build_elided_sum(terms), sign, Answer(Bold(result_text))


def build_elided_sum(terms: Iterable[Expression]) -> Expression:
    """`terms` joined by +. A sum of more than `MAX_TERMS` ends in an ellipsis."""
    leading_terms = list(islice(terms, MAX_TERMS + 1))
    if len(leading_terms) > MAX_TERMS:
        leading_terms[MAX_TERMS - 1 :] = ["…"]
    return join_expressions(" + ", leading_terms) or "0"
