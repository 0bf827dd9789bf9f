"""Group a log's rows into episodes and order them, by its episode, run and step columns.

A *group* is the rows that share an episode number and a run. Its step counter may split it further.
"""

from typing import NamedTuple

import numpy as np

from sim.common.arrays import BoolArray, FloatArray, IntArray
from sim.common.diagnostics import Diagnostic
from sim.common.errors import quote_value
from sim.formats.tables.extra_columns import FLAG_ROLES, read_columns_of_kind
from sim.formats.tables.header import normalize_heading
from sim.formats.tables.table import MISSING_ID, Table, assign_ids
from sim.formats.text.cells import try_parse_number
from sim.formats.text.errors import TextError
from sim.formats.text.spreadsheet import parse_name


class RowOrder(NamedTuple):
    row_indices: IntArray  # [time step]: its row in the table
    is_last: BoolArray  # [time step]: whether it is the last of its episode
    key_columns: tuple[int, ...] = ()  # the indices of the extra columns that distinguish episodes
    has_restarts: bool = False  # whether episodes were split where the step counter restarts

    @property
    def first_row_indices(self) -> IntArray:
        return self.row_indices[np.roll(self.is_last, 1)]

    def format_notices(self, table: Table) -> list[Diagnostic]:
        notices = []
        if self.key_columns:
            headings = ", ".join(quote_value(table.header.headings[i]) for i in self.key_columns)
            notices.append(
                Diagnostic("episode_key_columns", t"Episodes were told apart by these columns: {headings}.")
            )
        if self.has_restarts:
            notices.append(
                Diagnostic("split_at_restarts", "A new episode begins wherever the step counter restarts.")
            )
        return notices


def compute_row_order(table: Table, state_ids: IntArray, next_state_ids: IntArray) -> RowOrder:
    """`state_ids` and `next_state_ids` are indexed by row, with `MISSING_ID` for an empty cell."""
    groups, key_columns = _fill_forward(table.encode_names("episode", {})), list[int]()
    step_numbers = _parse_step_numbers(table)
    for index, categories, codes in read_columns_of_kind(table, "run"):
        subgroups = _split_groups(groups, categories, codes)
        is_key = "episode" not in table.columns or subgroups.max() > groups.max()
        if is_key and not _is_step_column(table.header.headings[index], groups, subgroups, step_numbers):
            groups = subgroups
            key_columns.append(index)
    if "episode" in table.columns and (run_column := _find_run_column(table, groups, step_numbers)):
        index, groups = run_column
        key_columns.append(index)
    if step_numbers is None:
        order = _sort_by_group(groups)
    else:
        order = _StepCounter(table, step_numbers, state_ids, next_state_ids).compute_order(groups)
    return order._replace(key_columns=(*key_columns, *order.key_columns))


class _StepCounter:
    """Orders rows by a log's step column."""

    def __init__(
        self, table: Table, step_numbers: FloatArray, state_ids: IntArray, next_state_ids: IntArray
    ) -> None:
        self.table, self.step_numbers = table, step_numbers
        self.state_ids, self.next_state_ids = state_ids, next_state_ids
        self.min_step = np.nanmin(step_numbers)
        # Unlike a step number, a time may repeat or be a duration.
        self.is_time = normalize_heading(table.header.headings[table.columns["step"]]) == "time"

    def compute_order(self, groups: IntArray) -> RowOrder:
        """Sort by step if no number repeats in a group. Otherwise choose the most consistent order."""
        roles = self.table.columns.keys()
        by_step = _sort_by_step(groups, self.step_numbers)
        if by_step and ("episode" in roles or (not self.is_time and self._is_consecutive(by_step))):
            return by_step
        forward = self._split_at_restarts(_sort_by_group(groups))
        is_verifiable = bool(roles & {"next_state", "terminated", "done"})
        if (
            forward
            and is_verifiable
            and not self._count_violations(forward)
            and not _has_single_steps(forward)
        ):
            return forward
        backward = None if self.is_time else self._split_at_restarts(_sort_by_group(groups, reverse=True))
        candidates = [*filter(None, [forward, backward]), *self._list_keyed_orders(groups)]
        return self._choose_order(candidates) if candidates else self._resolve_irregular_order(groups)

    def _choose_order(self, candidates: list[RowOrder]) -> RowOrder:
        """The first with the fewest violations. Raises TextError if a key column ties with another result."""
        counts = list(map(self._count_violations, candidates))
        best, *ties = (order for order, count in zip(candidates, counts, strict=True) if count == min(counts))
        for tie in ties:
            if tie.key_columns and not np.array_equal(_compute_successors(best), _compute_successors(tie)):
                heading = quote_value(self.table.header.headings[tie.key_columns[0]])
                cause = Diagnostic(
                    "ambiguous_episode_key",
                    t"{heading} may or may not tell the episodes apart. Name it 'run', or remove it.",
                )
                raise TextError(cause, self.table.header.line_number, tie.key_columns[0] + 1)
        return best

    def _split_at_restarts(self, order: RowOrder) -> RowOrder | None:
        """None if the counter also decreases or repeats in a way that is not a restart."""
        steps = self.step_numbers[order.row_indices]
        next_steps = np.where(order.is_last, np.nan, np.roll(steps, -1))
        is_decrease, is_repeat = next_steps < steps, next_steps == steps
        is_single_step = is_repeat & (steps == self.min_step) & (self.min_step <= 1)  # a one-step episode
        has_other_repeats = (is_repeat & ~is_single_step).any()
        if self.is_time and (has_other_repeats or not is_decrease.any()):
            is_single_step[:] = False
        has_other_decreases = (is_decrease & (next_steps > max(self.min_step, 1))).any()
        if has_other_decreases or (has_other_repeats and is_single_step.any()):
            return None
        is_restart = is_decrease | is_single_step
        result = RowOrder(order.row_indices, order.is_last | is_restart, has_restarts=bool(is_restart.any()))
        return result if not self.is_time or self._is_counted_from_start(result) else None

    def _list_keyed_orders(self, groups: IntArray) -> list[RowOrder]:
        """An order for each extra column that splits the groups into episodes counted from the first step."""
        orders = []
        for index, (categories, codes) in self.table.read_extra_columns(self.table.extra_columns).items():
            subgroups = _split_groups(groups, categories, codes)
            order = _sort_by_step(subgroups, self.step_numbers) if subgroups.max() > groups.max() else None
            if order and self._is_counted_from_start(order):
                orders.append(order._replace(key_columns=(index,)))
        return orders

    def _resolve_irregular_order(self, groups: IntArray) -> RowOrder:
        order, roles = _sort_by_group(groups), self.table.columns
        start_counts = np.bincount(groups, self.step_numbers == self.min_step)
        if self.is_time or ("episode" in roles and start_counts.max() <= 1):
            return order
        steps = self.step_numbers[order.row_indices]
        is_boundary = ~order.is_last & (np.roll(steps, -1) <= steps)
        if "next_state" in roles and "episode" not in roles:  # a sample of independent transitions
            return RowOrder(order.row_indices, order.is_last | is_boundary, has_restarts=True)
        cause = Diagnostic(
            "duplicate_step_numbers",
            "the step counter repeats, and no column tells its episodes apart. "
            "Give each episode its own number under 'episode'.",
        )
        raise self.table.create_error(cause, int(order.row_indices[np.argmax(is_boundary) + 1]), "step")

    def _count_violations(self, order: RowOrder) -> int:
        """Count the episodes that start late, and the steps that are discontinuous or follow an end flag."""
        rows = order.row_indices
        next_state_ids = self.next_state_ids[rows]
        must_be_last = (next_state_ids != MISSING_ID) & (next_state_ids != np.roll(self.state_ids[rows], -1))
        for role in FLAG_ROLES:
            must_be_last |= self.table.parse_flags(role)[rows]
        starts_late = self.step_numbers[order.first_row_indices] > self.min_step
        return int(np.count_nonzero(must_be_last & ~order.is_last) + np.count_nonzero(starts_late))

    def _is_counted_from_start(self, order: RowOrder) -> bool:
        """Whether every episode starts at `min_step`, in a column that cannot contain durations."""
        is_counter = self.min_step == 0 or (self._is_consecutive(order) and not order.is_last.all())
        return bool((self.step_numbers[order.first_row_indices] == self.min_step).all() and is_counter)

    def _is_consecutive(self, order: RowOrder) -> bool:
        return bool((np.diff(self.step_numbers[order.row_indices]) == 1)[~order.is_last[:-1]].all())


def _parse_step_numbers(table: Table) -> FloatArray | None:
    """Each row's step number, or NaN. None if the table has no numeric step column."""
    if "step" not in table.columns:
        return None
    numbers = np.array(table.parse_categories("step", try_parse_number), dtype=np.float64)
    numbers[np.isinf(numbers)] = np.nan
    return None if np.isnan(numbers).all() else numbers[table.codes["step"]]


def _is_step_column(
    heading: str, groups: IntArray, subgroups: IntArray, step_numbers: FloatArray | None
) -> bool:
    """Whether a column with a run's heading differs on every row, as trials within an episode do."""
    if subgroups.max() + 1 < len(subgroups):
        return False
    if step_numbers is not None:
        return bool(np.nanmax(step_numbers) > np.nanmin(step_numbers))
    return normalize_heading(heading).startswith("trial") and _is_contiguous(groups)


def _find_run_column(
    table: Table, groups: IntArray, step_numbers: FloatArray | None
) -> tuple[int, IntArray] | None:
    """The index of an extra column that changes only where the episode numbers restart, and its subgroups."""
    if not table.extra_columns or _is_contiguous(groups):
        return None
    if step_numbers is not None and not (np.diff(step_numbers) > 0).all():
        return None  # the counter is per episode, so `_StepCounter` decides
    for index, (categories, codes) in table.read_extra_columns(table.extra_columns).items():
        runs = _split_groups(np.zeros_like(groups), categories, codes)
        subgroups = _split_groups(groups, categories, codes)
        run_starts = np.flatnonzero(np.diff(runs)) + 1
        has_restarts = len(run_starts) and not groups[run_starts].any() and groups[run_starts[0] - 1]
        has_multistep_episodes = subgroups[-1] + 1 < len(subgroups)
        if has_restarts and _is_contiguous(runs) and _is_contiguous(subgroups) and has_multistep_episodes:
            return index, subgroups
    return None


def _split_groups(groups: IntArray, categories: list[str], codes: IntArray) -> IntArray:
    """One subgroup per distinct pair of a group and a cell, numbered from 0 in order of first occurrence."""
    id_by_name: dict[str, int] = {}
    cell_ids = _fill_forward(assign_ids(map(parse_name, categories), id_by_name)[codes])
    pairs = groups * (len(id_by_name) + 1) + cell_ids
    _, first_rows, inverse = np.unique(pairs, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(first_rows))[inverse]


def _fill_forward(ids: IntArray) -> IntArray:
    """Replace each `MISSING_ID` with the id above it. Leading ones become 0, and shift the other ids by 1."""
    source_rows = np.maximum.accumulate(np.where(ids == MISSING_ID, 0, np.arange(len(ids))))
    return np.maximum(ids[source_rows] + (ids[0] == MISSING_ID), 0)


def _sort_by_group(groups: IntArray, reverse: bool = False) -> RowOrder:
    """Make each group contiguous, as parallel runs interleave them. `reverse` reverses the rows of each."""
    rows = len(groups) - 1 - groups[::-1].argsort(stable=True) if reverse else groups.argsort(stable=True)
    return RowOrder(rows, np.diff(groups[rows], append=-1) != 0)


def _sort_by_step(groups: IntArray, step_numbers: FloatArray) -> RowOrder | None:
    """None if a step number repeats within a group."""
    rows = np.lexsort((step_numbers, groups))
    is_last = np.diff(groups[rows], append=-1) != 0
    return RowOrder(rows, is_last) if ((np.diff(step_numbers[rows]) > 0) | is_last[:-1]).all() else None


def _is_contiguous(groups: IntArray) -> bool:
    return bool((np.diff(groups) >= 0).all())


def _has_single_steps(order: RowOrder) -> bool:
    """Whether an episode other than the last has only one step."""
    return bool((order.is_last & np.roll(order.is_last, 1))[:-1].any())


def _compute_successors(order: RowOrder) -> IntArray:
    """[row]: the next row of its episode, or −1."""
    successors = np.empty_like(order.row_indices)
    successors[order.row_indices] = np.where(order.is_last, -1, np.roll(order.row_indices, -1))
    return successors
