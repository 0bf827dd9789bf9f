"""Diagnosis of a table whose probabilities do not sum to 1 for one common cause."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from sim.common.diagnostics import Diagnostic
from sim.common.errors import quote_value
from sim.mdp.rows import Rows

_TOLERANCE = 0.015  # entries may be rounded to two digits


def diagnose_probabilities(rows: Rows) -> Diagnostic | None:
    """The common cause of the invalid sums in the unvalidated `rows`, or None if they have none."""
    rows = [row for row in rows if row[3]]
    probabilities = [row[3] for row in rows]
    row_sums = _sum_by_key(
        ((state, action), probability) for state, action, _, probability, _ in rows
    ).values()
    invalid_count = sum(not _is_near(total, 1) for total in row_sums)
    if not invalid_count:
        return None
    if has_unit_column_sums(rows):
        return Diagnostic(
            "transposed_matrix",
            "The columns sum to 1 and the rows do not, so the matrix needs transposing: "
            "a row holds the probabilities of leaving one state.",
        )
    if label := _find_surplus_column(rows):
        column = quote_value(label)
        return Diagnostic(
            "surplus_column",
            t"The rows sum to 1 without the column {column}, so it is not a state. "
            t"Remove it, or if it holds rewards, give it as the reward.",
        )
    if 2 * invalid_count <= len(row_sums):
        return None
    if any(probability < 0 for probability in probabilities):
        if all(abs(total) < 1e-9 for total in row_sums):
            return Diagnostic("rate_matrix", "Each row sums to 0, so these are rates and not probabilities.")
        return None
    if all(_is_near(total / 100, 1) for total in row_sums):
        return Diagnostic(
            "percentage_matrix", "Each row sums to 100, so these look like percentages. Divide them by 100."
        )
    if all(probability.is_integer() for probability in probabilities):
        return Diagnostic(
            "count_matrix",
            "These look like counts or percentages, not probabilities. Divide each row by its sum.",
        )
    if len(row_sums) > 1 and _is_near(sum(row_sums), 1):
        return Diagnostic(
            "joint_probability_matrix",
            "The whole table sums to 1, so these are joint probabilities. Divide each row by its sum.",
        )
    return None


def has_unit_column_sums(rows: Rows) -> bool:
    """Whether the probabilities into each state sum to 1, in a table of several states."""
    sums = _sum_by_key(
        ((next_state, action), probability) for _, action, next_state, probability, _ in rows if probability
    )
    return len(sums) > 1 and _has_unit_sums(sums.values())


def _find_surplus_column(rows: Rows) -> str | None:
    """One of the last three columns that have no row, if the probabilities sum to 1 without it."""
    states = {row[0] for row in rows}
    for label in [*dict.fromkeys(row[2] for row in rows if row[2] not in states)][:-4:-1]:
        sums = _sum_by_key(
            ((state, action), probability * (next_state != label))
            for state, action, next_state, probability, _ in rows
        )
        if sum(row[2] == label for row in rows) > 1 and _has_unit_sums(sums.values()):
            return label
    return None


def _sum_by_key[K](pairs: Iterable[tuple[K, float]]) -> dict[K, float]:
    sums: dict[K, float] = defaultdict(float)
    for key, value in pairs:
        sums[key] += value
    return sums


def _is_near(value: float, expected: float) -> bool:
    return abs(value - expected) < _TOLERANCE


def _has_unit_sums(sums: Collection[float]) -> bool:
    return all(_is_near(total, 1) for total in sums)
