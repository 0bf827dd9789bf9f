"""Running sums over runs. Only the final estimates grow with the number of runs."""

from typing import NamedTuple

import numpy as np

from sim.common.arrays import BoolArray, FloatArray, IntArray
from sim.common.jit import compile_inline, compile_kernel


class MomentAccumulator(NamedTuple):
    """A *cell* is one (episode, step size) pair, with the step size varying fastest.

    Powers are taken of the deviation d from run 0's estimate, which avoids catastrophic cancellation when
    the variance is small relative to the mean.
    """

    shifts: FloatArray  # [state, cell]: run 0's estimate, or 0 if that is not finite
    power_sums: FloatArray  # [state, 4, cell]: Σd, Σd², Σd³, Σd⁴
    far_counts: FloatArray  # [state, cell]: the runs further than ε from the true value
    rms_sums: FloatArray  # [2, cell]: the sum of each run's RMS error, and of its square
    first_visit_counts: IntArray  # [state, episode]: the runs with their first data then; last column: never
    final_values: FloatArray  # [run, state, step size]
    final_visited: BoolArray  # [run, state]

    def take_snapshot(self) -> MomentAccumulator:
        """A copy that later runs do not change. They only append to the final arrays, so those are shared."""
        return MomentAccumulator._make(
            array if name.startswith("final") else array.copy() for name, array in self._asdict().items()
        )


def create_accumulator(
    run_count: int, state_count: int, episode_count: int, step_size_count: int
) -> MomentAccumulator:
    cell_count = episode_count * step_size_count
    return MomentAccumulator(
        shifts=np.zeros((state_count, cell_count)),
        power_sums=np.zeros((state_count, 4, cell_count)),
        far_counts=np.zeros((state_count, cell_count)),
        rms_sums=np.zeros((2, cell_count)),
        first_visit_counts=np.zeros((state_count, episode_count + 1), np.int64),
        final_values=np.empty((run_count, state_count, step_size_count)),
        final_visited=np.empty((run_count, state_count), np.bool_),
    )


@compile_kernel
def accumulate_runs(
    accumulator: MomentAccumulator,
    first_run: int,
    estimates: FloatArray,
    episodes_without_data: IntArray,
    true_values: FloatArray,
    terminal: BoolArray,
    epsilon: float,
    squared_errors: FloatArray,
) -> None:
    """Add `estimates[run, state, cell]` one run at a time, so that the sums are independent of block sizes.

    `squared_errors` is a scratch array [cell].
    """
    run_count, state_count, cell_count = estimates.shape
    step_size_count, nonterminal_count = accumulator.final_values.shape[2], 0
    for state in range(state_count):
        nonterminal_count += not terminal[state]
    for run in range(run_count):
        for cell in range(cell_count):
            squared_errors[cell] = 0
        for state in range(state_count):
            values, true_value = estimates[run, state], true_values[state]
            shifts, power_sums = accumulator.shifts[state], accumulator.power_sums[state]
            far_counts, first_episode = accumulator.far_counts[state], episodes_without_data[run, state]
            accumulator.first_visit_counts[state, first_episode] += 1
            accumulator.final_visited[first_run + run, state] = first_episode * step_size_count < cell_count
            for i in range(step_size_count):
                accumulator.final_values[first_run + run, state, i] = values[cell_count - step_size_count + i]
            if terminal[state]:
                continue
            if first_run + run == 0:
                for cell in range(cell_count):
                    shifts[cell] = values[cell] if np.isfinite(values[cell]) else 0.0
            _add_powers(values, shifts, power_sums[0], power_sums[1], 1)
            _add_powers(values, shifts, power_sums[2], power_sums[3], 3)
            for cell in range(cell_count):
                error = values[cell] - true_value
                squared_errors[cell] += error * error
                far_counts[cell] += 0.0 if abs(error) <= epsilon else 1.0
        for cell in range(cell_count):
            accumulator.rms_sums[0, cell] += np.sqrt(squared_errors[cell] / nonterminal_count)
        for cell in range(cell_count):
            accumulator.rms_sums[1, cell] += squared_errors[cell] / nonterminal_count


@compile_inline
def _add_powers(
    values: FloatArray, shifts: FloatArray, odd_sums: FloatArray, even_sums: FloatArray, odd_power: int
) -> None:
    """Add two consecutive powers of the deviation. LLVM does not vectorize a loop over more arrays."""
    for cell in range(len(values)):
        deviation = values[cell] - shifts[cell]
        odd_term = deviation if odd_power == 1 else deviation * deviation * deviation
        odd_sums[cell] += odd_term
        even_sums[cell] += odd_term * deviation
