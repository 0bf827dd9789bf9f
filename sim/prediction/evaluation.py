"""`sim.evaluate` and its result, which refers to states by name."""

from __future__ import annotations  # so that a signature can be read without loading pandas

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple, overload

import numpy as np

from sim.common.arrays import BoolArray
from sim.common.diagnostics import Diagnostic
from sim.common.errors import InputError, quote_value, validate_number
from sim.common.notebook import render_notebook_table
from sim.mdp import Model, format_name_list
from sim.mdp.episodes import Episode, Episodes
from sim.prediction.certainty_equivalence import estimate_model
from sim.prediction.history import LearningHistory, create_history
from sim.prediction.initial_values import InitialValues, build_initial_values
from sim.prediction.methods import configure_method

if TYPE_CHECKING:
    import pandas as pd

COLUMNS = ("state", "value", "visits")
_BLOCK_SIZE = 4096  # updates converted to Python objects at a time
_MAX_REPR_STATES = 12


class Update(NamedTuple):
    """after = before + alpha · error, where error = target − before.

    TD(λ) and certainty equivalence change many states at once; `state` is the visited one.
    TD(λ) also multiplies by its eligibility trace, and certainty equivalence has alpha = 1.
    """

    step: int  # the number of time steps observed when it is applied
    episode: int  # an index into the data
    state: str
    target: float
    error: float
    alpha: float
    before: float
    after: float


@dataclass(frozen=True, eq=False, repr=False)
class UpdateSequence(Sequence[Update]):
    """A history's updates as `Update` tuples, created on access."""

    history: LearningHistory

    def __len__(self) -> int:
        return len(self.history)

    @overload
    def __getitem__(self, index: int) -> Update: ...
    @overload
    def __getitem__(self, index: slice) -> list[Update]: ...
    def __getitem__(self, index: int | slice) -> Update | list[Update]:
        if not isinstance(index, slice):
            start = range(len(self))[index]
            return self[start : start + 1][0]
        return list(map(Update, *(column.tolist() for column in self._get_columns(index)), strict=True))

    def __iter__(self) -> Iterator[Update]:
        for start in range(0, len(self), _BLOCK_SIZE):
            yield from self[start : start + _BLOCK_SIZE]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)

    def to_frame(self) -> pd.DataFrame:
        """Return the updates as a data frame.

        Returns
        -------
        DataFrame, shape (n_updates, 8)
            The columns are the fields of `Update`.
        """
        import pandas as pd

        return pd.DataFrame(dict(zip(Update._fields, self._get_columns(slice(None)), strict=True)))

    @cached_property
    def _state_names(self) -> np.ndarray:
        return np.array(self.history.data.states, dtype=object)

    def _get_columns(self, rows: slice) -> tuple[np.ndarray, ...]:
        history = self.history
        episodes = history.data.episode_offsets.searchsorted(history.time_steps[rows], side="right") - 1
        numeric_columns = (column[rows] for column in history.numeric_columns)
        return history.steps[rows], episodes, self._state_names[history.states[rows]], *numeric_columns

    def _repr_html_(self) -> str:
        return render_notebook_table(f"{len(self):,} updates", Update._fields, self, len(self), ())

    def __repr__(self) -> str:
        return f"<Updates: {len(self):,}>"


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation:
    """The estimates of one method on given episodes."""

    history: LearningHistory

    @cached_property
    def values(self) -> dict[str, float]:
        """{state: V(s)}. A state with no data keeps its initial value."""
        return dict(zip(self.history.data.states, self.history.final[0].tolist(), strict=True))

    @cached_property
    def visits(self) -> dict[str, int]:
        """{state: N(s)}: the number of visits that caused an update."""
        return dict(zip(self.history.data.states, self.history.final[1].tolist(), strict=True))

    @cached_property
    def updates(self) -> UpdateSequence:
        """Every update, in order."""
        return UpdateSequence(self.history)

    @cached_property
    def notices(self) -> tuple[Diagnostic, ...]:
        """Caveats about the values, as unescaped plain text."""
        return tuple(_generate_notices(self.history))

    def to_frame(self) -> pd.DataFrame:
        """Return the estimates as a data frame.

        Returns
        -------
        DataFrame, shape (n_states, 2)
            Indexed by state. The columns are value and visits.
        """
        import pandas as pd

        return pd.DataFrame(self._build_rows(), columns=COLUMNS).set_index("state")

    def to_figure(self, model: Model | None = None) -> Any:
        """Draw the estimates on a graph, with animation frames over the time steps.

        Parameters
        ----------
        model : Model, optional
            The graph to draw. By default it is that of the transitions in the data.

        Returns
        -------
        plotly.graph_objects.Figure

        Raises
        ------
        InputError
            If `model` is invalid or lacks a state of the data, or there is neither a model nor an episode.
        """
        from sim.rendering.figures.results import create_evaluation_figure

        return create_evaluation_figure(self.history, model)

    def _build_rows(self) -> list[tuple[str, float, int]]:
        return [(state, value, self.visits[state]) for state, value in self.values.items()]

    def _format_caption(self) -> str:
        history = self.history
        return f"{history.method.label} on {len(history.data):,} episodes at γ = {history.gamma:.12g}"

    def _repr_html_(self) -> str:
        rows = self._build_rows()
        return render_notebook_table(self._format_caption(), COLUMNS, rows, len(rows), self.notices)

    def __repr__(self) -> str:
        entries = [f"{state}: {value:z.6g}" for state, value in islice(self.values.items(), _MAX_REPR_STATES)]
        if len(self.values) > len(entries):
            entries.append("…")
        return " ".join([f"<{self._format_caption()}: {{{', '.join(entries)}}}>", *self.notices])


def _generate_notices(history: LearningHistory) -> Iterator[Diagnostic]:
    data, method = history.data, history.method

    def format_states(mask: BoolArray) -> str:
        return format_name_list([data.states[state] for state in np.flatnonzero(mask)])

    if method.requires_returns and (truncated_count := np.count_nonzero(~data.finished)):
        label, episode_count = method.label, len(data)
        yield Diagnostic(
            "truncated_episodes_skipped",
            t"{label} skipped {truncated_count:,} of {episode_count:,} episodes: "
            t"an episode that was cut off has no return.",
        )
    if method.refits_model and (without_data := estimate_model(data).reached_without_data).any():
        states = format_states(without_data)
        yield Diagnostic(
            "states_without_data",
            t"Reached but never left: {states}. "
            t"Such a state keeps its initial value, and the states that lead to it rest on that.",
        )
    can_be_nonfinite = method.refits_model or method.has_eligibility_traces
    if can_be_nonfinite and (nonfinite := ~np.isfinite(history.final[0])).any():
        states = format_states(nonfinite)
        if method.refits_model:
            yield Diagnostic(
                "closed_class_in_data",
                t"At γ = 1, {states} can have no finite value: the data show a loop with no way out.",
            )
        else:
            yield Diagnostic(
                "estimates_diverged",
                t"The estimates of {states} diverged: α times the eligibility was too large a step.",
            )


def evaluate(
    data: Episodes | Sequence[Episode],
    method: str,
    gamma: float,
    alpha: float | None = None,
    initial: InitialValues = 0.0,
    *,
    n: int = 2,
    lam: float = 0.5,
    power: float | None = None,
) -> Evaluation:
    """Estimate state values from episodes alone.

    Parameters
    ----------
    data : Episodes or list of Episode
        A list has only the states that its episodes mention.
    method : str
        A key of `sim.prediction.METHODS`, such as "first_visit_mc", "td" or "certainty_equivalence".
    gamma : float
        The discount factor, in [0, 1].
    alpha : float, optional
        A constant step size, in [0, 1]. By default the step size is 1/N(s).
    initial : float, {state: float} or array of shape (states,)
        The initial estimates. Terminal states, and states that a mapping omits, start at 0.
    n : int
        The number of rewards in the target of "n_step_td".
    lam : float
        The trace decay λ of "td_lambda", in [0, 1].
    power : float, optional
        Makes the step size alpha / N(s)^power, where a missing `alpha` is 1.

    Returns
    -------
    Evaluation
        With `.values`, `.visits`, `.updates` and `.notices`.

    Raises
    ------
    InputError
        If an argument is invalid, or TD(λ) would exceed the limit on the number of updates.
    """
    if isinstance(data, list | tuple) and all(isinstance(episode, Episode) and episode for episode in data):
        data = Episodes.from_steps(data)
    if not isinstance(data, Episodes):
        value = quote_value(data)
        raise InputError(
            "data_not_episodes",
            t"The data must be episodes, such as sim.sample or sim.parse_episodes returns, not {value}.",
        )
    config = configure_method(method, alpha, n=n, lam=lam, power=power)
    gamma = validate_number("gamma", gamma, 0, 1)
    initial_values = build_initial_values(initial, data.states, data.terminal)
    return Evaluation(create_history(data, config, gamma, initial_values))
