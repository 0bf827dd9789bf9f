"""A draft: the transition table as it was typed, valid or not."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, lru_cache

import numpy as np

from sim.common.cache import memoize
from sim.formats import write_csv
from sim.formats.text.cells import simplify_number
from sim.lessons.your_model.limits import validate_row_count
from sim.mdp import Model, Row, parse_start_distribution

STATE, ACTION, NEXT_STATE, PROBABILITY, REWARD = range(5)  # column indices
type Cells = tuple[str, ...]
EMPTY_ROW: Cells = ("",) * 5


@dataclass(frozen=True, eq=False)
class Draft:
    """Immutable, and hashed by identity."""

    base_model: Model  # the last valid model
    title: str
    rows: tuple[Cells, ...]
    start_probabilities: Mapping[str, str]  # by state name; empty means uniform over nonterminal states
    terminal_states: frozenset[str] = frozenset()  # checked as terminal; their rows are ignored, not deleted

    @cached_property
    def states(self) -> list[str]:
        """Every state name in the table: in row order, unless `base_model` has an explicit order."""
        names = dict.fromkeys(cells[column].strip() for column in (STATE, NEXT_STATE) for cells in self.rows)
        names.pop("", None)
        terminal = self.base_model.terminal
        if not (terminal[:-1] > terminal[1:]).any():  # terminal states come last, as in row order
            return list(names)
        return sorted(names, key=lambda name: self.base_model.state_index_by_name.get(name, len(terminal)))

    @cached_property
    def first_row_indices(self) -> dict[str, int]:
        """{state name: the index of its first outgoing transition}"""
        indexed_rows = reversed(list(enumerate(self.rows)))
        return {cells[STATE].strip(): index for index, cells in indexed_rows if cells[NEXT_STATE].strip()}

    def get_row(self, index: int) -> Cells:
        """`EMPTY_ROW` for an `index` past the last row."""
        return self.rows[index] if index < len(self.rows) else EMPTY_ROW

    def splice_rows(self, index: int, delete_count: int, new_rows: Iterable[Cells]) -> Draft:
        """A copy with `delete_count` rows at `index` replaced by `new_rows`."""
        rows = (*self.rows[:index], *new_rows, *self.rows[index + delete_count :])
        validate_row_count(len(rows))
        return replace(self, rows=rows)

    def fill_cells(self, first_index: int, columns: Sequence[int], block: Sequence[Sequence[str]]) -> Draft:
        """A copy with `block` written to `columns`, from row `first_index` down."""
        rows = []
        for index, cells in enumerate(block, first_index):
            new_cells = dict(zip(columns, cells, strict=False))
            rows.append(tuple(new_cells.get(column, cell) for column, cell in enumerate(self.get_row(index))))
        return self.splice_rows(first_index, len(rows), rows)

    def rename_states(self, new_names: Mapping[str, str]) -> Draft:
        """A copy with {old name: new name} applied. `base_model` is renamed too, to keep its positions."""

        def rename_keys[T](values: Mapping[str, T]) -> dict[str, T]:
            return {new_names.get(name, name): value for name, value in values.items()}

        rows = tuple(
            (
                new_names.get(state.strip(), state),
                action,
                new_names.get(next_state.strip(), next_state),
                *rest,
            )
            for state, action, next_state, *rest in self.rows
        )
        model = self.base_model
        if model.state_index_by_name.keys().isdisjoint(new_names.values()):
            states = tuple(new_names.get(name, name) for name in model.states)
            model = replace(model, states=states, positions=rename_keys(model.positions))
        terminal_states = frozenset(new_names.get(name, name) for name in self.terminal_states)
        return Draft(model, self.title, rows, rename_keys(self.start_probabilities), terminal_states)

    def format_csv(self) -> str:
        return write_csv([Row._fields, *self.rows])


@memoize
def create_draft(model: Model) -> Draft:
    """The unedited draft of `model`."""
    rows: list[Cells] = [
        (state, action or "", next_state, _format_probability(probability), str(simplify_number(reward)))
        for state, action, next_state, probability, reward in model.rows
    ]
    isolated_states = np.setdiff1d(np.flatnonzero(model.terminal), model.next_state_indices)
    rows += [(model.states[state], *EMPTY_ROW[1:]) for state in isolated_states]
    start_probabilities = {
        model.states[state]: _format_probability(float(model.start[state]))
        for state in np.flatnonzero(model.start)
    }
    is_uniform_start = len(start_probabilities) > 1 and np.array_equal(
        model.start, parse_start_distribution(None, {}, model.terminal)
    )
    return Draft(model, model.title, tuple(rows), {} if is_uniform_start else start_probabilities)


@lru_cache(maxsize=4096)
def _format_probability(probability: float) -> str:
    """Text that parses back exactly: a decimal, or a fraction in place of a long decimal."""
    decimal = str(simplify_number(probability))
    if len(decimal) < 10:
        return decimal
    fraction = Fraction(probability).limit_denominator(1000)
    return str(fraction) if float(fraction) == probability else decimal
