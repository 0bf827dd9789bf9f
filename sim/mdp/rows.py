"""A model's transitions as users give them: rows, validated and then packed into arrays."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from sim.common.arrays import FloatArray, IntArray
from sim.common.diagnostics import Diagnostic
from sim.common.errors import (
    InputError,
    create_unknown_name_error,
    locate_error,
    quote_value,
    validate_number,
)
from sim.mdp.pandas_input import is_pandas
from sim.mdp.probabilities import ROUNDOFF_TOLERANCE, clip_roundoff, validate_probability_sum

MAX_STATES = 200_000
MAX_TRANSITIONS = 5_000_000
MAX_REWARD = 1e100  # squares and long sums of rewards stay finite
NO_ACTION = -1  # the action index in a model without actions
type Rows = list[tuple[str, str | None, str, float, float]]

_MAX_RESCALING_NOTICES = 5
_MAX_COORDINATE = 1e9


class Row(NamedTuple):
    """One transition of a model. `action` is None in a model without actions."""

    state: str
    action: str | None
    next_state: str
    probability: float
    reward: float = 0.0


class PackedRows(NamedTuple):
    """The fields of a `Model` that its rows determine."""

    states: tuple[str, ...]
    actions: tuple[str, ...]
    state_indices: IntArray
    action_indices: IntArray
    next_state_indices: IntArray
    probabilities: FloatArray
    rewards: FloatArray
    action_offsets: IntArray
    transition_offsets: IntArray
    notices: tuple[str, ...]


def pack_rows(rows: Iterable[Sequence[object]], listed_states: Sequence[str]) -> PackedRows:
    """Validate `rows`, group them by state-action pair, and drop those of probability 0.

    `listed_states` come first. All other states, actions and transitions keep their order of appearance.
    """
    row_states, row_actions, row_next_states, row_probabilities, row_rewards = _validate_rows(rows)
    listed_states = [_validate_name("state", name) for name in listed_states]
    states = tuple(dict.fromkeys([*listed_states, *row_states, *row_next_states]))
    if (state_count := len(states)) > MAX_STATES:
        raise InputError(
            "too_many_states", t"The model has {state_count:,} states; the limit is {MAX_STATES:,}."
        )
    state_index_by_name = build_name_index(states)
    state_indices = _look_up_indices(row_states, state_index_by_name)
    action_ids = _look_up_indices(row_actions, build_name_index(dict.fromkeys(row_actions)))
    pair_ids = state_indices * len(action_ids) + action_ids
    _, first_rows, pair_indices = np.unique(pair_ids, return_index=True, return_inverse=True)
    group_keys = first_rows[pair_indices]  # [row]: the first row of its state-action pair
    order = np.lexsort((group_keys, state_indices))

    probabilities = np.array(row_probabilities, dtype=np.float64)[order]
    roundoff_notices = clip_roundoff(probabilities)
    offsets = _find_group_offsets(group_keys[order])
    notices: list[str] = []
    for pair in np.flatnonzero(np.abs(np.add.reduceat(probabilities, offsets[:-1]) - 1) > 1e-12):
        group, row = probabilities[offsets[pair] : offsets[pair + 1]], order[offsets[pair]]
        group /= validate_probability_sum(row_states[row], row_actions[row], group.tolist(), notices)

    order, probabilities = order[probabilities > 0], probabilities[probabilities > 0]
    transition_offsets = _find_group_offsets(group_keys[order])
    first_rows = order[transition_offsets[:-1]]
    actions = tuple(dict.fromkeys(row_actions[row] for row in first_rows.tolist())) if row_actions[0] else ()
    return PackedRows(
        states=states,
        actions=actions,
        state_indices=state_indices[order],
        action_indices=_look_up_indices(row_actions, {None: NO_ACTION} | build_name_index(actions))[order],
        next_state_indices=_look_up_indices(row_next_states, state_index_by_name)[order],
        probabilities=probabilities,
        rewards=np.array(row_rewards, dtype=np.float64)[order] + 0.0,  # turns −0.0 into 0.0
        action_offsets=np.searchsorted(state_indices[first_rows], np.arange(state_count + 1)),
        transition_offsets=transition_offsets,
        notices=(*roundoff_notices, *_truncate_rescaling_notices(notices)),
    )


def find_nonterminal_states(rows: Sequence[tuple[str, str | None, str, float, float]]) -> dict[str, None]:
    """The states that can lead to another state or give a reward, as an ordered set."""
    nonterminal_states = dict.fromkeys(
        state
        for state, _, next_state, probability, reward in rows
        if probability > 0 and (state != next_state or reward)
    )
    self_loops: dict[tuple[str, str | None], list[float]] = {}
    for row in rows:
        if row[0] not in nonterminal_states:
            self_loops.setdefault(row[:2], []).append(row[3])
    for (state, action), probabilities in self_loops.items():
        validate_probability_sum(state, action, probabilities, [])  # a lone self-loop of 0.9 is an error
    if not nonterminal_states:
        raise InputError(
            "no_nonterminal_state",
            "The model has no transition that leads to another state or pays a reward.",
        )
    return nonterminal_states


def validate_positions(
    positions: Mapping[str, object], state_index_by_name: Mapping[str, int]
) -> dict[str, tuple[float, float]]:
    validated = {}
    for name, position in positions.items():
        if name not in state_index_by_name:
            raise locate_error("The positions", create_unknown_name_error("state", name, state_index_by_name))
        state = quote_value(name)
        if not isinstance(position, (list, tuple, np.ndarray)) or len(position) != 2:
            actual = quote_value(position)
            raise InputError("invalid_position", t"The position of {state} must be [x, y], not {actual}.")
        label = f"The position of {state}"
        validated[name] = (
            validate_number(label, position[0], -_MAX_COORDINATE, _MAX_COORDINATE),
            validate_number(label, position[1], -_MAX_COORDINATE, _MAX_COORDINATE),
        )
    return validated


def build_name_index[Name](names: Iterable[Name]) -> dict[Name, int]:
    return {name: index for index, name in enumerate(names)}


def _look_up_indices(names: Sequence[Any], index_by_name: Mapping[Any, int]) -> IntArray:
    return np.fromiter(map(index_by_name.__getitem__, names), np.int64, len(names))


def _find_group_offsets(keys: IntArray) -> IntArray:
    """The index at which each run of equal nonnegative `keys` begins, and then their length."""
    return np.flatnonzero(np.diff(keys, prepend=-1, append=-1))


def _truncate_rescaling_notices(notices: list[str]) -> list[str]:
    if len(notices) <= _MAX_RESCALING_NOTICES:
        return notices
    listed_notices = notices[: _MAX_RESCALING_NOTICES - 1]
    omitted_count = len(notices) - len(listed_notices)
    message = t"{omitted_count:,} more sets of probabilities were rescaled to 1."
    return [*listed_notices, Diagnostic("more_probabilities_rescaled", message)]


def _validate_rows(rows: Iterable[Sequence[object]]) -> list[list[Any]]:
    """Return the five columns of `rows`."""
    if not isinstance(rows, Iterable):
        actual = quote_value(rows)
        raise InputError("invalid_rows", t"The rows must be a list, not {actual}.")
    if is_pandas(rows, "DataFrame"):
        rows = _convert_frame(rows)
    rows = list(islice(rows, MAX_TRANSITIONS + 1))
    if not rows:
        raise InputError("no_transitions", "The model has no transitions.")
    if len(rows) > MAX_TRANSITIONS:
        raise InputError(
            "too_many_transitions", t"The model has more than {MAX_TRANSITIONS:,} rows, which is the limit."
        )
    if set(map(type, rows)) <= {tuple, list, Row} and set(map(len, rows)) == {len(Row._fields)}:
        columns = _transpose_rows(rows)
        if _has_valid_columns(columns):
            return columns
    for index, cells in enumerate(rows):
        try:
            rows[index] = row = _validate_row(cells)
            if (row.action is None) != (rows[0][1] is None):
                raise InputError("inconsistent_actions", "either every row names an action, or none does.")
        except InputError as error:
            raise locate_error(f"Row {index + 1}", error) from None
    return _transpose_rows(rows)


def _convert_frame(frame: Any) -> Iterable[Sequence[object]]:
    """The rows of a frame with the columns of `Model.to_frame`, in any order."""
    if sorted(map(str, frame.columns)) != sorted(Row._fields):
        columns = ", ".join(Row._fields)
        raise InputError(
            "invalid_frame_columns",
            t"A DataFrame of rows needs exactly the columns {columns}. "
            t"For others, use sim.parse_model(frame.to_csv()).",
        )
    cells = frame[list(Row._fields)].astype(object)
    return cells.where(cells.notna(), None).itertuples(index=False, name=None)


def _transpose_rows(rows: Sequence[Sequence[object]]) -> list[list[Any]]:
    return [list(map(itemgetter(index), rows)) for index in range(len(Row._fields))]


def _has_valid_columns(columns: list[list[Any]]) -> bool:
    """The fast path: check each column's distinct values. False means that each row must be validated."""
    states, actions, next_states, probabilities, rewards = columns
    has_actions = set(map(type, actions)) != {type(None)}
    name_columns = (states, actions, next_states) if has_actions else (states, next_states)
    return (
        all(set(map(type, column)) == {str} for column in name_columns)
        and {*map(type, probabilities), *map(type, rewards)} <= {int, float}
        and all(map(_is_name, set().union(*name_columns)))
        and all(map(_is_probability, set(probabilities)))
        and all(abs(reward) <= MAX_REWARD for reward in set(rewards))
    )


def _validate_row(cells: Any) -> Row:
    labels = cells.index if is_pandas(cells, "Series") else getattr(cells, "_fields", ())
    if len(labels) == len(Row._fields) and set(labels) == set(Row._fields):
        cells = [getattr(cells, name) for name in Row._fields]
    try:
        state, action, next_state, probability, reward = cells
    except TypeError, ValueError:
        raise InputError(
            "invalid_row", "a row is (state, action, next state, probability, reward)."
        ) from None
    return Row(
        _validate_name("state", state),
        None if action is None else _validate_name("action", action),
        _validate_name("next state", next_state),
        _validate_probability(probability),
        validate_number("the reward", reward, -MAX_REWARD, MAX_REWARD),
    )


def _is_probability(number: float) -> bool:
    return -ROUNDOFF_TOLERANCE <= number <= 1 + ROUNDOFF_TOLERANCE


def _validate_probability(value: object) -> float:
    number = validate_number("the probability", value)
    return number if _is_probability(number) else validate_number("the probability", value, 0, 1)


def _is_name(name: object) -> bool:
    return isinstance(name, str) and name != "" and name == name.strip()


def _validate_name(kind: str, name: object) -> str:
    if not _is_name(name):
        actual = quote_value(name)
        raise InputError(
            "invalid_name", t"the {kind} needs a name, as text with no space at its ends, not {actual}."
        )
    return str(name)
