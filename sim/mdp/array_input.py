"""Conversion of dense arrays, sparse matrices and data frames to a model's rows."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from sim.common.arrays import FloatArray, IntArray
from sim.common.diagnostics import Diagnostic
from sim.common.errors import InputError, quote_value
from sim.mdp.pandas_input import align_rewards, align_transitions, is_default_axis, is_pandas
from sim.mdp.probabilities import ROUNDOFF_TOLERANCE
from sim.mdp.probability_diagnosis import diagnose_probabilities
from sim.mdp.rows import MAX_TRANSITIONS, Rows

type _NamedAxes = Sequence[tuple[str, Sequence[list[str]]]]  # as `align_rewards` takes them


def convert_arrays(
    transitions: Any, rewards: Any, states: Iterable[str] | None, actions: Iterable[str] | None
) -> tuple[Rows, list[str]]:
    """One row for each nonzero entry of `transitions`, and the states' names."""
    states, actions = _list_names("states", states), _list_names("actions", actions)
    transition_array, labels = _convert_transitions(transitions, states)
    _validate_transitions(transition_array, actions)
    shape = transition_array.shape
    state_names = _resolve_names("states", labels if states is None else states, shape[0])
    action_names = _resolve_names("actions", actions, shape[1]) if len(shape) == 3 else []
    if is_pandas(transitions) and not is_pandas(rewards):
        _validate_unlabeled_rewards(transitions, transition_array, rewards)
    state_axis = ("state", [labels, state_names] if labels else [state_names])
    second_axis = ("action", [action_names]) if action_names else state_axis
    reward_array = _convert_rewards(rewards, shape, [state_axis, second_axis])

    indices, probabilities = _find_nonzero_entries(transition_array)
    row_rewards = _get_entries(reward_array, indices[: reward_array.ndim])
    if action_names and reward_array.ndim == 2:
        is_available = row_rewards != -np.inf  # as in QuantEcon, −∞ marks an unavailable action
        for state_index in np.setdiff1d(indices[0], indices[0][is_available]):
            state = quote_value(state_names[state_index])
            raise InputError(
                "no_available_action", t"rewards is -inf for every action of {state}, which leaves it none."
            )
        indices = tuple(axis[is_available] for axis in indices)
        probabilities, row_rewards = probabilities[is_available], row_rewards[is_available]

    columns = [
        column.tolist() for column in (indices[0], indices[1], indices[-1], probabilities, row_rewards)
    ]
    rows = [
        (
            state_names[state],
            action_names[action] if action_names else None,
            state_names[next_state],
            probability,
            reward,
        )
        for state, action, next_state, probability, reward in zip(*columns, strict=True)
    ]
    _validate_probabilities(rows, probabilities, None if labels else indices)
    _validate_finite_rewards(row_rewards, indices[: reward_array.ndim])
    if reward_array.ndim == 1:
        for state_index in np.setdiff1d(reward_array.nonzero()[0], indices[0]):
            raise InputError.from_diagnostic(format_unused_reward_error(state_names[state_index]))
    return rows, state_names


def format_unused_reward_error(state: str) -> Diagnostic:
    return Diagnostic(
        "reward_without_transitions",
        t"{state!r} has a reward but no transitions. A state's reward is paid on leaving it, "
        t"so lead it to a terminal state.",
    )


def _find_nonzero_entries(array: Any) -> tuple[tuple[IntArray, ...], FloatArray]:
    indices = array.nonzero()
    if _is_sparse(array):
        return indices, _convert_floats("transitions", array.data[array.data != 0])
    return indices, array[indices]


def _validate_probabilities(
    rows: Rows, probabilities: FloatArray, indices: tuple[IntArray, ...] | None
) -> None:
    """The message locates an entry by `indices`, or by its states' names if that is None."""
    is_valid = (probabilities >= -ROUNDOFF_TOLERANCE) & (probabilities <= 1 + ROUNDOFF_TOLERANCE)
    for row_index in np.flatnonzero(~is_valid):
        if diagnostic := diagnose_probabilities(rows):
            raise InputError.from_diagnostic(diagnostic)
        state, _, next_state, probability, _ = rows[row_index]
        entry = [state, next_state] if indices is None else [int(axis[row_index]) for axis in indices]
        raise InputError("invalid_probability", t"transitions{entry} is {probability:.10g}, not from 0 to 1.")


def _validate_finite_rewards(rewards: FloatArray, indices: tuple[IntArray, ...]) -> None:
    for row_index in np.flatnonzero(~np.isfinite(rewards)):
        entry, reward = [int(axis[row_index]) for axis in indices], float(rewards[row_index])
        raise InputError("nonfinite_reward", t"rewards{entry} is {reward}, not finite.")


def _convert_transitions(transitions: Any, states: list[str] | None) -> tuple[Any, list[str] | None]:
    """A dense or COO array, and the states' labels if it has any."""
    if _is_list_of(transitions, "Series"):
        import pandas as pd

        transitions = pd.DataFrame(list(transitions))
    if _is_labeled_frame(transitions):
        return align_transitions(transitions, _convert_floats("transitions", transitions), states)
    if _is_list_of(transitions, "DataFrame") and not all(map(is_default_axis, transitions[0].axes)):
        first_labels = _convert_transitions(transitions[0], states)[1]
        matrices = [_convert_transitions(frame, first_labels) for frame in transitions]
        if any(labels != first_labels for _, labels in matrices):
            raise InputError(
                "mismatched_labels",
                "The data frames in transitions, one per action, must have the same labels.",
            )
        return np.stack([matrix for matrix, _ in matrices], axis=1), first_labels
    return _convert_array("transitions", transitions), None


def _validate_transitions(transitions: Any, actions: list[str] | None) -> None:
    shape = transitions.shape
    if len(shape) not in (2, 3) or shape[0] != shape[-1]:
        message = (
            t"transitions must have the shape [state, next state] or [state, action, next state], "
            t"not {shape}."
        )
        if len(shape) == 3 and shape[1] == shape[2]:
            message += t" For [action, state, next state], pass np.transpose(transitions, (1, 0, 2))."
        raise InputError("invalid_transitions_shape", message)
    if (transitions.nnz if _is_sparse(transitions) else np.count_nonzero(transitions)) > MAX_TRANSITIONS:
        raise InputError(
            "too_many_transitions",
            t"transitions has more than {MAX_TRANSITIONS:,} entries other than 0, which is the limit.",
        )
    if actions is not None and len(shape) == 2:
        raise InputError("no_action_axis", "actions were named, but transitions has no axis for them.")


def _validate_unlabeled_rewards(frame: Any, aligned: FloatArray, rewards: Any) -> None:
    """R[s, s′] without labels could follow the frame's order or the states', so both must agree."""
    is_matrix = rewards is not None and _convert_array("rewards", rewards).ndim == 2
    if is_matrix and not np.array_equal(aligned, _convert_floats("transitions", frame), equal_nan=True):
        raise InputError(
            "unlabeled_rewards",
            "transitions was reordered by label, so rewards must be a DataFrame with its labels.",
        )


def _convert_rewards(rewards: Any, shape: tuple[int, ...], axes: _NamedAxes) -> Any:
    if rewards is None:
        return np.zeros(shape[0])
    if _is_list_of(rewards, "Series", "DataFrame") and not all(map(is_default_axis, rewards[0].axes)):
        raise InputError(
            "labeled_reward_list",
            "rewards is a list of labelled objects. Pass one Series or DataFrame, or an array.",
        )
    array = _convert_array("rewards", rewards)
    if is_pandas(rewards):
        array = align_rewards(rewards, array, axes)
    if not array.ndim or array.shape != shape[: array.ndim]:
        expected, actual = ", ".join(str(shape[:ndim]) for ndim in range(1, len(shape) + 1)), array.shape
        raise InputError(
            "invalid_rewards_shape", t"rewards must have one of the shapes {expected}, not {actual}."
        )
    return array


def _convert_array(name: str, values: Any) -> Any:
    """A dense or COO array. Sparse matrices in a sequence are one per action, as in pymdptoolbox."""
    if _is_sparse(values):
        return values.tocoo()
    is_sequence = isinstance(values, list | tuple) or (isinstance(values, np.ndarray) and values.ndim == 1)
    if not is_sequence or not any(map(_is_sparse, values)):
        return _convert_floats(name, values)
    from scipy import sparse

    matrices = [
        sparse.coo_array(item if _is_sparse(item) else np.atleast_1d(_convert_floats(name, item)))
        for item in values
    ]
    if len(shapes := {matrix.shape for matrix in matrices}) > 1 or matrices[0].ndim != 2:
        raise InputError(
            "mismatched_shapes",
            t"The matrices in {name}, one per action, must have one 2-D shape, not {shapes}.",
        )
    row_count, column_count = matrices[0].shape
    stacked = sparse.hstack(matrices, format="csr").tocoo()
    return sparse.coo_array(stacked).reshape(row_count, len(matrices), column_count)


def _get_entries(array: Any, indices: tuple[IntArray, ...]) -> FloatArray:
    if not _is_sparse(array):
        return array[indices]
    if not len(indices[0]):
        return np.zeros(0)
    flat_indices = np.ravel_multi_index(indices, array.shape)
    matrix = array.reshape(-1, array.shape[-1]).tocsr()
    return _convert_floats("rewards", matrix[np.divmod(flat_indices, array.shape[-1])]).ravel()


def _is_labeled_frame(value: Any) -> bool:
    if not is_pandas(value, "DataFrame") or not value.size:
        return False
    return value.shape[0] != value.shape[1] or not all(map(is_default_axis, value.axes))


def _is_sparse(value: object) -> bool:
    return hasattr(type(value), "tocoo")


def _is_list_of(values: object, *class_names: str) -> bool:
    return (
        isinstance(values, list | tuple)
        and bool(values)
        and all(is_pandas(item, *class_names) for item in values)
    )


def _convert_floats(name: str, values: Any) -> FloatArray:
    try:
        return np.asarray(values, dtype=np.float64)
    except TypeError, ValueError, OverflowError:
        raise InputError("invalid_array", t"{name} must be a rectangular array of numbers.") from None


def _list_names(kind: str, names: Iterable[object] | None) -> list[str] | None:
    if names is None:
        return None
    if isinstance(names, set | frozenset) or not isinstance(names, Iterable):
        actual = quote_value(names)
        raise InputError("invalid_name_list", t"{kind} must be a list of names in order, not {actual}.")
    return [str(name) for name in names]


def _resolve_names(kind: str, names: list[str] | None, count: int) -> list[str]:
    if names is None:
        return list(map(str, range(count)))
    if len(names) != count or len(set(names)) != count:
        raise InputError("wrong_name_count", t"{kind} must be {count:,} different names.")
    return names
