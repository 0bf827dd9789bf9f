"""Validation of the estimates that a method starts from."""

from collections.abc import Mapping, Sequence

import numpy as np

from sim.common.arrays import BoolArray, FloatArray
from sim.common.errors import InputError, create_unknown_name_error, validate_number
from sim.mdp import MAX_REWARD
from sim.mdp.pandas_input import convert_to_mapping

type InitialValues = float | Mapping[str, float] | FloatArray


def build_initial_values(initial: InitialValues, states: Sequence[str], terminal: BoolArray) -> FloatArray:
    """[state]: from a number, an array, or {state: value} with 0 for the rest. Terminal states hold 0."""
    initial = convert_to_mapping(initial)
    if isinstance(initial, np.ndarray) and initial.shape == terminal.shape and initial.dtype.kind in "iuf":
        validate_number("The largest initial value", np.abs(initial).max(initial=0), 0, MAX_REWARD)
        return np.where(terminal, 0.0, initial.astype(np.float64))
    if not isinstance(initial, Mapping):
        return np.where(terminal, 0.0, validate_number("initial", initial, -MAX_REWARD, MAX_REWARD))
    state_indices, values = {name: i for i, name in enumerate(states)}, np.zeros(len(states))
    for name, value in initial.items():
        if name not in state_indices:
            cause = create_unknown_name_error("state", name, states).diagnostic
            raise InputError("unknown_initial_state", t"initial: {cause}")
        subject = f"The initial value of {name!r}"
        values[state_indices[name]] = validate_number(subject, value, -MAX_REWARD, MAX_REWARD)
    return np.where(terminal, 0.0, values)
