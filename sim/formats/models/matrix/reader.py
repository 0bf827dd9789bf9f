"""Parse a transition matrix into a model."""

from collections.abc import Sequence
from dataclasses import dataclass

from sim.common.diagnostics import Diagnostic
from sim.common.errors import InputError
from sim.formats.models.matrix.label_matching import Labels, match_labels, validate_orientation
from sim.formats.models.matrix.labels import assign_labels, find_reward_column
from sim.formats.models.matrix.rows import MatrixRow, detect_delimiter, parse_rows, split_header
from sim.formats.models.matrix.text_columns import split_text_columns, validate_annotations
from sim.formats.tables.extra_columns import format_unused_column_notices
from sim.formats.tables.printed import unwrap_array
from sim.formats.tables.table import clear_comments
from sim.formats.text.cells import DecimalSeparators, parse_probability, try_parse_number
from sim.formats.text.errors import TextError, locate_errors
from sim.mdp import Model, ProbabilitySumError, Rows, format_name_list
from sim.mdp.array_input import format_unused_reward_error
from sim.mdp.probability_diagnosis import diagnose_probabilities


def parse_matrix(text: str) -> Model:
    text = unwrap_array(clear_comments(text))
    delimiter = detect_delimiter(text)
    header, rows = split_header(parse_rows(text, delimiter))
    column_order, annotations = split_text_columns(header, rows)
    if column_order:
        header, rows = split_header(parse_rows(text, delimiter, column_order))

    labels = assign_labels(header, rows)
    labels.notices.extend(format_unused_column_notices([column.heading for column in annotations]))
    reward_index = find_reward_column(labels, rows)
    labels.columns.pop(reward_index, None)
    if header:
        has_corner = bool(header.first_cell) and header.first_cell not in labels.columns.values()
        with locate_errors(header.line_number):
            labels = match_labels(labels, has_corner)
    _validate_shared_labels(labels, rows[0].line_number)

    matrix = _LabeledMatrix(rows, labels, reward_index, column_order)
    transitions = matrix.parse_transitions(delimiter)
    model = matrix.build_model(transitions)
    if header:
        with locate_errors(header.line_number):
            validate_orientation(header.first_cell, transitions)
        validate_annotations(annotations, labels.rows, model, header.line_number)
    return model


def _validate_shared_labels(labels: Labels, line_number: int) -> None:
    if len(labels.rows) > 1 and set(labels.rows).isdisjoint(labels.columns.values()):
        row_labels = format_name_list(labels.rows[:3])
        column_labels = format_name_list([*labels.columns.values()][:3])
        cause = Diagnostic(
            "disjoint_matrix_labels", t"no row's label ({row_labels}) is also a column's ({column_labels})."
        )
        raise TextError(cause, line_number, 1)


@dataclass(frozen=True)
class _LabeledMatrix:
    rows: list[MatrixRow]
    labels: Labels  # without the reward column
    reward_index: int
    column_order: Sequence[int]  # each column's index in the text, or empty if they were not reordered

    def parse_transitions(self, delimiter: str) -> Rows:
        columns, reward_index = self.labels.columns, self.reward_index
        numeric_cells = {cell for row in self.rows for index, cell in row.cells.items() if index}
        separators = DecimalSeparators(numeric_cells, delimiter)
        transitions: Rows = []
        for state, row in zip(self.labels.rows, self.rows, strict=True):
            entries = {i: cell for i, cell in row.cells.items() if i != reward_index and (i or 0 in columns)}
            with locate_errors(row.line_number, self._get_column_number(reward_index)):
                reward = separators.parse_reward(row.cells.get(reward_index, "0"))
                if reward and all(try_parse_number(cell) == 0 for cell in entries.values()):
                    raise InputError.from_diagnostic(format_unused_reward_error(state))
            for index, cell in entries.items():
                try:
                    if index not in columns:
                        raise InputError("unlabeled_matrix_entry", "this column has no label.")
                    if probability := parse_probability(cell):
                        transitions.append((state, None, columns[index], probability, reward))
                except InputError as error:
                    if diagnosis := self._diagnose_entries():
                        raise TextError(diagnosis, row.line_number) from None
                    raise TextError(
                        error.diagnostic, row.line_number, self._get_column_number(index)
                    ) from None
        return transitions

    def build_model(self, transitions: Rows) -> Model:
        row_states, notices = self.labels.rows, list(self.labels.notices)
        column_states = set(self.labels.columns.values())
        if row_only_states := [state for state in row_states if state not in column_states]:
            states = format_name_list(row_only_states)
            notices.append(
                Diagnostic("states_without_columns", t"Never entered, having a row but no column: {states}.")
            )
        try:
            return Model.from_table(
                transitions, states=[*row_states, *self.labels.columns.values()], notices=notices
            )
        except ProbabilitySumError as error:
            row = self.rows[row_states.index(error.state_action[0])]
            raise TextError(self._diagnose_entries() or error.diagnostic, row.line_number) from None

    def _diagnose_entries(self) -> Diagnostic | None:
        """A cause that explains all of the invalid entries, such as a transposed matrix."""
        entries: Rows = []
        for state, row in zip(self.labels.rows, self.rows, strict=True):
            for index, cell in row.cells.items():
                if index in self.labels.columns:
                    if (value := try_parse_number(cell)) is None:
                        return None
                    entries.append((state, None, self.labels.columns[index], value, 0.0))
        return diagnose_probabilities(entries)

    def _get_column_number(self, index: int) -> int:
        """The column's position in the text, counted from 1."""
        return (self.column_order[index] if 0 <= index < len(self.column_order) else index) + 1
