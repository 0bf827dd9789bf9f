"""Edited probabilities in a link. `edits={"FB": [0.5, 0.5]}` lists those of FB's transitions, in order."""

import json
from dataclasses import replace
from functools import partial

import numpy as np

from sim.common.cache import memoize
from sim.common.errors import InputError, quote_value, validate_number
from sim.lessons.shared.link_json import format_link_json, unpack_link_json
from sim.lessons.shared.model_parameters import ModelParameters, read_model_parameters
from sim.mdp import Model
from sim.mdp.probabilities import validate_probability_sum
from sim.mdp.reachability import register_probability_edit
from sim.planning import replace_probability
from sim.runtime.parameters import CustomParameter, Parameter, parse_float, parse_integer
from sim.runtime.query import Edit, QueryReader


def read_edited_model_parameters(
    reader: QueryReader, model_parameter: Parameter[Model]
) -> tuple[ModelParameters, bool]:
    """Read `model` and `edits`, and apply the `p.*` edits. Also returns whether `edits` is set."""
    original_model = reader.read(model_parameter)
    edits_parameter = CustomParameter("edits", parser=partial(parse_edits, original_model))
    reader.read(edits_parameter)
    reader.apply_edits(partial(_apply_probability_edit, reader, edits_parameter, original_model))
    # The value of `edits` is the edited model, which the policy must refer to.
    model_parameters = read_model_parameters(reader, edits_parameter)
    model_text = reader.read_text(model_parameter)
    return replace(model_parameters, model_text=model_text), bool(reader.read_text(edits_parameter))


@memoize
def parse_edits(model: Model, text: str) -> Model:
    """`model` with the probabilities in `text`, which is JSON, packed or not."""
    if not text:
        return model
    probabilities = model.probabilities.copy()
    for name, values in _decode_edits(text).items():
        state, quoted_name = model.get_state_index(name), quote_value(name)
        transitions = _get_transition_slice(model, state)
        expected_count = len(probabilities[transitions])
        if not isinstance(values, list) or len(values) != expected_count:
            raise InputError(
                "wrong_edit_length", t"The edit of {quoted_name} must list {expected_count} probabilities."
            )
        probabilities[transitions] = [
            validate_number(f"A probability from {quoted_name}", value, 0, 1) for value in values
        ]
        for state_action in model.get_state_actions(state):
            distribution = probabilities[slice(*model.transition_offsets[state_action : state_action + 2])]
            action = model.actions[model.state_action_actions[state_action]] if model.actions else None
            distribution /= validate_probability_sum(name, action, distribution.tolist(), [])
    edited_model = replace(model, probabilities=probabilities, title=f"{model.title}, edited")
    register_probability_edit(model, edited_model)
    return edited_model


def format_edits(original_model: Model, edited_model: Model) -> str:
    """The link text, which lists only the states whose probabilities differ."""
    is_changed = abs(edited_model.probabilities - original_model.probabilities) > 1e-12
    edits = {}
    for state in np.unique(original_model.state_indices[is_changed]):
        probabilities = edited_model.probabilities[_get_transition_slice(original_model, state)]
        edits[original_model.states[state]] = probabilities.round(14).tolist()
    return format_link_json(edits)


def _apply_probability_edit(
    reader: QueryReader, edits_parameter: Parameter[Model], original_model: Model, edit: Edit
) -> bool:
    """`p.3=0.4` sets the probability of transition 3, and rescales the others of its state-action."""
    if edit.kind != "p":
        return False
    model = reader.read(edits_parameter)
    transition = parse_integer("The transition index", edit.target, 0, len(model.state_indices) - 1)
    probability = parse_float("The probability", edit.value, 0, 1)
    if len(model.get_transitions(model.transition_state_actions[transition])) == 1 and probability != 1:
        state = quote_value(model.states[model.state_indices[transition]])
        raise InputError(
            "deterministic_transition",
            t"That transition from {state} has no alternative, so its probability stays at 1.",
        )
    edited_model = replace_probability(model, transition, probability)
    reader.write(edits_parameter, format_edits(original_model, edited_model))
    return True


def _decode_edits(text: str) -> dict[str, object]:
    try:
        edits = json.loads(unpack_link_json("edits", text), parse_int=float)
    except json.JSONDecodeError, RecursionError:
        edits = None
    if not isinstance(edits, dict):
        actual = quote_value(text)
        raise InputError("invalid_edits", t'Edits are written like {{"FB": [0.5, 0.5]}}, not {actual}.')
    return edits


def _get_transition_slice(model: Model, state: int) -> slice:
    return slice(*model.transition_offsets[model.action_offsets[state : state + 2]])
