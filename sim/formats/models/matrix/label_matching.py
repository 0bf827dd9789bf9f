"""Match a matrix's column labels to its row labels, where the two spell a state differently."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sim.common.diagnostics import Diagnostic
from sim.common.errors import InputError
from sim.formats.tables.header import get_role
from sim.mdp import Rows, format_name_list
from sim.mdp.probability_diagnosis import has_unit_column_sums

UNLABELED_ROWS_NOTICE = Diagnostic(
    "unlabeled_rows", "The rows have no labels, and were read in the order of the columns."
)
_FROM_PREFIX, _TO_PREFIX = (re.compile(rf"{word}[\s_:.]+(?=\S)", re.IGNORECASE) for word in ("from", "to"))
_INTEGRAL_FLOAT = re.compile(r"(-?\d+)\.0+")
_R_ROW_LABEL = re.compile(r"\[(\d+),\]")
# The labels that R and pandas generate for unnamed columns: a template, and the first number.
_DEFAULT_COLUMN_LABELS = (("V{}", 1), ("X{}", 1), ("[,{}]", 1), ("{}", 0))


class Labels(NamedTuple):
    rows: list[str]
    columns: dict[int, str]  # {column index: label}
    notices: list[Diagnostic]  # what was inferred


def match_labels(labels: Labels, has_corner: bool) -> Labels:
    """Give each state one spelling on both axes, and replace generated labels with the other axis's."""
    rows, columns, notices = labels.rows, list(labels.columns.values()), list(labels.notices)
    if set(rows).isdisjoint(columns):
        if _has_common_prefix(_TO_PREFIX, rows) and _has_common_prefix(_FROM_PREFIX, columns):
            raise InputError(
                "transposed_matrix_labels",
                "the rows are labelled To and the columns From, so the matrix needs transposing: "
                "a row holds the probabilities of leaving one state.",
            )
        rows, columns = _remove_prefix(_FROM_PREFIX, rows), _remove_prefix(_TO_PREFIX, columns)
    has_r_labels = all(map(_R_ROW_LABEL.fullmatch, rows))
    if has_r_labels:
        rows = [label[1:-2] for label in rows]
    matched = _match_spellings(rows, columns)
    if len(rows) == len(columns) and set(matched) != set(rows):
        if set(rows).isdisjoint(columns) and _has_default_labels(columns):
            matched = rows
            notices.append(format_unlabeled_columns_notice(rows))
        elif (
            not has_corner and is_numbered_sequence(rows) and (has_r_labels or set(rows).isdisjoint(matched))
        ):
            rows = matched = columns
            notices.append(UNLABELED_ROWS_NOTICE)
    return Labels(rows, dict(zip(labels.columns, matched, strict=True)), notices)


def format_unlabeled_columns_notice(row_states: Sequence[str]) -> Diagnostic:
    states = format_name_list(row_states)
    return Diagnostic("unlabeled_columns", t"The columns have no labels, and were read as {states}.")


def normalize_integer(label: str) -> str:
    """1 for 1.0, which is how pandas writes an integer in a column that has missing values."""
    match = _INTEGRAL_FLOAT.fullmatch(label)
    return match[1] if match else label


def is_numbered_sequence(labels: list[str]) -> bool:
    """Whether `labels` are consecutive integers from 0 or 1."""
    return any(labels == [str(i + base) for i in range(len(labels))] for base in (0, 1))


def is_label_column(cells: set[str], headings: set[str]) -> bool:
    """Whether a column of unique text cells contains the row labels."""
    return bool(cells & headings) or _has_common_prefix(_FROM_PREFIX, cells)


def validate_orientation(corner: str, transitions: Rows) -> None:
    """Reject a corner such as to\\from on a doubly stochastic matrix, whose sums are valid either way."""
    roles = [get_role(name) for name in re.split(r"[\\/]", corner)]
    if roles == ["next_state", "state"] and has_unit_column_sums(transitions):
        entries = {(state, next_state): probability for state, _, next_state, probability, _ in transitions}
        if any(entries.get((column, row)) != probability for (row, column), probability in entries.items()):
            raise InputError(
                "transposed_matrix_corner",
                "the corner says that the rows are the next states, so the matrix needs transposing: "
                "a row holds the probabilities of leaving one state.",
            )


def _match_spellings(row_labels: list[str], column_labels: list[str]) -> list[str]:
    """Each column's state. The column SUN matches the row Sun, unless either has an exact match."""
    row_set, used_labels = set(row_labels), set(column_labels)
    row_by_spelling = {
        spelling: label
        for label in row_labels
        if label not in used_labels
        for spelling in _list_spellings(label)
    }
    states = []
    for label in column_labels:
        state = label if label in row_set else row_by_spelling.get(normalize_integer(label.casefold()), label)
        states.append(label if state in used_labels else state)
        used_labels.add(state)
    return states


def _list_spellings(label: str) -> list[str]:
    """In lower case: `label`, its form after R's make.names, and R's labels for a column of that number."""
    label = normalize_integer(label.casefold())
    r_name = ("" if label[0].isalpha() else "x") + re.sub(r"[^\w.]", ".", label)
    return [label, r_name, *([f"v{label}", f"[,{label}]"] if label.isdigit() else [])]


def _has_common_prefix(prefix: re.Pattern[str], labels: Iterable[str]) -> bool:
    return all(map(prefix.match, labels))


def _remove_prefix(prefix: re.Pattern[str], labels: list[str]) -> list[str]:
    """`labels` without `prefix`, unless that would create duplicates."""
    stripped = [prefix.sub("", label, count=1) if prefix.match(label) else label for label in labels]
    return stripped if len(set(stripped)) == len(stripped) else labels


def _has_default_labels(labels: list[str]) -> bool:
    return any(
        labels == [template.format(i + base) for i in range(len(labels))]
        for template, base in _DEFAULT_COLUMN_LABELS
    )
