"""pandas objects as arguments: their entries are matched by label, never by position."""

import sys
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from sim.common.arrays import FloatArray
from sim.common.errors import InputError, create_unknown_name_error, locate_error, quote_value


def is_pandas(value: object, *class_names: str) -> bool:
    """`isinstance` for pandas classes, by default Series and DataFrame, without importing pandas."""
    pandas = sys.modules.get("pandas")
    names = class_names or ("Series", "DataFrame")
    return isinstance(value, tuple(getattr(pandas, name, ()) for name in names))


def convert_to_mapping(value: Any) -> Any:
    """A Series as {label: value} and a DataFrame as {row: {column: value}}, without missing values."""
    if not is_pandas(value):
        return value
    labels = get_labels("The index", value.index)
    entries = (row for _, row in value.iterrows()) if value.ndim == 2 else value.tolist()
    present = value.notna().any(axis=1) if value.ndim == 2 else value.notna()
    return {
        label: convert_to_mapping(entry)
        for label, entry, is_present in zip(labels, entries, present, strict=True)
        if is_present
    }


def get_labels(argument: str, axis: Any) -> list[str]:
    """An axis's labels as names. 1.0 is "1", since `shift` and missing values turn integers into floats."""
    if axis.nlevels > 1:
        raise InputError(
            "multi_index", t"{argument} has a MultiIndex. Use one label per entry, or Model.from_rows."
        )
    labels = [
        str(int(label) if isinstance(label, float) and label.is_integer() else label)
        for label in axis.tolist()
    ]
    for label, count in Counter(labels).items():
        if count > 1:
            label = quote_value(label)
            raise InputError("duplicate_label", t"{argument} has the label {label} {count} times.")
    return labels


def is_default_axis(axis: Any) -> bool:
    """Whether the axis is 0, 1, …, as pandas numbers one that was given no labels."""
    return axis.tolist() == list(range(len(axis)))


def align_transitions(
    frame: Any, values: FloatArray, states: list[str] | None
) -> tuple[FloatArray, list[str]]:
    """The frame's `values` as a square matrix, and its labels. `states` orders the labels that it lists."""
    rows, columns = (get_labels("transitions", axis) for axis in frame.axes)
    default_axes = [axis for axis in frame.axes if is_default_axis(axis) and len(rows) == len(columns)]
    if default_axes and set(rows).isdisjoint(columns):
        rows = columns = columns if is_default_axis(frame.index) else rows
    # Rows 0, 1 beside columns 1, 2 may be two states or three.
    is_ambiguous = set(rows) != set(columns) and any(axis.name is None for axis in default_axes)
    if is_ambiguous or set(rows).isdisjoint(columns):
        row_labels, column_labels = quote_value(rows), quote_value(columns)
        raise InputError(
            "mismatched_labels",
            t"The rows of transitions, {row_labels}, do not match its columns, {column_labels}. "
            t"Label both axes with the same states, or pass transitions.to_numpy().",
        )
    labels = list(dict.fromkeys([*rows, *columns]))
    is_renamed = states is None or _normalize_case(states).isdisjoint(_normalize_case(labels))
    if states and not is_renamed:
        labels = states
    indices = [_get_indices("transitions", "state", axis, labels) for axis in (rows, columns)]
    matrix = np.zeros((len(labels), len(labels)))
    matrix[np.ix_(*indices)] = values
    return matrix, labels


def align_rewards(
    rewards: Any, values: FloatArray, axes: Sequence[tuple[str, Sequence[list[str]]]]
) -> FloatArray:
    """The `values` of a Series or DataFrame, in the model's order.

    `axes` gives each axis's kind, "state" or "action", and its lists of equivalent names.
    """
    for axis_index, (axis, (kind, name_lists)) in enumerate(zip(rewards.axes, axes, strict=False)):
        labels = get_labels("rewards", axis)
        names = next((names for names in name_lists if set(names) == set(labels)), None)
        if names is None:
            names = name_lists[-1]
            is_unnamed = len(name_lists) == 1 and names == list(map(str, range(len(names))))
            if is_default_axis(axis) or is_unnamed:
                continue
            _get_indices("rewards", kind, labels, names)
        values = values.take(_get_indices("rewards lacks a label", kind, names, labels), axis=axis_index)
    return values


def _get_indices(argument: str, kind: str, labels: Sequence[str], names: Sequence[str]) -> list[int]:
    index_by_name = {name: index for index, name in enumerate(names)}
    for label in labels:
        if label not in index_by_name:
            raise locate_error(argument, create_unknown_name_error(kind, label, names))
    return [index_by_name[label] for label in labels]


def _normalize_case(names: Iterable[str]) -> set[str]:
    return {name.casefold() for name in names}
