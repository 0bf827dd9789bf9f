"""Parse a log into episodes."""

from dataclasses import replace
from itertools import filterfalse

import numpy as np

from sim.common.arrays import BoolArray, IntArray
from sim.common.diagnostics import Diagnostic
from sim.common.errors import InputError, quote_value
from sim.formats.end_state import choose_end_state_name, is_end_keyword
from sim.formats.episodes.limits import MAX_PARSED_TIME_STEPS
from sim.formats.episodes.log.row_order import compute_row_order
from sim.formats.episodes.model_lookup import ModelLookup
from sim.formats.episodes.notices import format_ending_notices
from sim.formats.tables.extra_columns import (
    FLAG_ROLES,
    assign_flag_columns,
    validate_extra_columns,
    validate_no_costs,
)
from sim.formats.tables.header import Header
from sim.formats.tables.table import MISSING_ID, Table
from sim.formats.text.errors import TextError
from sim.mdp import Model, format_case_notices
from sim.mdp.episodes import Episode, Episodes, Step

LOG_ROLES = ("episode", "step", "state", "action", "reward", "next_state", *FLAG_ROLES)


def parse_log(text: str, header: Header, model: Model | None) -> Episodes:
    optional_roles = [role for role in LOG_ROLES if role != "state"]
    table = Table(text, header, ["state"], optional_roles, MAX_PARSED_TIME_STEPS)
    table.reject_rows(table.is_blank("state"), "state", "missing_step_state", "the state is missing.")
    if not model and "reward" not in table.columns:
        validate_no_costs(table)
        cause = Diagnostic(
            "missing_reward_column",
            "the header has no reward column. Add one, or give a model, which supplies the rewards.",
        )
        raise TextError(cause, header.line_number)
    lookup = ModelLookup(model) if model else None
    log = _OrderedLog(table)
    transitions, transition_indices = log.encode_transitions(lookup)

    last_steps = np.flatnonzero(log.is_last)
    finished, ending_notices = log.infer_endings(
        last_steps, transitions, transition_indices[last_steps], lookup
    )
    is_final_row = np.zeros(len(table), dtype=np.bool_)
    is_final_row[log.row_indices[last_steps[finished]]] = True
    column_notices = validate_extra_columns(table, is_final_row, log.key_columns)

    # Pack each distinct transition as a one-step episode, then replace the sequence with the log's.
    terminating_indices = set(transition_indices[last_steps[finished]].tolist())
    one_step_episodes = (Episode([step], i in terminating_indices) for i, step in enumerate(transitions))
    packed = Episodes.from_steps(one_step_episodes, model.states if model else ())
    case_notices = [] if lookup else format_case_notices(packed.states)
    data = replace(
        packed,
        transition_indices=packed.transition_indices[transition_indices],
        episode_offsets=np.concatenate([[0], last_steps + 1]),
        finished=finished,
        notices=(*column_notices, *log.notices, *ending_notices, *case_notices),
    )
    return lookup.annotate_episodes(data) if lookup else data


class _OrderedLog:
    """A log's columns as arrays indexed by time step, with each episode's steps contiguous and in order."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self.id_by_state: dict[str, int] = {}
        state_ids = table.encode_names("state", self.id_by_state)
        next_state_ids = table.encode_names("next_state", self.id_by_state)
        order = compute_row_order(table, state_ids, next_state_ids)
        self.notices = order.format_notices(table)
        self.key_columns = order.key_columns
        self.is_regrouped = bool(order.key_columns) or order.has_restarts
        self.row_indices = rows = order.row_indices
        self.state_ids, self.next_state_ids = state_ids[rows], next_state_ids[rows]
        assign_flag_columns(table, rows[~order.is_last] if "episode" in table.columns else None)
        terminated, self.truncated, done = (table.parse_flags(role)[rows] for role in FLAG_ROLES)
        self.terminated = terminated | (done & ~self.truncated & ("terminated" not in table.columns))
        self.is_last: BoolArray = terminated | self.truncated | done | order.is_last
        if "next_state" in table.columns:
            self._split_at_discontinuities()
            self._validate_truncated_steps()
        else:
            self._infer_next_states()
        if self.is_regrouped:
            self._sort_episodes()

    def encode_transitions(self, lookup: ModelLookup | None) -> tuple[list[Step], IntArray]:
        """The distinct transitions in order of first occurrence, and each time step's index among them."""
        table, id_by_action = self.table, dict[str, int]()
        action_ids = table.encode_names("action", id_by_action)[self.row_indices]
        rewards, reward_ids = self._encode_rewards()
        id_columns = (self.state_ids, action_ids, reward_ids, self.next_state_ids)
        first_steps, transition_indices = _find_unique_rows(*id_columns)

        states, actions = [*self.id_by_state, None], [*id_by_action, None]  # MISSING_ID selects None
        end_state = choose_end_state_name(self.id_by_state)
        transitions: list[Step] = []
        unique_rows = zip(*(ids[first_steps].tolist() for ids in id_columns), strict=True)
        for state_id, action_id, reward_id, next_state_id in unique_rows:
            state, next_state = states[state_id], states[next_state_id]
            action, reward = actions[action_id], rewards[reward_id]
            try:
                if lookup:
                    transitions.append(lookup.resolve_step(state, action, reward, next_state))
                elif reward is None:
                    raise InputError("missing_reward", "the reward is missing. Write it, or give a model.")
                else:
                    transitions.append(Step(state, action, reward, next_state or end_state))
            except InputError as error:
                row_index = int(self.row_indices[first_steps[len(transitions)]])
                raise table.create_error(error.diagnostic, row_index, None if lookup else "reward") from None
        return transitions, transition_indices

    def infer_endings(
        self,
        last_steps: IntArray,
        transitions: list[Step],
        last_indices: IntArray,
        lookup: ModelLookup | None,
    ) -> tuple[BoolArray, list[Diagnostic]]:
        """Which episodes terminated, and notices of what was inferred. A terminated flag takes precedence.

        `last_steps` is each episode's last time step, and `last_indices` is its index in `transitions`.
        """
        roles = self.table.columns.keys()
        terminated, truncated = self.terminated[last_steps], self.truncated[last_steps]
        exited_states = {step.state for step in transitions}
        ends_in_terminal_state = np.array(
            [lookup.is_terminal(state) if lookup else state not in exited_states for *_, state in transitions]
        )[last_indices]
        if roles & {"terminated", "done"}:
            has_no_next_state = self.next_state_ids[last_steps] == MISSING_ID
            return terminated | has_no_next_state | (ends_in_terminal_state & bool(lookup)), []
        if {"truncated", "episode"} <= roles:
            return ~truncated | (ends_in_terminal_state & bool(lookup)), []
        finished = ends_in_terminal_state & (~truncated | bool(lookup))

        def list_last_states(episode_mask: BoolArray) -> list[str]:
            indices = np.unique(last_indices[episode_mask]).tolist()
            return list(dict.fromkeys(transitions[index].next_state for index in indices))

        terminal_states = [] if lookup else list(filterfalse(is_end_keyword, list_last_states(finished)))
        return finished, format_ending_notices(terminal_states, list_last_states(~finished & ~truncated))

    def _encode_rewards(self) -> tuple[list[float | None], IntArray]:
        """The value of each distinct reward cell, or None if it is empty, and each time step's code."""
        table = self.table
        if "reward" not in table.columns:
            return [None], np.zeros(len(self.row_indices), dtype=np.int64)
        parse_reward = table.decimal_separators.parse_reward
        rewards = table.parse_categories("reward", lambda cell: parse_reward(cell) if cell.strip() else None)
        return rewards, table.codes["reward"][self.row_indices]

    def _split_at_discontinuities(self) -> None:
        """End an episode where its next state differs from the next row's state, or reject a numbered one."""
        is_discontinuous = ~self.is_last & (self.next_state_ids != np.roll(self.state_ids, -1))
        if not is_discontinuous.any():
            return
        if "episode" in self.table.columns:
            index, states = int(np.argmax(is_discontinuous)), [*self.id_by_state, ""]
            state = quote_value(states[self.state_ids[index + 1]])
            expected_state = quote_value(states[self.next_state_ids[index]])
            cause = Diagnostic(
                "discontinuous_episode",
                t"this row starts at {state}, but the step before it in the same episode "
                t"led to {expected_state}.",
            )
            raise self.table.create_error(cause, int(self.row_indices[index + 1]), "state")
        self.notices.append(
            Diagnostic(
                "split_at_discontinuities",
                "A new episode begins wherever a row does not start where the last one ended.",
            )
        )
        self.is_last |= is_discontinuous

    def _validate_truncated_steps(self) -> None:
        is_invalid = np.zeros(len(self.table), dtype=np.bool_)
        is_invalid[self.row_indices] = (self.next_state_ids == MISSING_ID) & self.truncated & ~self.terminated
        self.table.reject_rows(
            is_invalid,
            "next_state",
            "truncated_without_next_state",
            "a step that was cut off needs its next state.",
        )

    def _infer_next_states(self) -> None:
        """Without a next_state column, each step leads to the state of the following row."""
        roles, header_line = self.table.columns.keys(), self.table.header.line_number
        if not (roles & {"episode", "terminated", "done"} or self.is_regrouped):
            cause = Diagnostic(
                "missing_episode_boundaries",
                "the header needs next_state, episode or done, to show which rows connect.",
            )
            raise TextError(cause, header_line)
        self.next_state_ids = np.where(self.is_last, MISSING_ID, np.roll(self.state_ids, -1))
        has_no_reward = self.table.is_blank("reward")[self.row_indices] if "reward" in roles else self.is_last
        is_truncated = ~self.terminated & (self.truncated | bool(roles & {"terminated", "done"}))
        # Such a row is not a time step: it only gives the next state of the row before it.
        is_state_only = self.is_last & (has_no_reward | is_truncated)
        if (is_state_only & ~has_no_reward).any():
            self.notices.append(
                Diagnostic(
                    "truncated_last_row",
                    "The last row of an episode that was cut off gives only its last state.",
                )
            )
        if is_state_only.all():
            raise TextError(Diagnostic("no_complete_steps", "no episode has a whole step."), header_line)
        becomes_last = np.roll(is_state_only, -1) & ~self.is_last
        self.is_last |= becomes_last
        self.terminated |= becomes_last & np.roll(self.terminated, -1)
        self.truncated |= becomes_last & np.roll(self.truncated, -1)
        self._select_steps(~is_state_only)

    def _sort_episodes(self) -> None:
        """Order the episodes by their first rows in the file, because TD's result depends on the order."""
        starts = np.flatnonzero(np.roll(self.is_last, 1))
        lengths = np.diff(starts, append=len(self.row_indices))
        first_rows = np.repeat(np.minimum.reduceat(self.row_indices, starts), lengths)
        self._select_steps(np.argsort(first_rows, kind="stable"))

    def _select_steps(self, selection: BoolArray | IntArray) -> None:
        for name in ("row_indices", "state_ids", "next_state_ids", "is_last", "terminated", "truncated"):
            setattr(self, name, getattr(self, name)[selection])


def _find_unique_rows(*columns: IntArray) -> tuple[IntArray, IntArray]:
    """The sorted first index of each distinct row, and each row's position in that array."""
    keys = np.zeros(len(columns[0]), dtype=np.int64)
    for column in columns:
        radix = int(column.max()) + 2  # ids start at MISSING_ID
        if int(keys.max()) * radix > 2**62:  # renumber, to avoid overflow
            keys = np.unique(keys, return_inverse=True)[1]
        keys = keys * radix + column + 1
    _, first_indices, inverse = np.unique(keys, return_index=True, return_inverse=True)
    return np.sort(first_indices), np.argsort(np.argsort(first_indices))[inverse]
