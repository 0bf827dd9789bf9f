"""The `Model` type."""

from __future__ import annotations  # so that a signature can be read without importing pandas

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from sim.common.arrays import BoolArray, FloatArray, IntArray, set_read_only
from sim.common.cache import SharedObject
from sim.common.diagnostics import Diagnostic
from sim.common.errors import InputError, create_unknown_name_error, quote_value
from sim.common.notebook import render_notebook_table
from sim.mdp.array_input import convert_arrays
from sim.mdp.gymnasium_input import convert_environment
from sim.mdp.notices import format_terminal_notices
from sim.mdp.policy import Policy, parse_action_probabilities
from sim.mdp.probabilities import ProbabilitySumError, parse_start_distribution
from sim.mdp.probability_diagnosis import diagnose_probabilities
from sim.mdp.rows import Row, build_name_index, find_nonterminal_states, pack_rows, validate_positions

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class Model(SharedObject):
    """An immutable Markov chain, reward process or decision process. It compares and hashes by identity.

    Build one with `sim.load_model` or a `from_*` method. The constructor validates nothing.

    Attributes
    ----------
    states, actions : tuple of str
        The names. `actions` is empty for a chain or a reward process.
    rows : tuple of Row
        The transitions, grouped by state and action.
    kind : {"chain", "mrp", "mdp"}
    start : ndarray of float, shape (n_states,)
        The probability that an episode starts in each state.
    terminal : ndarray of bool, shape (n_states,)
        Whether each state has no transitions.
    notices : tuple of str
        What was inferred or corrected while the model was read.
    """

    states: tuple[str, ...]
    actions: tuple[str, ...]
    start: FloatArray

    # [transition], sorted by state-action pair
    state_indices: IntArray
    action_indices: IntArray
    next_state_indices: IntArray
    probabilities: FloatArray
    rewards: FloatArray

    # Index pointers, as in a CSR matrix
    action_offsets: IntArray  # [state + 1], into the state-action pairs
    transition_offsets: IntArray  # [state_action + 1], into the transitions

    title: str = "Your model"
    credit: str = ""
    positions: Mapping[str, tuple[float, float]] = field(default_factory=dict)  # y increases downward
    grid: bool = False  # whether `positions` are (column, row) cells
    notices: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        # Results are cached by model, and built-in models are shared, so a write must fail.
        indices = (self.state_indices, self.action_indices, self.next_state_indices)
        set_read_only(self.start, *indices, self.probabilities, self.rewards)

    @classmethod
    def from_rows(
        cls,
        rows: Iterable[Sequence[object]],
        *,
        states: Sequence[str] = (),
        start: str | Mapping[str, float] | None = None,
        title: str = "Your model",
        credit: str = "",
        positions: Mapping[str, tuple[float, float]] | None = None,
        grid: bool = False,
        notices: Sequence[str] = (),
    ) -> Model:
        """Build a model from its transitions. A state with no rows is terminal.

        Parameters
        ----------
        rows : iterable of (state, action or None, next_state, probability, reward), or DataFrame
        states : sequence of str, optional
            States to put first, in this order.
        start : str or {state: probability}, optional
            By default, uniform over the nonterminal states.
        title, credit : str, optional
            The model's name and its source.
        positions : {state: (x, y)}, optional
            Where states are drawn.
        grid : bool, optional
            Whether `positions` are (column, row) cells.
        notices : sequence of str, optional
            Notices to put before those of the validation.

        Returns
        -------
        Model

        Raises
        ------
        InputError
            If an argument is invalid, or a state-action pair's probabilities do not sum to 1.
        """
        packed = pack_rows(rows, states)
        state_index_by_name = build_name_index(packed.states)
        return cls(
            **packed._replace(notices=(*notices, *packed.notices))._asdict(),
            start=parse_start_distribution(start, state_index_by_name, np.diff(packed.action_offsets) == 0),
            title=title,
            credit=credit,
            positions=validate_positions(positions or {}, state_index_by_name),
            grid=grid,
        )

    @classmethod
    def from_arrays(
        cls,
        transitions: Any,
        rewards: Any = None,
        *,
        states: Sequence[str] | None = None,
        actions: Sequence[str] | None = None,
        start: str | Mapping[str, float] | None = None,
    ) -> Model:
        """Build a model from arrays. pandas objects are matched by label.

        Parameters
        ----------
        transitions : array_like, shape (n_states, n_states) or (n_states, n_actions, n_states)
            It may be sparse, or a list of one sparse matrix or DataFrame per action. A state that only
            leads to itself with no reward is terminal.
        rewards : array_like, shape (n_states,), (n_states, n_actions) or that of `transitions`, optional
            0 by default. In the second shape, -inf marks an unavailable action.
        states, actions : sequence of str, optional
            By default, the labels of `transitions`, or else "0", "1", …
        start : str or {state: probability}, optional
            By default, the first nonterminal state.

        Returns
        -------
        Model

        Raises
        ------
        InputError
            If shapes or labels do not match, or an entry or a sum of probabilities is invalid.
        """
        rows, state_names = convert_arrays(transitions, rewards, states, actions)
        try:
            return cls.from_table(rows, states=state_names, start=start)
        except ProbabilitySumError as error:
            raise InputError.from_diagnostic(diagnose_probabilities(rows) or error.diagnostic) from None

    @classmethod
    def from_gymnasium(cls, env: Any) -> Model:
        """Build the model of a Gymnasium toy-text environment.

        Parameters
        ----------
        env : gymnasium.Env
            An environment with a transition table `P`.

        Returns
        -------
        Model
            Its states and actions are named "0", "1", …

        Raises
        ------
        InputError
            If `P` is missing or invalid, or a wrapper or subclass may change the dynamics.
        """
        return cls.from_rows(**convert_environment(env))

    @classmethod
    def from_table(
        cls,
        rows: Sequence[tuple[str, str | None, str, float, float]],
        *,
        states: Sequence[str] = (),
        start: str | Mapping[str, float] | None = None,
        notices: Sequence[str] = (),
    ) -> Model:
        """As `from_rows`, but infer the terminal states and the start as `from_arrays` does, with notices."""
        nonterminal_states = find_nonterminal_states(rows)
        first_state = next(iter(nonterminal_states))
        model = cls.from_rows(
            (row for row in rows if row[0] in nonterminal_states),
            states=[*states, *dict.fromkeys(row[0] for row in rows)],
            start=first_state if start is None else start,
        )
        inferences = format_terminal_notices(model.states, model.terminal)
        if start is None:
            state = quote_value(first_state)
            message = t"Episodes start at {state}, the first state that is not terminal."
            inferences.append(Diagnostic("start_inferred", message))
        return replace(model, notices=(*notices, *inferences, *model.notices))

    @cached_property
    def kind(self) -> Literal["chain", "mrp", "mdp"]:
        return "mdp" if self.actions else "mrp" if self.rewards.any() else "chain"

    @cached_property
    def state_index_by_name(self) -> dict[str, int]:
        return build_name_index(self.states)

    @cached_property
    def terminal(self) -> BoolArray:
        set_read_only(terminal := np.diff(self.action_offsets) == 0)
        return terminal

    @cached_property
    def state_action_states(self) -> IntArray:
        """[state_action]: its state index."""
        return self.state_indices[self.transition_offsets[:-1]]

    @cached_property
    def state_action_actions(self) -> IntArray:
        """[state_action]: its action index."""
        return self.action_indices[self.transition_offsets[:-1]]

    @cached_property
    def transition_state_actions(self) -> IntArray:
        """[transition]: the index of its state-action pair."""
        return np.repeat(np.arange(len(self.transition_offsets) - 1), np.diff(self.transition_offsets))

    @cached_property
    def state_actions_by_name(self) -> dict[str, dict[str, int]]:
        """{state: {action: state_action}} for the states that have actions."""
        state_actions: dict[str, dict[str, int]] = {}
        pairs = zip(self.state_action_states.tolist(), self.state_action_actions.tolist(), strict=True)
        for state_action, (state, action) in enumerate(pairs if self.actions else ()):
            state_actions.setdefault(self.states[state], {})[self.actions[action]] = state_action
        return state_actions

    @cached_property
    def rows(self) -> tuple[Row, ...]:
        indices = (self.state_indices, self.action_indices, self.next_state_indices)
        columns = [column.tolist() for column in (*indices, self.probabilities, self.rewards)]
        states, actions = self.states, self.actions
        return tuple(
            Row(states[state], actions[action] if actions else None, states[next_state], probability, reward)
            for state, action, next_state, probability, reward in zip(*columns, strict=True)
        )

    @cached_property
    def _uniform_probabilities(self) -> FloatArray:
        return 1.0 / np.diff(self.action_offsets)[self.state_action_states]

    def get_state_index(self, name: str) -> int:
        if name not in self.state_index_by_name:
            raise create_unknown_name_error("state", name, self.states)
        return self.state_index_by_name[name]

    def get_state_actions(self, state_index: int) -> range:
        return range(self.action_offsets[state_index], self.action_offsets[state_index + 1])

    def get_transitions(self, state_action: int) -> range:
        return range(self.transition_offsets[state_action], self.transition_offsets[state_action + 1])

    def compute_action_probabilities(self, policy: Policy | None = None) -> FloatArray:
        """[state_action]: π(a|s). It is uniform in the states that `policy` omits."""
        if policy is None:
            return self._uniform_probabilities.copy()
        return parse_action_probabilities(self, policy)

    def to_frame(self) -> pd.DataFrame:
        """Return the transitions as a data frame.

        Returns
        -------
        DataFrame, shape (n_transitions, 5)
            The columns are state, action, next_state, probability and reward.
        """
        import pandas as pd

        return pd.DataFrame(self.rows, columns=Row._fields)

    def _repr_html_(self) -> str:
        caption = f"{self.title}: {self.kind}, {len(self.states):,} states"
        return render_notebook_table(caption, Row._fields, self.rows, len(self.state_indices), self.notices)

    def __repr__(self) -> str:
        state_count, row_count = len(self.states), len(self.state_indices)
        return f"<Model {self.title!r}: {self.kind}, {state_count} states, {row_count} rows>"


def validate_model(model: object) -> Model:
    if not isinstance(model, Model):
        actual = quote_value(model)
        raise InputError(
            "invalid_model", t"The model must be a Model, such as sim.load_model returns, not {actual}."
        )
    return model
