"""An iterative solver for large chains whose LU factors would be dense, and take over a minute to compute.

Such chains mix fast, so iteration converges quickly.
"""

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import bicgstab

from sim.common.arrays import FloatArray
from sim.planning.linear_solvers import Solver
from sim.planning.linear_solvers.sparse_lu import create_lu_solver

MAX_RESTARTS = 300
MAX_REFINEMENTS = 4


def create_krylov_solver(matrix: sparse.csr_array) -> Solver:
    """A solver for `matrix` = I − F. It falls back to sparse LU if a residual stays large."""

    @np.errstate(all="ignore")
    def solve(right_hand_sides: FloatArray, transposed: bool) -> FloatArray:
        system = matrix.T if transposed else matrix
        solutions = [_solve_with_refinement(system, right_hand_side) for right_hand_side in right_hand_sides]
        if any(solution is None for solution in solutions):
            return create_lu_solver(matrix)(right_hand_sides, transposed)
        return np.array(solutions)

    return solve


def _solve_with_refinement(matrix: sparse.sparray, right_hand_side: FloatArray) -> FloatArray | None:
    """A solution whose residual is at the level of roundoff, or None."""
    scale, solution = np.abs(right_hand_side).max() or 1.0, np.zeros_like(right_hand_side)
    for _ in range(MAX_REFINEMENTS):
        residual = right_hand_side / scale - matrix @ solution
        residual_norm = np.abs(residual).max()
        if residual_norm <= 2e-15 * np.abs(solution).max():
            return solution * scale
        solution += residual_norm * _solve_bicgstab(matrix, residual / residual_norm)
    return None


def _solve_bicgstab(matrix: sparse.sparray, right_hand_side: FloatArray) -> FloatArray:
    """An approximate solution of `matrix @ x = right_hand_side`. The caller checks the residual.

    BiCGSTAB breaks down when the residual becomes orthogonal to the initial one. With a sparse
    `right_hand_side`, such as a unit vector or a single reward, that happens within a few iterations.
    A restart from the current solution has a denser initial residual, and keeps exact zeros exact.
    """
    max_iterations = max(300, len(right_hand_side) // 10)  # the larger the chain, the more LU would cost
    solution = np.zeros_like(right_hand_side)
    for _ in range(MAX_RESTARTS):
        solution, status = bicgstab(matrix, right_hand_side, solution, rtol=1e-9, maxiter=max_iterations)
        if status >= 0:  # a negative status is a breakdown
            break
    return solution
