"""The link parameter `initial`: one number, `A = 1, B = 2`, or JSON for names that need quoting."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
from markupsafe import Markup

from sim.common.arrays import FloatArray
from sim.common.errors import InputError, quote_value
from sim.mdp import Model
from sim.prediction import build_initial_values
from sim.rendering.controls import render_field, render_text_input
from sim.rendering.numbers import format_link_number
from sim.runtime.parameters import TextParameter, parse_float
from sim.runtime.query import QueryReader

_ASSIGNMENT_PATTERN = re.compile(r"[=:]\s*([^\s,;=:]+)\s*(?:[,;]|$)")  # follows a name, which may hold commas
_PLAIN_NAME_PATTERN = re.compile(r"[^\s{=:]([^=:]*[^\s=:])?")

INITIAL_VALUES = TextParameter("initial")


@dataclass(frozen=True)
class InitialValues:
    text: str  # as the link holds it
    values: FloatArray = field(compare=False)  # [state]: the estimates before any data


def read_initial_values(
    reader: QueryReader, model: Model | None, defaults: Mapping[str, float] | None = None
) -> InitialValues:
    """`defaults` apply if `initial` is empty. `model` is None if the episodes could not be loaded."""
    text = reader.read(INITIAL_VALUES)
    if model is None:
        return InitialValues(text, np.zeros(0))
    try:
        initial = parse_initial_values(text) if text.strip() else defaults or 0.0
        values = build_initial_values(initial, model.states, model.terminal)
    except InputError as error:
        reader.report(error.diagnostic, "Starting from 0.")
        values = np.zeros(len(model.states))
    return InitialValues(text, values)


def render_initial_values_field(text: str, defaults: Mapping[str, float] | None = None) -> Markup:
    placeholder = format_initial_values(defaults or {}) or "0, or A = 1, B = 2"
    text_input = render_text_input("initial", text, "Initial values", placeholder=placeholder, size=18)
    return render_field("Initial values", text_input)


def parse_initial_values(text: str) -> float | dict[str, float]:
    if "=" not in text and ":" not in text:
        return parse_float("The initial value", text)
    try:
        entries = json.loads(text, parse_int=str) if text.lstrip()[0] == "{" else _parse_assignments(text)
    except ValueError, RecursionError:
        raise InputError(
            "invalid_initial_values",
            t'Initial values are one number, or like A = 1, B = 2 or {{"A": 1}}, not {quote_value(text)}.',
        ) from None
    return {
        name: parse_float(f"The initial value of {quote_value(name)}", str(value))
        for name, value in entries.items()
    }


def format_initial_values(values: Mapping[str, float]) -> str:
    if all(map(_PLAIN_NAME_PATTERN.fullmatch, values)):
        return ", ".join(f"{name} = {format_link_number(value)}" for name, value in values.items())
    return json.dumps(values, ensure_ascii=False)


def _parse_assignments(text: str) -> dict[str, str]:
    *tokens, remainder = _ASSIGNMENT_PATTERN.split(text)
    if remainder.strip():
        raise ValueError(remainder)
    return dict(zip(map(str.strip, tokens[::2]), tokens[1::2], strict=True))
