"""Value iteration and iterative policy evaluation, recorded so that any single backup can be shown."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np

from sim.common.arrays import BoolArray, FloatArray, IntArray
from sim.common.diagnostics import Diagnostic, select_plural
from sim.common.errors import validate_integer
from sim.mdp import Model
from sim.mdp.reachability import find_states_with_actions
from sim.planning.kernels import BellmanEquations, compute_action_gaps, run_sweeps
from sim.planning.optimality import compute_optimum, compute_true_values, get_cached_optimum
from sim.planning.policy_evaluation import (
    MAX_ARRAY_SIZE,
    RELATIVE_TOLERANCE,
    average_by_state_action,
    compute_transition_probabilities,
    sum_by_state,
)
from sim.planning.reasons import explain_nontermination

MIN_DIVERGENT_SWEEPS = 30  # enough to show that a value diverges
_NO_TRUE_VALUES = np.empty(0)

# diverged: the finite values converged, but others have no finite limit. stalled: a wrong fixed point.
type SweepStatus = Literal["converged", "diverged", "stalled", "limit"]


class Backup(NamedTuple):
    sweep_number: int  # from 1
    state_index: int
    input_values: FloatArray  # [state]: the values that it read
    old_value: float
    new_value: float


@dataclass(frozen=True, eq=False)
class SweepHistory:
    """A run of sweeps. Each backs up the states of `backup_order` once."""

    model: Model
    gamma: float
    action_probabilities: FloatArray | None  # the policy evaluated; None in value iteration
    in_place: bool
    values: FloatArray  # [sweep, state]; row 0 is the initial values. Without `record`, only the last row
    sweep_count: int
    status: SweepStatus
    tolerance: float

    @cached_property
    def true_values(self) -> FloatArray:
        """[state]: the exact solution."""
        return compute_true_values(self.model, self.gamma, self.action_probabilities)

    @cached_property
    def max_errors(self) -> FloatArray:
        """[sweep]: the largest distance from a finite true value."""
        errors = np.abs(self.values - self.true_values)
        return errors.max(axis=1, where=np.isfinite(self.true_values), initial=0)

    @cached_property
    def max_changes(self) -> FloatArray:
        """[sweep]: the largest change that it made; NaN in row 0."""
        return np.abs(np.diff(self.values, axis=0, prepend=np.nan)).max(axis=1)

    @cached_property
    def backup_order(self) -> IntArray:
        """The indices of the nonterminal states."""
        return np.flatnonzero(~self.model.terminal)

    @property
    def backup_count(self) -> int:
        return self.sweep_count * len(self.backup_order)

    def get_values_after(self, backup_count: int) -> FloatArray:
        """[state]: the latest values after `backup_count` backups, from 0 to `self.backup_count`."""
        sweep_count, position = divmod(backup_count, len(self.backup_order))
        values = self.values[sweep_count].copy()
        if position:
            boundary = self.backup_order[position]
            values[:boundary] = self.values[sweep_count + 1, :boundary]
        return values

    def get_backup(self, index: int) -> Backup:
        """The backup from `get_values_after(index)` to `get_values_after(index + 1)`."""
        sweep_count, position = divmod(index, len(self.backup_order))
        state_index = int(self.backup_order[position])
        input_values = self.get_values_after(index) if self.in_place else self.values[sweep_count]
        old_value, new_value = self.values[sweep_count : sweep_count + 2, state_index].tolist()
        return Backup(sweep_count + 1, state_index, input_values, old_value, new_value)

    @cached_property
    def optimal_action_mask(self) -> BoolArray:
        """[state_action]: whether its q* ties for the maximum."""
        return get_cached_optimum(self.model, self.gamma).optimal_action_mask

    def compute_best_actions(self, backup_count: int) -> BoolArray:
        """[state_action]: whether it attained the maximum in its state's latest of `backup_count` backups."""
        sweep_count, position = divmod(backup_count, len(self.backup_order))
        is_best = self._find_maximizing_actions(sweep_count)
        if position:
            boundary = self.model.action_offsets[self.backup_order[position]]
            is_best[:boundary] = self._find_maximizing_actions(sweep_count + 1)[:boundary]
        return is_best

    @cached_property
    def _equations_and_reward_scales(self) -> tuple[BellmanEquations, FloatArray]:
        reward_scales = average_by_state_action(self.model, np.abs(self.model.rewards))
        return _build_equations(self.model, self.gamma, None), reward_scales

    def _find_maximizing_actions(self, sweep_number: int) -> BoolArray:
        """[state_action]: whether it attained the maximum in that sweep, with ties up to the run's accuracy.

        Two estimates within `tolerance` of one q* differ by up to twice that, so optimal actions within that
        gap tie. Before the last sweep, they do so only in states where one of them attains the maximum.
        """
        model = self.model
        if not sweep_number:
            return np.zeros(len(model.state_action_states), dtype=np.bool_)
        old_values = self.values[sweep_number - 1]
        new_values = self.values[sweep_number] if self.in_place else old_values
        equations, reward_scales = self._equations_and_reward_scales
        gaps = compute_action_gaps(equations, reward_scales, old_values, new_values, RELATIVE_TOLERANCE)
        is_maximal = gaps <= 0
        is_tied = self.optimal_action_mask & (gaps <= 2 * self.tolerance)
        if sweep_number < self.sweep_count and (is_tied & ~is_maximal).any():
            has_optimal_maximum = find_states_with_actions(model, is_maximal & self.optimal_action_mask)
            is_tied &= has_optimal_maximum[model.state_action_states]
        return is_maximal | is_tied

    @cached_property
    def stop_message(self) -> str:
        """Why the run stopped, as plain text: escape it in markup."""
        count, tolerance = self.sweep_count, self.tolerance
        sweeps = select_plural(count, f"{count:,} sweep", f"{count:,} sweeps")
        if self.status == "converged" and self.gamma == 1:
            return Diagnostic(
                "sweeps_converged",
                t"Stopped after {sweeps}: every value is within {tolerance:g} of the exact solution.",
            )
        if self.status == "converged":
            return Diagnostic(
                "sweeps_converged_by_bound",
                t"Stopped after {sweeps}: every value is within {tolerance:g} of the truth, "
                t"by the bound γΔ/(1 − γ).",
            )
        if self.status == "diverged":
            policy = self.action_probabilities
            if policy is None:
                policy = compute_optimum(self.model, 1.0).action_probabilities
            state = self.model.states[np.isfinite(self.true_values).argmin()]
            reason = explain_nontermination(self.model, 1.0, policy)[state]
            return Diagnostic(
                "sweeps_diverged", t"Stopped after {sweeps}: some values have no finite limit. {reason}"
            )
        error = self.max_errors[-1]
        if self.status == "limit":
            return Diagnostic(
                "sweeps_limit", t"Stopped after {sweeps}, the limit: the largest error is still {error:.3g}."
            )
        if error > 1e-9 * np.abs(self.values[-1]).max():
            return Diagnostic(
                "sweeps_stalled_at_loop",
                t"Stopped after {sweeps}: nothing changes any more, yet the largest error is still "
                t"{error:.3g}, because at γ = 1 a loop that costs nothing lets a wrong value support itself.",
            )
        return Diagnostic(
            "sweeps_stalled_by_rounding",
            t"Stopped after {sweeps}: nothing changes any more, yet the largest error is still {error:.3g}, "
            t"because rounding allows no better.",
        )


def run_policy_evaluation(
    model: Model,
    gamma: float,
    action_probabilities: FloatArray | None,
    *,
    in_place: bool = False,
    initial: FloatArray | float = 0.0,
    tolerance: float = 1e-3,
    max_sweeps: int = 1000,
    record: bool = True,
) -> SweepHistory:
    """Repeat v ← R + γPv from `initial` until the error is within `tolerance`.

    If `action_probabilities` is None, each backup takes the greedy action, which is value iteration.
    """
    state_count = len(model.states)
    if record:
        max_sweeps = min(max_sweeps, MAX_ARRAY_SIZE // state_count)
    history = np.empty((max_sweeps + 1 if record else 2, state_count))
    history[0] = initial_values = np.where(model.terminal, 0.0, initial)
    equations = _build_equations(model, gamma, action_probabilities)
    if gamma < 1:  # the error is at most γΔ/(1 − γ), where Δ is the last sweep's largest change
        true_values, threshold = _NO_TRUE_VALUES, tolerance * (1 - gamma) / gamma if gamma else np.inf
    else:
        true_values, threshold = compute_true_values(model, gamma, action_probabilities), float(tolerance)

    sweep_count, change, error = run_sweeps(equations, history, max_sweeps, in_place, true_values, threshold)
    status: SweepStatus = "converged" if error <= threshold else "stalled" if change == 0 else "limit"
    if status == "converged" and not np.isfinite(true_values).all():
        status = "diverged"
        if sweep_count < min(max_sweeps, MIN_DIVERGENT_SWEEPS):
            history[0], sweep_count = initial_values, min(max_sweeps, MIN_DIVERGENT_SWEEPS)
            _run_fixed_sweeps(equations, history, sweep_count, in_place)
    values = history[: sweep_count + 1] if record else history[sweep_count % 2, None]
    run = SweepHistory(model, gamma, action_probabilities, in_place, values, sweep_count, status, tolerance)

    # At γ = 1 a run stops once its values are correct, although its last backups read incorrect ones.
    # One more sweep makes the maximizing actions optimal too.
    can_extend = record and status == "converged" and sweep_count < max_sweeps
    if (
        can_extend
        and action_probabilities is None
        and gamma == 1
        and (run.compute_best_actions(run.backup_count) != run.optimal_action_mask).any()
    ):
        _run_fixed_sweeps(equations, history[sweep_count:], 1, in_place)
        return replace(run, values=history[: sweep_count + 2], sweep_count=sweep_count + 1)
    return run


def run_value_iteration(model: Model, gamma: float, **options: Any) -> SweepHistory:
    """Repeat v ← max over actions of R + γPv. The `options` are those of `run_policy_evaluation`."""
    return run_policy_evaluation(model, gamma, None, **options)


def compute_horizon_values(
    model: Model, gamma: float, action_probabilities: FloatArray, horizon: int
) -> FloatArray:
    """[h, state]: the expected return of the first h steps, for h = 0 … `horizon`."""
    state_count = len(model.states)
    horizon = validate_integer("The horizon", horizon, 0, MAX_ARRAY_SIZE // state_count)
    history = np.zeros((horizon + 1, state_count))
    _run_fixed_sweeps(_build_equations(model, gamma, action_probabilities), history, horizon, in_place=False)
    return history


def _run_fixed_sweeps(
    equations: BellmanEquations, history: FloatArray, sweep_count: int, in_place: bool
) -> None:
    run_sweeps(equations, history, sweep_count, in_place, _NO_TRUE_VALUES, -1.0)


def _build_equations(model: Model, gamma: float, action_probabilities: FloatArray | None) -> BellmanEquations:
    """The optimality equations for None. A policy merges each state's actions into one."""
    if action_probabilities is None:
        action_offsets, transition_offsets = model.action_offsets, model.transition_offsets
        probabilities, rewards = model.probabilities, average_by_state_action(model, model.rewards)
    else:
        action_offsets = np.arange(len(model.states) + 1)
        transition_offsets = model.transition_offsets[model.action_offsets]
        probabilities = compute_transition_probabilities(model, action_probabilities)
        rewards = sum_by_state(model, probabilities * model.rewards)
    return (
        action_offsets.astype(np.uint32),
        transition_offsets.astype(np.uint32),
        model.next_state_indices.astype(np.uint32),
        gamma * probabilities,
        rewards,
    )
