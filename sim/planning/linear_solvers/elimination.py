"""State elimination (Grassmann, Taksar and Heyman): remove each state and reroute its probability mass.

It never subtracts probabilities, so a termination probability of any magnitude keeps its precision and the
solution needs no refinement. LAPACK is no substitute for small systems either: on a busy machine its threads
turn a microsecond's solve into milliseconds.
"""

import numpy as np
from scipy import sparse

from sim.common.arrays import BoolArray, FloatArray, IntArray
from sim.common.jit import compile_allocating_kernel
from sim.planning.linear_solvers import Solver


@compile_allocating_kernel
def solve_dense(
    states: IntArray,
    next_states: IntArray,
    probabilities: FloatArray,
    termination_probabilities: FloatArray,
    right_hand_sides: FloatArray,
    transposed: bool,
) -> FloatArray:
    """[system, state]: the solutions for an `AbsorbingChain`'s arrays, written over `right_hand_sides`."""
    state_count, termination = len(termination_probabilities), termination_probabilities.copy()
    matrix, exit_probabilities = np.zeros((state_count, state_count)), np.empty(state_count)
    for transition in range(len(states)):
        matrix[states[transition], next_states[transition]] += probabilities[transition]

    for pivot in range(state_count):
        pivot_row = matrix[pivot, pivot + 1 :]
        exit_probabilities[pivot] = max(termination[pivot] + pivot_row.sum(), 1e-308)
        for state in range(pivot + 1, state_count):
            if matrix[state, pivot]:
                factor, row = matrix[state, pivot] / exit_probabilities[pivot], matrix[state, pivot + 1 :]
                termination[state] += factor * termination[pivot]
                for column in range(len(pivot_row)):
                    row[column] += factor * pivot_row[column]

    for solution in right_hand_sides:
        for state in range(state_count):  # forward substitution
            total = solution[state]
            for column in range(state):
                total += (matrix[column, state] if transposed else matrix[state, column]) * solution[column]
            solution[state] = total / exit_probabilities[state]
        for state in range(state_count - 1, -1, -1):  # back substitution
            total = 0.0
            for column in range(state + 1, state_count):
                total += (matrix[column, state] if transposed else matrix[state, column]) * solution[column]
            solution[state] += total / exit_probabilities[state]
    return right_hand_sides


def create_dense_solver(
    states: IntArray, next_states: IntArray, probabilities: FloatArray, termination_probabilities: FloatArray
) -> Solver:
    """`solve_dense` with the states of lowest degree eliminated first, which delays fill-in."""
    order = np.argsort(_multiply_degrees(states, next_states, len(termination_probabilities)))
    positions = np.argsort(order)
    permuted = positions[states], positions[next_states], probabilities, termination_probabilities[order]

    def solve(right_hand_sides: FloatArray, transposed: bool) -> FloatArray:
        return solve_dense(*permuted, right_hand_sides.take(order, axis=1), transposed)[:, positions]

    return solve


def create_sparse_elimination_solver(
    states: IntArray, next_states: IntArray, probabilities: FloatArray, termination_probabilities: FloatArray
) -> Solver:
    """State elimination on a sparse matrix, an independent set of states at each stage."""
    termination, remaining = termination_probabilities, np.arange(len(termination_probabilities))
    matrix = sparse.csr_array((probabilities, (states, next_states)), shape=(len(remaining),) * 2)
    stages = []
    while len(remaining):
        is_pivot = _select_independent_set(matrix)
        outgoing, kept_rows = matrix[is_pivot][:, ~is_pivot], matrix[~is_pivot]
        incoming = kept_rows[:, is_pivot]
        holding_times = 1 / np.maximum(termination[is_pivot] + outgoing.sum(axis=1), np.finfo(float).tiny)
        stages.append((remaining[is_pivot], remaining[~is_pivot], holding_times[:, None], incoming, outgoing))
        matrix = kept_rows[:, ~is_pivot] + incoming @ (sparse.diags_array(holding_times) @ outgoing)
        matrix = sparse.csr_array(matrix - sparse.diags_array(matrix.diagonal()))
        termination = termination[~is_pivot] + incoming @ (holding_times * termination[is_pivot])
        remaining = remaining[~is_pivot]

    @np.errstate(over="ignore", invalid="ignore")
    def solve(right_hand_sides: FloatArray, transposed: bool) -> FloatArray:
        solutions = right_hand_sides.T.copy()
        for pivots, kept, holding_times, incoming, outgoing in stages:
            solutions[kept] += (outgoing.T if transposed else incoming) @ (holding_times * solutions[pivots])
        for pivots, kept, holding_times, incoming, outgoing in reversed(stages):
            from_kept = (incoming.T if transposed else outgoing) @ solutions[kept]
            solutions[pivots] = holding_times * (solutions[pivots] + from_kept)
        return solutions.T

    return solve


def _select_independent_set(matrix: sparse.csr_array) -> BoolArray:
    """[state]: a mask of low-degree states, no two of them adjacent, so they can be eliminated together."""
    state_count = matrix.shape[0]
    rows, columns = matrix.nonzero()
    tie_breakers = np.random.default_rng(0).permutation(state_count)
    ranks = _multiply_degrees(rows, columns, state_count) * state_count + tie_breakers
    is_selected = np.ones(state_count, dtype=np.bool_)
    is_selected[np.where(ranks[rows] > ranks[columns], rows, columns)] = False
    return is_selected


def _multiply_degrees(states: IntArray, next_states: IntArray, state_count: int) -> IntArray:
    """[state]: out-degree times in-degree, which bounds the fill-in from eliminating it."""
    return np.bincount(states, minlength=state_count) * np.bincount(next_states, minlength=state_count)
