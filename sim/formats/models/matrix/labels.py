"""Assign a label to each row and column of a matrix, and find its reward column."""

from collections.abc import Iterable

from sim.common.diagnostics import Diagnostic
from sim.common.errors import quote_value
from sim.formats.models.matrix.label_matching import (
    UNLABELED_ROWS_NOTICE,
    Labels,
    format_unlabeled_columns_notice,
)
from sim.formats.models.matrix.rows import FORMATS_HINT, MatrixRow
from sim.formats.tables.header import get_role
from sim.formats.text.cells import try_parse_number
from sim.formats.text.errors import TextError

NO_REWARD_COLUMN = -1
_SUM_TOLERANCE = 0.025


def assign_labels(header: MatrixRow | None, rows: list[MatrixRow]) -> Labels:
    """Read the labels that the text has, and infer the others."""
    labels = _infer_labels(rows) if header is None else _parse_header_labels(header, rows)
    last_label = labels.rows[-1]
    if len(last_label) > 2 and get_role(last_label) == "reward" and last_label not in labels.columns.values():
        cause = Diagnostic("reward_row", "the rewards are in a row. Put them in a column named reward.")
        raise TextError(cause, rows[-1].line_number, 1)
    _validate_row_labels(labels.rows, rows)
    return labels


def find_reward_column(labels: Labels, rows: list[MatrixRow]) -> int:
    """Its index, or `NO_REWARD_COLUMN`. R is a state if a row has that label, or sums to 1 with it."""
    states, columns = set(labels.rows), labels.columns
    candidates = [i for i, label in columns.items() if label not in states and get_role(label) == "reward"]
    if not candidates:
        return NO_REWARD_COLUMN
    reward_index = max(candidates, key=lambda i: len(columns[i]))
    if len(columns[reward_index]) > 1:
        return reward_index
    for row in rows:
        values = {i: try_parse_number(cell) or 0 for i, cell in row.cells.items() if i in columns}
        candidate_value = values.pop(reward_index, 0)
        other_sum = sum(values.values())
        if abs(other_sum + candidate_value - 1) < min(abs(other_sum - 1), _SUM_TOLERANCE):
            return NO_REWARD_COLUMN
    return reward_index


def _infer_labels(rows: list[MatrixRow]) -> Labels:
    """Without a header, the columns are the rows' states in order, and perhaps then the reward."""
    label_width = int(_has_text_labels(rows))
    states = [row.first_cell for row in rows] if label_width else [str(i) for i in range(len(rows))]
    columns = dict(enumerate(states, label_width))
    notices = [format_unlabeled_columns_notice(states)]
    widest_row = max(rows, key=lambda row: row.width)
    row_count, column_count = len(rows), widest_row.width - label_width
    if row_count > widest_row.padded_width - label_width or column_count > row_count + 1:
        cause = Diagnostic(
            "non_square_matrix",
            t"the matrix has {row_count:,} rows and {column_count:,} columns. {FORMATS_HINT}",
        )
        raise TextError(cause, widest_row.line_number)
    if column_count > row_count:
        columns[widest_row.width - 1] = "reward"
        notices.append(
            Diagnostic(
                "inferred_reward_column", "The last column was read as the reward for leaving each state."
            )
        )
    return Labels(states, columns, notices)


def _parse_header_labels(header: MatrixRow, rows: list[MatrixRow]) -> Labels:
    first_cells, columns = [row.first_cell for row in rows], header.parse_labels()
    _validate_column_labels(columns, header.line_number)
    if header.first_cell and all(row.padded_width == header.padded_width + 1 == row.width for row in rows):
        return Labels(first_cells, {i + 1: label for i, label in columns.items()}, [])  # R omits the corner
    states = [label for label in columns.values() if len(columns) == len(rows) or get_role(label) != "reward"]
    has_corner = try_parse_number(header.first_cell) is None
    has_row_labels = _has_text_labels(rows) or (has_corner and not set(first_cells).isdisjoint(states[1:]))
    if header.first_cell and not has_row_labels and len(states) == len(rows):
        return Labels(states, columns, [UNLABELED_ROWS_NOTICE])
    columns.pop(0, None)
    return Labels(first_cells, columns, [])


def _has_text_labels(rows: list[MatrixRow]) -> bool:
    """Whether most rows begin with text that is not a number."""
    return 2 * sum(bool(row.first_cell) and try_parse_number(row.first_cell) is None for row in rows) > len(
        rows
    )


def _validate_column_labels(columns: dict[int, str], line_number: int) -> None:
    index = _find_invalid_label((i, label) for i, label in columns.items() if i)
    if index is None:
        return
    if not columns[index]:
        raise TextError(Diagnostic("empty_column_label", "the column has no label."), line_number, index + 1)
    label = quote_value(columns[index])
    cause = Diagnostic("duplicate_column_label", t"two columns have the label {label}.")
    raise TextError(cause, line_number, index + 1)


def _validate_row_labels(labels: list[str], rows: list[MatrixRow]) -> None:
    index = _find_invalid_label(enumerate(labels))
    if index is None:
        return
    label = quote_value(labels[index])
    hint = "A matrix has one row per state. For more, write an edge list under a header."
    cause = (
        Diagnostic("duplicate_row_label", t"two rows have the label {label}. {hint}")
        if labels[index]
        else Diagnostic("empty_row_label", t"the row has no label. {hint}")
    )
    raise TextError(cause, rows[index].line_number, 1)


def _find_invalid_label(indexed_labels: Iterable[tuple[int, str]]) -> int | None:
    """The index of the first label that is empty or a duplicate."""
    seen = set()
    for index, label in indexed_labels:
        if not label or label in seen:
            return index
        seen.add(label)
    return None
