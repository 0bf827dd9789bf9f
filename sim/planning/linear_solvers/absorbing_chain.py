"""The linear system behind every exact result, and the selection of its solver.

Forming I − F loses a small termination probability to roundoff, so that probability is stored separately.
The expected number of jumps (changes of state) before termination is the system's condition number. It is
solved for together with x, and determines whether x needs refinement or state elimination.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from sim.common.arrays import FloatArray, IntArray
from sim.mdp import Model
from sim.planning.linear_solvers import Solver
from sim.planning.linear_solvers.elimination import (
    create_dense_solver,
    create_sparse_elimination_solver,
    solve_dense,
)
from sim.planning.linear_solvers.krylov import create_krylov_solver
from sim.planning.linear_solvers.sparse_lu import create_lu_solver, has_large_bandwidth
from sim.planning.precision import create_range_error

MAX_DENSE_STATES = 200
MIN_KRYLOV_STATES = 1000  # iteration is then faster than a dense factorization
MAX_UNREFINED_CONDITION = 300.0  # one solve then gives about 13 correct digits
MAX_SINGLE_REFINEMENT_CONDITION = 1e7
MAX_REFINABLE_CONDITION = 1e11  # iterative refinement then recovers the lost digits
MAX_VISITS_CONDITION = 1e7  # visit counts cannot be refined; they then keep 9 digits
MIN_EXIT_PROBABILITY = 1e-50  # MAX_REFINABLE_CONDITION jumps can then neither overflow nor underflow
MAX_MAGNITUDE = 1e305  # of a total or an expected step count, so that a sum of a few stays finite
UNDERFLOW_ERROR = 1e-310  # the most that a rerouted probability loses, with a margin of 13 digits


class AbsorbingChain(NamedTuple):
    """A Markov chain that terminates from every state. Self-loops are implicit: the remaining probability."""

    state_indices: IntArray  # [transition], sorted
    next_state_indices: IntArray
    probabilities: FloatArray
    termination_probabilities: FloatArray  # [state]
    model: Model  # for error messages

    def compute_total(self, rewards: FloatArray) -> FloatArray:
        """[state]: the expected sum of `rewards` [state], one for each step, until termination."""
        return self.compute_totals(rewards[None])[0]

    def compute_totals(self, rewards: FloatArray) -> FloatArray:
        """[system, state]: `compute_total` for each row of `rewards` [system, state]."""
        if self._state_count <= MAX_DENSE_STATES:
            return self._solve_with_range_check(self._solve_dense, rewards)
        exit_probabilities = self._compute_exit_probabilities()
        solve = self._create_solver(exit_probabilities)
        if self.termination_probabilities.min() > 1 / MAX_UNREFINED_CONDITION:
            return solve(np.array(rewards), False)
        right_hand_sides = np.array([*rewards, exit_probabilities])
        solutions = solve(right_hand_sides, False)
        totals, condition = solutions[:-1], np.abs(solutions[-1]).max()
        if not condition < MAX_REFINABLE_CONDITION or exit_probabilities.min() < MIN_EXIT_PROBABILITY:
            return self._solve_with_range_check(create_sparse_elimination_solver(*self._arrays), rewards)
        if condition >= MAX_UNREFINED_CONDITION:
            for _ in range(1 if condition < MAX_SINGLE_REFINEMENT_CONDITION else 3):
                products = np.array([self._multiply_system_matrix(total) for total in totals])
                totals += solve(right_hand_sides[:-1] - products, False)
        return totals

    def compute_visits(self, start: FloatArray) -> FloatArray:
        """[state]: the expected number of steps spent there, from the distribution `start` [state]."""
        right_hand_sides = np.array([start], dtype=np.float64)
        solve: Solver = self._solve_dense
        if self._state_count > MAX_DENSE_STATES:
            exit_probabilities = self._compute_exit_probabilities()
            solve = self._create_solver(exit_probabilities)
            # Every state's jumps count: one that is rarely entered and rarely left can have most visits.
            if self.termination_probabilities.min() > 1 / MAX_VISITS_CONDITION or (
                exit_probabilities.min() >= MIN_EXIT_PROBABILITY
                and np.abs(solve(np.array([exit_probabilities]), False)).max() < MAX_VISITS_CONDITION
            ):
                return solve(right_hand_sides, True)[0]
            solve = create_sparse_elimination_solver(*self._arrays)
        self._solve_with_range_check(solve, right_hand_sides[:0])  # checks the step counts only
        return solve(right_hand_sides, True)[0]

    @property
    def _state_count(self) -> int:
        return len(self.termination_probabilities)

    @property
    def _arrays(self) -> tuple[IntArray, IntArray, FloatArray, FloatArray]:
        return self[:4]

    def _solve_dense(self, right_hand_sides: FloatArray, transposed: bool) -> FloatArray:
        return solve_dense(*self._arrays, right_hand_sides, transposed)

    def _solve_with_range_check(self, solve: Solver, rewards: FloatArray) -> FloatArray:
        """The totals, by elimination. Raises if they or the step counts overflow, or depend on underflow."""
        if self.termination_probabilities.min() > 0:  # discounted, so at most 1e16 steps count
            return solve(np.array(rewards, order="C"), False)
        right_hand_sides = np.ones((len(rewards) + 1, self._state_count))
        right_hand_sides[:-1] = rewards
        solutions = solve(right_hand_sides, False)
        if not np.abs(solutions).max() < 1 / MIN_EXIT_PROBABILITY:
            step_counts, magnitudes = solutions[-1], np.abs(solutions[:-1]).max(axis=0, initial=1)
            in_range = (step_counts < MAX_MAGNITUDE) & (magnitudes < MAX_MAGNITUDE)
            if in_range.all():
                in_range = step_counts * UNDERFLOW_ERROR * magnitudes.max() <= magnitudes
            if not in_range.all():
                raise create_range_error(self.model, ~in_range)
        return solutions[:-1]

    def _compute_exit_probabilities(self) -> FloatArray:
        """[state]: the diagonal of I − F, computed without subtraction."""
        jump_probabilities = np.bincount(self.state_indices, self.probabilities, self._state_count)
        return self.termination_probabilities + jump_probabilities

    def _multiply_system_matrix(self, vector: FloatArray) -> FloatArray:
        """(I − F) @ `vector`, from differences of its elements, which stay accurate when they are large."""
        terms = self.probabilities * (vector[self.state_indices] - vector[self.next_state_indices])
        return self.termination_probabilities * vector + np.bincount(self.state_indices, terms, len(vector))

    def _create_solver(self, exit_probabilities: FloatArray) -> Solver:
        """A solver for I − F. If roundoff has made that singular, its solutions are huge or not finite."""
        state_count, diagonal = self._state_count, np.arange(self._state_count)
        coordinates = np.append(self.state_indices, diagonal), np.append(self.next_state_indices, diagonal)
        entries = np.append(-self.probabilities, exit_probabilities)
        matrix = sparse.csr_array((entries, coordinates), shape=(state_count, state_count))
        if matrix.nnz <= 2 * state_count or not has_large_bandwidth(matrix):
            return create_lu_solver(matrix)
        if state_count >= MIN_KRYLOV_STATES:
            return create_krylov_solver(matrix)
        return create_dense_solver(*self._arrays)
