"""Validation of probability distributions, which must sum to 1 up to rounding."""

import math
from collections.abc import Container, Mapping

import numpy as np

from sim.common.arrays import BoolArray, FloatArray
from sim.common.diagnostics import Diagnostic
from sim.common.errors import (
    InputError,
    create_unknown_name_error,
    locate_error,
    quote_value,
    validate_number,
)
from sim.mdp.pandas_input import convert_to_mapping

MAX_PROBABILITY = 1 + 1e-9  # a floating-point sum of probabilities may exceed 1
ROUNDOFF_TOLERANCE = 1e-6  # how far outside [0, 1] float32 arithmetic may leave a transition's probability


class ProbabilitySumError(InputError):
    """The probabilities of one state-action pair do not sum to 1. Parsers use the pair to find the line."""

    state_action: tuple[str, str | None]  # the names of the state and the action


def clip_roundoff(probabilities: FloatArray) -> list[Diagnostic]:
    """Clip `probabilities` to [0, 1] in place. Returns a notice if any was outside by roundoff."""
    out_of_range = probabilities[(probabilities < 0) | (probabilities > MAX_PROBABILITY)]
    if not len(out_of_range):
        return []
    probabilities.clip(0, 1, out=probabilities)
    example = float(out_of_range[0])
    message = t"Probabilities outside 0 to 1 by roundoff, such as {example:.10g}, were read as 0 or 1."
    return [Diagnostic("probabilities_clipped", message)]


def validate_probability_sum(
    state: str, action: str | None, probabilities: list[float], notices: list[str]
) -> float:
    """Return the sum of one state-action pair's `probabilities`, by which the caller normalizes them.

    A sum that differs from 1 by decimal rounding appends to `notices`. Any other difference raises.
    """
    total = math.fsum(probabilities)
    if abs(total - 1) <= 1e-9:
        return total
    state_action = state, action
    state, action = quote_value(state), action and quote_value(action)
    if not _is_rounding_error(probabilities):
        error = ProbabilitySumError(
            "invalid_probability_sum",
            t"The probabilities from {state} under {action} sum to {total:.10g}, not 1."
            if action
            else t"The probabilities from {state} sum to {total:.10g}, not 1.",
        )
        error.state_action = state_action
        raise error
    message = (
        t"The probabilities from {state} under {action} summed to {total:.10g} and were rescaled to 1."
        if action
        else t"The probabilities from {state} summed to {total:.10g} and were rescaled to 1."
    )
    notices.append(Diagnostic("probabilities_rescaled", message))
    return total


def parse_distribution(
    distribution: object,
    index_by_name: Mapping[str, int],
    subject: str,
    kind: str,
    ignored_names: Container[str] = (),
) -> dict[int, float]:
    """Convert one name, or {name: probability}, to {index: probability}.

    Messages call the distribution `subject` and each name a `kind`. One of `ignored_names` may be missing
    from `index_by_name` if its probability is 0.
    """
    mapping = {distribution: 1.0} if isinstance(distribution, str) else convert_to_mapping(distribution)
    if not isinstance(mapping, (dict, Mapping)):
        actual = quote_value(distribution)
        raise InputError(
            "invalid_distribution", t"{subject} must be one {kind} or {{{kind}: probability}}, not {actual}."
        )
    probabilities = {}
    for name, probability in mapping.items():
        if type(probability) is not float or not 0 <= probability <= 1:  # valid floats format no label
            label = f"{subject}: the probability of {quote_value(name)}"
            probability = validate_number(label, probability, 0, MAX_PROBABILITY)
        if name in index_by_name:
            probabilities[index_by_name[name]] = probability
        elif probability or name not in ignored_names:
            raise locate_error(subject, create_unknown_name_error(kind, name, index_by_name))
    total = math.fsum(probabilities.values())
    if abs(total - 1) < 1e-12:
        return probabilities
    if not _is_rounding_error(list(probabilities.values())):
        raise InputError("invalid_distribution_sum", t"{subject} sums to {total:.10g}, not 1.")
    return {index: probability / total for index, probability in probabilities.items()}


def parse_start_distribution(
    start: object, state_index_by_name: Mapping[str, int], terminal: BoolArray
) -> FloatArray:
    """[state]: the start probabilities. None is uniform over the nonterminal states."""
    if start is None:
        return ~terminal / np.count_nonzero(~terminal)
    probabilities = np.zeros(len(state_index_by_name))
    for index, probability in parse_distribution(start, state_index_by_name, "The start", "state").items():
        if probability and terminal[index]:
            state = quote_value(list(state_index_by_name)[index])
            raise InputError(
                "terminal_start", t"The start {state} is terminal, so its episodes would be empty."
            )
        probabilities[index] = probability
    return probabilities


def _is_rounding_error(probabilities: list[float]) -> bool:
    """Whether rounding to the decimal digits given, at least two, explains a sum other than 1."""
    decimal_digits = next(
        (digits for digits in range(2, 6) if all(abs(round(p, digits) - p) < 1e-12 for p in probabilities)), 6
    )
    tolerance = sum(p > 0 for p in probabilities) * 0.5 * 10.0**-decimal_digits
    return abs(math.fsum(probabilities) - 1) < min(tolerance, 0.025) - 1e-12
