"""References from a row's buttons to the row. They stay valid when earlier edits shift the row's index."""

import zlib
from collections.abc import Sequence


def format_row_reference(rows: Sequence[object], index: int) -> str:
    """The checksum of `rows[index]`, and the row count."""
    return f"{_compute_checksum(rows[index])} {len(rows)}"


def find_row(rows: Sequence[object], index: int, reference: str) -> int | None:
    """The current index of the row that was at `index`, or None if it has been removed.

    Of several rows with the checksum in `reference`, it returns the nearest to `index`.
    """
    checksum, _, row_count = reference.partition(" ")
    for candidate_index in sorted(range(len(rows)), key=lambda other_index: abs(other_index - index)):
        if _compute_checksum(rows[candidate_index]) == checksum:
            return candidate_index
    was_row_edited = index < len(rows) and row_count in ("", str(len(rows)))
    return index if was_row_edited else None


def _compute_checksum(row: object) -> str:
    return f"{zlib.crc32(repr(row).encode()):08x}"
