"""Sparse LU factorization, and the test for whether its factors stay sparse."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import reverse_cuthill_mckee
from scipy.sparse.linalg import splu

from sim.common.arrays import FloatArray, IntArray
from sim.planning.linear_solvers import Solver


def create_lu_solver(matrix: sparse.csr_array) -> Solver:
    """A solver for `matrix` = I − F. Its solutions are NaN if `matrix` is exactly singular."""
    # Minimum degree suits grids best, but takes quadratic time on a hub, and fills in on directed graphs.
    max_degree = np.bincount(matrix.indices).max() + np.diff(matrix.indptr).max()
    ordering = "MMD_AT_PLUS_A" if max_degree < 14 and matrix.nnz > 3 * matrix.shape[0] else "COLAMD"
    try:
        factors = splu(matrix.T, ordering, diag_pivot_thresh=0, relax=1, panel_size=1)
    except RuntimeError:
        return lambda right_hand_sides, _: np.full_like(right_hand_sides, np.nan)

    def solve(right_hand_sides: FloatArray, transposed: bool) -> FloatArray:
        return factors.solve(right_hand_sides.T, "N" if transposed else "T").T

    return solve


def has_large_bandwidth(matrix: sparse.csr_array) -> bool:
    """Whether most entries stay far from the diagonal after reordering, so that LU factors would be dense."""
    state_count = matrix.shape[0]
    rows, columns = np.repeat(np.arange(state_count), np.diff(matrix.indptr)), matrix.indices
    bandwidth = max(state_count / 25, 1.5 * state_count**0.5)

    def is_mostly_outside_band(positions: IntArray) -> bool:
        is_outside = np.abs(positions[rows] - positions[columns]) > bandwidth
        return bool(2 * np.count_nonzero(is_outside) > len(is_outside))

    if not is_mostly_outside_band(np.arange(state_count)):
        return False
    return is_mostly_outside_band(np.argsort(reverse_cuthill_mckee(matrix)))
