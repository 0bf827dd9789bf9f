"""`solve` and `optimize`: exact results keyed by state and action names, for scripts and notebooks."""

from __future__ import annotations  # so that a signature can be read without loading pandas

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING, Any

from sim.common.arrays import BoolArray, FloatArray
from sim.common.errors import validate_number
from sim.common.notebook import MAX_TABLE_ROWS, render_notebook_table
from sim.mdp import Model, Policy, validate_model
from sim.planning.optimality import Optimum, compute_optimum
from sim.planning.policy_evaluation import compute_action_values, compute_state_values
from sim.planning.reasons import explain_nontermination, explain_optimal_nontermination

if TYPE_CHECKING:
    import pandas

MAX_ACTION_COLUMNS = 200


@dataclass(frozen=True, eq=False, repr=False)
class Solution:
    """The exact values of one policy, as `solve` returns them.

    Attributes
    ----------
    values : dict[str, float]
        ``{state: v}``. At γ = 1 a value may be ±inf or NaN.
    q : dict[str, dict[str, float]]
        ``{state: {action: q}}``, for the states that have actions.
    reasons : dict[str, str]
        ``{state: message}``, for the states from which an episode may not terminate at γ = 1.
    model : Model
    gamma : float
    action_probabilities : ndarray of shape (state_action_count,)
        π(a|s) for each state-action pair, in the model's order.
    state_values : ndarray of shape (state_count,)
        `values` as an array, in the order of ``model.states``.
    action_values : ndarray of shape (state_action_count,)
        `q` as an array.
    """

    model: Model
    gamma: float
    action_probabilities: FloatArray
    state_values: FloatArray

    @cached_property
    def action_values(self) -> FloatArray:
        """[state_action]: q as an array."""
        return compute_action_values(self.model, self.gamma, self.state_values)

    @cached_property
    def values(self) -> dict[str, float]:
        """{state: v}."""
        return dict(zip(self.model.states, self.state_values.tolist(), strict=True))

    @cached_property
    def q(self) -> dict[str, dict[str, float]]:
        """{state: {action: q}} for the states that have actions."""
        return self._group_by_state(self.action_values)

    @cached_property
    def reasons(self) -> dict[str, str]:
        """{state: message} for the states from which an episode may not terminate at γ = 1."""
        return explain_nontermination(self.model, self.gamma, self.action_probabilities)

    def to_frame(self) -> pandas.DataFrame:
        """Convert the solution to a table.

        Returns
        -------
        pandas.DataFrame
            One row for each state, indexed by name. The columns are ``value``; ``best actions``, from
            `optimize`; ``q(<action>)`` for each of the first 200 actions; and ``reason``, if there is any.
        """
        import pandas

        return pandas.DataFrame(self._build_columns(), index=pandas.Index(self.model.states, name="state"))

    def _group_by_state(self, array: FloatArray | BoolArray) -> dict[str, dict[str, Any]]:
        """`array` [state_action] as {state: {action: element}}."""
        elements = array.tolist()
        return {
            state: {action: elements[index] for action, index in state_actions.items()}
            for state, state_actions in self.model.state_actions_by_name.items()
        }

    def _build_columns(self) -> dict[str, list[Any]]:
        states = self.model.states
        columns: dict[str, list[Any]] = {"value": self.state_values.tolist()}
        for action in self.model.actions[:MAX_ACTION_COLUMNS]:
            columns[f"q({action})"] = [self.q.get(state, {}).get(action) for state in states]
        if self.reasons:
            columns["reason"] = [self.reasons.get(state, "") for state in states]
        return columns

    def _format_caption(self) -> str:
        return f"{type(self).__name__} of {self.model.title} at γ = {self.gamma:.12g}"

    def _build_table(self) -> tuple[list[str], Iterator[tuple[Any, ...]]]:
        columns = {"state": list(self.model.states), **self._build_columns()}
        return list(columns), zip(*columns.values(), strict=True)

    def __repr__(self) -> str:
        header, rows = self._build_table()
        cells = [header, *([_format_cell(cell) for cell in row] for row in islice(rows, MAX_TABLE_ROWS))]
        widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
        lines = ["  ".join(map(str.ljust, row, widths, strict=True)).rstrip() for row in cells]
        if (omitted_count := len(self.model.states) - MAX_TABLE_ROWS) > 0:
            lines.append(f"… and {omitted_count:,} more states")
        return "\n".join([self._format_caption(), *lines])

    def _repr_html_(self) -> str:
        return render_notebook_table(self._format_caption(), *self._build_table(), len(self.model.states), ())


@dataclass(frozen=True, eq=False, repr=False)
class OptimalSolution(Solution):
    """A `Solution` whose `values` are v* and whose `q` is q*, as `optimize` returns it.

    Attributes
    ----------
    best_actions : dict[str, list[str]]
        ``{state: every action whose q* ties for the maximum}``.
    policy : dict[str, dict[str, float]]
        ``{state: {action: 1.0}}``: one policy that attains v*. At γ = 1, not every selection from
        `best_actions` does.
    optimal_action_mask : ndarray of bool, of shape (state_action_count,)
        `best_actions` as an array.
    """

    optimal_action_mask: BoolArray

    @cached_property
    def best_actions(self) -> dict[str, list[str]]:
        """{state: every action whose q* ties for the maximum}."""
        return {
            state: [action for action, is_optimal in mask.items() if is_optimal]
            for state, mask in self._group_by_state(self.optimal_action_mask).items()
        }

    @cached_property
    def policy(self) -> dict[str, dict[str, float]]:
        """{state: {action: 1.0}}: one deterministic policy that attains v*."""
        return {
            state: {action: probability for action, probability in probabilities.items() if probability}
            for state, probabilities in self._group_by_state(self.action_probabilities).items()
        }

    @cached_property
    def reasons(self) -> dict[str, str]:
        """{state: message} at γ = 1, where an episode may not terminate, or a tied action can loop."""
        optimum = Optimum(self.state_values, self.optimal_action_mask, self.action_probabilities)
        return explain_optimal_nontermination(self.model, self.gamma, optimum)

    def _build_columns(self) -> dict[str, list[Any]]:
        columns = super()._build_columns()
        if not self.model.actions:
            return columns
        best_actions = [", ".join(self.best_actions.get(state, ())) for state in self.model.states]
        return {"value": columns.pop("value"), "best actions": best_actions, **columns}


def solve(model: Model, gamma: float, policy: Policy | None = None) -> Solution:
    """Solve the Bellman expectation equation exactly.

    Parameters
    ----------
    model : Model
        A Markov chain, an MRP or an MDP.
    gamma : float
        The discount factor, from 0 to 1.
    policy : mapping, pandas.DataFrame or pandas.Series, optional
        ``{state: {action: probability}}`` or ``{state: action}``. An omitted state selects its actions
        uniformly, and terminal states are ignored. The default is the uniform policy.

    Returns
    -------
    Solution
        The policy's ``values``, ``q`` and ``reasons``.

    Raises
    ------
    InputError
        If an argument is invalid, or if at γ = 1 a value is beyond the range of floating point.
    """
    model, gamma = validate_model(model), validate_number("gamma", gamma, 0, 1)
    action_probabilities = model.compute_action_probabilities(policy)
    values = compute_state_values(model, gamma, action_probabilities)
    return Solution(model, gamma, action_probabilities, values)


def optimize(model: Model, gamma: float) -> OptimalSolution:
    """Solve the Bellman optimality equation exactly.

    Parameters
    ----------
    model : Model
        An MDP. For a model without actions, the values are those of `solve`.
    gamma : float
        The discount factor, from 0 to 1. At 1, values are ordered ∞ > finite > NaN > −∞.

    Returns
    -------
    OptimalSolution
        The optimal ``values`` and ``q``, with ``best_actions``, ``policy`` and ``reasons``.

    Raises
    ------
    InputError
        If an argument is invalid, or if at γ = 1 a value is beyond the range of floating point or depends
        on a probability or reward that is lost in rounding.
    """
    model, gamma = validate_model(model), validate_number("gamma", gamma, 0, 1)
    values, optimal_action_mask, action_probabilities = compute_optimum(model, gamma)
    return OptimalSolution(model, gamma, action_probabilities, values, optimal_action_mask)


def _format_cell(cell: str | float | None) -> str:
    return f"{cell:z.6g}" if isinstance(cell, float) else cell or ""
