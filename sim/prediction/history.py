"""A method's updates on given episodes. A *step* is the number of time steps observed so far."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from sim.common.arrays import FloatArray, IntArray
from sim.common.errors import InputError
from sim.common.jit import compile_kernel
from sim.mdp.episodes import Episodes
from sim.prediction import online, refit
from sim.prediction.episode_slicing import split_episodes, truncate_episodes
from sim.prediction.kernels import EstimatorState, UpdateLog
from sim.prediction.methods import MAX_COST, Method, MethodConfig
from sim.prediction.records import UpdateRecord

MAX_CHUNK_VALUES = 1 << 21  # the size of an intermediate [step, state] array


@dataclass(frozen=True, eq=False, repr=False)
class LearningHistory:
    """Every update, in order: as one record each from `get_update`, or as arrays [update].

    Results are computed on first use.
    """

    data: Episodes
    config: MethodConfig
    gamma: float
    initial_values: FloatArray  # [state]

    @property
    def method(self) -> Method:
        return self.config.method

    @cached_property
    def final(self) -> tuple[FloatArray, IntArray]:
        """[state]: the values and the visit counts after all the data, computed without a log."""
        estimator = self._create_estimator()
        for block in split_episodes(self.data):
            online.run_kernel(block, self.config, self.gamma, estimator)
        return estimator.values[:, 0], estimator.visit_counts

    @cached_property
    def log(self) -> UpdateLog:
        log = online.create_log(len(self.data.transition_indices))
        update_count = online.run_kernel(self.data, self.config, self.gamma, self._create_estimator(), log)
        return UpdateLog._make(column[:update_count] for column in log)

    @cached_property
    def returns(self) -> FloatArray:
        """[time step]: G_t, including visits that cause no update; NaN in a truncated episode."""
        return online.compute_returns(self.data, self.gamma)

    @property
    def steps(self) -> IntArray:
        """[update]: the step at which it is applied."""
        return self.log.steps

    @property
    def time_steps(self) -> IntArray:
        """[update]: the visit that causes it, as an index into `data.transition_indices`."""
        return self.log.time_steps

    @property
    def states(self) -> IntArray:
        return self.log.states

    @property
    def targets(self) -> FloatArray:
        return self.log.targets

    @property
    def step_sizes(self) -> FloatArray:
        return self.log.step_sizes

    @property
    def values_before(self) -> FloatArray:
        return self.log.values_before

    @property
    def values_after(self) -> FloatArray:
        return self.log.values_after

    @cached_property
    def errors(self) -> FloatArray:
        """[update]: target − value before, which for TD is δ."""
        with np.errstate(all="ignore"):
            return self.targets - self.values_before

    @property
    def numeric_columns(self) -> tuple[FloatArray, ...]:
        """[update]: the target, error, step size, value before and value after."""
        return self.targets, self.errors, self.step_sizes, self.values_before, self.values_after

    def __len__(self) -> int:
        return len(self.steps)

    def get_update(self, index: int) -> UpdateRecord:
        """The record of one update. Raises IndexError if `index` is out of range."""
        data, index = self.data, range(len(self))[index]
        step, time_step, state, bootstrap_value, target, step_size, before, after = self._get_log_row(index)
        episode = int(data.episode_offsets.searchsorted(time_step, "right")) - 1
        transition, last_transition = map(data.transition_indices.item, (time_step, step - 1))
        terminated = step == data.episode_offsets.item(episode + 1) and data.finished.item(episode)
        bootstraps = not (self.method.requires_returns or self.method.refits_model)
        return UpdateRecord(
            history=self,
            index=index,
            step=step,
            time_step=time_step,
            episode_index=episode,
            transition_index=transition,
            state=state,
            reward=data.rewards.item(transition),
            next_state=data.next_state_indices.item(transition),
            terminated=terminated,
            bootstrap_state=data.next_state_indices.item(last_transition) if bootstraps else None,
            bootstrap_value=bootstrap_value if bootstraps and not terminated else 0.0,
            discount=self.gamma ** (step - time_step),
            target=target,
            step_size=step_size,
            value_before=before,
            value_after=after,
        )

    def count_updates(self, step: int) -> int:
        """The number of updates applied up to and including `step`."""
        return int(self.steps.searchsorted(step, side="right"))

    def get_update_indices(self, step: int) -> range:
        """The updates applied at exactly `step`."""
        return range(self.count_updates(step - 1), self.count_updates(step))

    def find_update_index(self, time_step: int) -> int | None:
        """The update that the visit at `time_step` causes, if there is one."""
        index = int(self.time_steps.searchsorted(time_step))
        return index if index < len(self) and self.time_steps[index] == time_step else None

    def count_visits(self, step: int) -> IntArray:
        """[state]: N(s), the number of its updates up to `step`."""
        return np.bincount(self.states[: self.count_updates(step)], minlength=len(self.initial_values))

    def compute_values(self, step: int) -> FloatArray:
        """[state]: the estimates at `step`."""
        step = min(max(step, 0), len(self.data.transition_indices))
        return self._compute_sorted_series(np.array([step], np.int64))[0]

    def compute_value_series(self, steps: ArrayLike) -> FloatArray:
        """[step, state]: the estimates at each of `steps`, which may be in any order."""
        steps = np.minimum(np.maximum(np.asarray(steps, np.int64), 0), len(self.data.transition_indices))
        if (steps[:-1] <= steps[1:]).all():
            return self._compute_sorted_series(steps)
        order = steps.argsort(kind="stable")
        return self._compute_sorted_series(steps[order])[order.argsort()]

    @np.errstate(all="ignore")  # infinite values correctly give an error of inf or NaN
    def compute_rms_errors(self, true_values: FloatArray, steps: ArrayLike) -> FloatArray:
        """[step]: the root mean square error over the nonterminal states."""
        steps, terminal = np.asarray(steps, np.int64), self.data.terminal
        squared_errors = np.empty(len(steps))
        for chunk in self._split_steps(len(steps)):
            errors = self.compute_value_series(steps[chunk])
            errors -= true_values
            errors[:, terminal] = 0
            squared_errors[chunk] = np.einsum("ij,ij->i", errors, errors)
        return np.sqrt(squared_errors / np.count_nonzero(~terminal))

    def compute_eligibility_traces(self, step: int) -> FloatArray:
        """[state]: the traces e(s) that the update at `step` used; all 0 for a method without traces."""
        return np.zeros(len(self.initial_values))

    def _get_log_row(self, index: int) -> tuple[int, int, int, float, float, float, float, float]:
        return tuple(column.item(index) for column in self.log)  # type: ignore[return-value]

    def _split_steps(self, step_count: int) -> list[slice]:
        chunk_size = max(1, MAX_CHUNK_VALUES // max(1, len(self.initial_values)))
        return [slice(start, start + chunk_size) for start in range(0, step_count, chunk_size)]

    def _compute_sorted_series(self, steps: IntArray) -> FloatArray:
        """`compute_value_series` for `steps` that are sorted and in range."""
        series = np.empty((len(steps), len(self.initial_values)))
        update_counts = self.steps.searchsorted(steps, "right")
        _replay_log(self.states, self.values_after, update_counts, self.initial_values.copy(), series)
        return series

    def _create_estimator(self) -> EstimatorState:
        return online.create_estimator(self.initial_values, [self.config.alpha], self.config.power)


@dataclass(frozen=True, eq=False, repr=False)
class TdLambdaHistory(LearningHistory):
    """TD(λ) updates many states per time step but logs only one, so values come from rerunning the kernel."""

    def __post_init__(self) -> None:
        if (cost := online.estimate_cost(self.data, self.config, self.gamma)) > MAX_COST:
            raise InputError(
                "td_lambda_too_costly",
                t"TD(λ) would cost about {cost:.2g} updates; the limit is {MAX_COST:.2g}. "
                t"Lower lam, or take fewer or shorter episodes.",
            )

    def compute_eligibility_traces(self, step: int) -> FloatArray:
        data = truncate_episodes(self.data, step)
        return online.replay_with_traces(data, self.config, self.gamma, self._create_estimator())[0]

    def _compute_sorted_series(self, steps: IntArray) -> FloatArray:
        data = truncate_episodes(self.data, int(steps.max(initial=0)))
        return online.replay_with_traces(data, self.config, self.gamma, self._create_estimator(), steps)[1]


class RefitHistory(LearningHistory):
    """The empirical model is solved after each time step. Only `log` needs all of those solutions."""

    @cached_property
    def final(self) -> tuple[FloatArray, IntArray]:
        return self.compute_values(len(self)), self.count_visits(len(self))

    @cached_property
    def log(self) -> UpdateLog:
        """The state visited at each time step, as an update with α = 1 to its new value."""
        if (cost := refit.estimate_cost(self.data, len(self))) > MAX_COST:
            method = self.method.label.lower()
            raise InputError(
                "update_log_too_costly",
                t"Listing every update of {method} would cost about {cost:.2g} updates; the limit is "
                t"{MAX_COST:.2g}. Read the values, or history.compute_values(step), instead.",
            )
        time_steps, states = np.arange(len(self)), self.data.state_indices[self.data.transition_indices]
        before, after = np.empty((2, len(self)))
        for chunk in self._split_steps(len(self)):
            values = self._compute_sorted_series(np.append(time_steps[chunk], time_steps[chunk][-1] + 1))
            rows = time_steps[chunk] - chunk.start
            before[chunk], after[chunk] = values[rows, states[chunk]], values[rows + 1, states[chunk]]
        zeros, ones = np.zeros(len(self)), np.ones(len(self))
        return UpdateLog(time_steps + 1, time_steps, states, zeros, after, ones, before, after)

    def __len__(self) -> int:
        return len(self.data.transition_indices)

    def count_updates(self, step: int) -> int:
        return min(max(step, 0), len(self))

    def find_update_index(self, time_step: int) -> int | None:
        return time_step if 0 <= time_step < len(self) else None

    def count_visits(self, step: int) -> IntArray:
        data = self.data
        observed = data.transition_indices[: self.count_updates(step)]
        counts = np.bincount(observed, minlength=len(data.state_indices))
        return np.bincount(data.state_indices, counts, len(self.initial_values)).astype(np.int64)

    def _get_log_row(self, index: int) -> tuple[int, int, int, float, float, float, float, float]:
        state = int(self.data.state_indices[self.data.transition_indices[index]])
        before, after = self._compute_sorted_series(np.array([index, index + 1], np.int64))[:, state].tolist()
        return index + 1, index, state, 0.0, after, 1.0, before, after

    def _compute_sorted_series(self, steps: IntArray) -> FloatArray:
        return refit.solve_at_steps(self.data, self.gamma, self.initial_values, steps[None])[0][0].T


def create_history(
    data: Episodes, config: MethodConfig, gamma: float, initial_values: FloatArray
) -> LearningHistory:
    """The history class that suits the method's capabilities. The arguments must already be validated."""
    if config.method.refits_model:
        return RefitHistory(data, config, gamma, initial_values)
    if config.method.has_eligibility_traces:
        return TdLambdaHistory(data, config, gamma, initial_values)
    return LearningHistory(data, config, gamma, initial_values)


@compile_kernel
def _replay_log(
    states: IntArray,
    values_after: FloatArray,
    update_counts: IntArray,
    values: FloatArray,
    series: FloatArray,
) -> None:
    """Write into `series[row]` the `values` after the first `update_counts[row]` updates."""
    applied_count = 0
    for row in range(len(update_counts)):
        for update in range(applied_count, update_counts[row]):
            values[np.uint64(states[np.uint64(update)])] = values_after[np.uint64(update)]
        applied_count = update_counts[row]
        for state in range(len(values)):
            series[row, state] = values[state]
