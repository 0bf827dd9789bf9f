"""One method's statistics over many runs. Arrays are [episode, state]; row 0 is after the first episode."""

from __future__ import annotations  # so that a signature can be read without loading pandas

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from sim.common.arrays import BoolArray, FloatArray
from sim.common.notebook import render_notebook_table
from sim.experiments.moments import MomentAccumulator
from sim.prediction.methods import MethodConfig

if TYPE_CHECKING:
    import pandas as pd

COLUMNS = ("mean", "bias", "variance", "mse", "visited", "far")


def _ignore_float_errors[Getter: Callable[..., FloatArray]](getter: Getter) -> Getter:
    """Infinite values and empty sets of runs correctly give inf or NaN, so numpy should not warn."""
    return np.errstate(all="ignore")(getter)


@dataclass(frozen=True, eq=False, repr=False)
class Statistics:
    """Statistics over runs, as arrays of shape (episodes, states) unless a property gives another.

    A run with no data on a state counts with its initial value; `when_visited` excludes such runs.
    The variance divides by the number of runs, so that mse = bias² + variance holds exactly.
    """

    label: str
    config: MethodConfig
    gamma: float
    states: tuple[str, ...]
    truth: FloatArray  # [state]
    initial_values: FloatArray  # [state]
    epsilon: float
    run_count: int
    accumulator: MomentAccumulator
    step_size_index: int  # in the accumulator
    visited_only: bool = False
    mask_unvisited: bool = False

    @cached_property
    def when_visited(self) -> Statistics:
        """These statistics over only the runs that have visited each state; NaN where none has.

        The RMS error and the final estimates still cover every run.
        """
        return replace(self, visited_only=True)

    @cached_property
    def with_unvisited_masked(self) -> Statistics:
        """These statistics with NaN for each state on which no run ever has data."""
        return replace(self, mask_unvisited=True)

    @cached_property
    def visited(self) -> FloatArray:
        """The fraction of runs in which the method has had data on the state; 0 for a terminal state."""
        return self._visited_run_counts / self.run_count

    @cached_property
    def sample_counts(self) -> FloatArray:
        """The number of runs that each statistic covers."""
        if self.visited_only:
            return self._visited_run_counts
        return np.full_like(self._visited_run_counts, self.run_count) * (
            self._visited_run_counts[-1] > 0 if self.mask_unvisited else 1
        )

    @cached_property
    @_ignore_float_errors
    def mean(self) -> FloatArray:
        """The mean estimate over the runs."""
        return self._select_step_size(self.accumulator.shifts) + self._compute_moment(1)

    @cached_property
    @_ignore_float_errors
    def bias(self) -> FloatArray:
        """The mean estimate minus the true value."""
        return self.mean - self.truth

    @cached_property
    @_ignore_float_errors
    def variance(self) -> FloatArray:
        """The population variance of the estimates over the runs."""
        variance = self._compute_moment(2) - self._compute_moment(1) ** 2
        roundoff = 1e-13 * self._select_step_size(self.accumulator.power_sums[:, 1]) / self.sample_counts
        return np.where(variance < roundoff, 0.0, variance)

    @cached_property
    @_ignore_float_errors
    def mse(self) -> FloatArray:
        """The mean squared error."""
        return self.bias**2 + self.variance

    @cached_property
    @_ignore_float_errors
    def far(self) -> FloatArray:
        """The fraction of runs further than ε from the true value. It tends to 0 for a consistent method."""
        initial_is_far = ~(np.abs(self.initial_values - self.truth) <= self.epsilon)
        far_count = (
            self._select_step_size(self.accumulator.far_counts)
            - (self.run_count - self.sample_counts) * initial_is_far
        )
        return np.where(self.sample_counts > 0, far_count / self.sample_counts, np.nan)

    @cached_property
    def bias_se(self) -> FloatArray:
        """The standard error of the bias, and of the mean. Every standard error is NaN for a single run."""
        return _compute_standard_error(self.variance, self.sample_counts)

    @cached_property
    @_ignore_float_errors
    def variance_se(self) -> FloatArray:
        return _compute_standard_error(self._central_moments[1] - self.variance**2, self.sample_counts)

    @cached_property
    @_ignore_float_errors
    def mse_se(self) -> FloatArray:
        third, fourth = self._central_moments
        squared_error_variance = (
            fourth - self.variance**2 + 4 * self.bias * (third + self.bias * self.variance)
        )
        return _compute_standard_error(squared_error_variance, self.sample_counts)

    @cached_property
    def far_se(self) -> FloatArray:
        return _compute_standard_error(self.far * (1 - self.far), self.sample_counts)

    @cached_property
    def rms(self) -> FloatArray:
        """[episode]: each run's RMS error over the nonterminal states, averaged over the runs."""
        return self._select_step_size(self.accumulator.rms_sums)[:, 0] / self.run_count

    @cached_property
    @_ignore_float_errors
    def rms_se(self) -> FloatArray:
        return _compute_standard_error(
            self._select_step_size(self.accumulator.rms_sums)[:, 1] / self.run_count - self.rms**2,
            self.run_count,
        )

    @property
    def final(self) -> FloatArray:
        """[run, state]: each run's estimates after its last episode."""
        return self.accumulator.final_values[: self.run_count, :, self.step_size_index]

    @property
    def final_visited(self) -> BoolArray:
        """[run, state]: whether the final estimate is based on any data."""
        return self.accumulator.final_visited[: self.run_count]

    def to_figure(self, state: str | None = None) -> Any:
        """Plot the error by episode.

        Parameters
        ----------
        state : str, optional
            Plot the MSE, squared bias and variance of this state. By default, the RMS error over all.

        Returns
        -------
        plotly.graph_objects.Figure

        Raises
        ------
        InputError
            If the model has no such `state`.
        """
        return ExperimentResults({self.label: self}).to_figure(state)

    def to_frame(self) -> pd.DataFrame:
        """Return the statistics as a data frame.

        Returns
        -------
        DataFrame
            One column per statistic, and one row per (episodes, state), with episodes counted from 1.
        """
        import pandas as pd

        index = pd.MultiIndex.from_product(
            [range(1, len(self.rms) + 1), self.states], names=["episodes", "state"]
        )
        return pd.DataFrame(
            {name: getattr(self, name).ravel() for name in (*COLUMNS, "bias_se")}, index=index
        )

    def _select_step_size(self, sums: FloatArray) -> FloatArray:
        """[episode, row] for this step size, from the accumulator's [row, cell]."""
        return sums[:, self.step_size_index :: self.accumulator.final_values.shape[2]].T

    @cached_property
    def _visited_run_counts(self) -> FloatArray:
        return self.accumulator.first_visit_counts[:, :-1].T.cumsum(axis=0, dtype=np.float64)

    def _compute_moment(self, power: int) -> FloatArray:
        """The mean of (estimate − shift)^power."""
        total = self._select_step_size(self.accumulator.power_sums[:, power - 1])
        if self.visited_only:
            total = (
                total
                - (self.run_count - self.sample_counts)
                * (self.initial_values - self._select_step_size(self.accumulator.shifts)) ** power
            )
        return np.where(self.sample_counts > 0, total / self.sample_counts, np.nan)

    @cached_property
    def _central_moments(self) -> tuple[FloatArray, FloatArray]:
        """The third and fourth moments about the mean."""
        m1, m2, m3, m4 = map(self._compute_moment, (1, 2, 3, 4))
        third, fourth = m3 - m1 * (3 * m2 - 2 * m1 * m1), m4 - m1 * (4 * m3 - m1 * (6 * m2 - 3 * m1 * m1))
        return third * (self.variance != 0), fourth * (self.variance != 0)

    def _format_caption(self) -> str:
        label, run_count, episode_count, rms = self.label, self.run_count, len(self.rms), self.rms[-1]
        if self.visited.any():
            return f"{label}: {run_count:,} runs of {episode_count:,} episodes, final RMS error {rms:.4g}"
        return (
            f"{label}: {run_count:,} runs of {episode_count:,} episodes, final RMS error {rms:.4g}; "
            "no episode ended, so it has no returns"
        )

    def _repr_html_(self) -> str:
        rows = zip(self.states, self.truth, *(getattr(self, name)[-1] for name in COLUMNS), strict=True)
        return render_notebook_table(
            self._format_caption(), ("state", "truth", *COLUMNS), rows, len(self.states), ()
        )

    def __repr__(self) -> str:
        return f"<{self._format_caption()}>"


class ExperimentResults(dict[str, Statistics]):
    """{label: statistics} for the methods of one experiment."""

    def to_figure(self, state: str | None = None) -> Any:
        """Like `Statistics.to_figure`, with every method in one figure."""
        from sim.rendering.figures.results import create_experiment_figure

        return create_experiment_figure(self, state)


@_ignore_float_errors
def _compute_standard_error(variance: FloatArray, sample_count: FloatArray | int) -> FloatArray:
    return np.where(sample_count > 1, np.sqrt(np.maximum(variance, 0) / (sample_count - 1)), np.nan)
