"""Array type aliases and small array utilities."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

type FloatArray = NDArray[np.float64]
type IntArray = NDArray[np.int64]
type BoolArray = NDArray[np.bool_]

_BLOCK_ROW_COUNT = 4096


def set_read_only(*arrays: np.ndarray) -> None:
    for array in arrays:
        array.setflags(write=False)


def iterate_rows(columns: Sequence[np.ndarray]) -> Iterator[tuple[Any, ...]]:
    """Yield the rows of equal-length `columns` as Python scalars, converted in blocks to bound memory."""
    for start in range(0, len(columns[0]), _BLOCK_ROW_COUNT):
        yield from zip(
            *(column[start : start + _BLOCK_ROW_COUNT].tolist() for column in columns), strict=True
        )
