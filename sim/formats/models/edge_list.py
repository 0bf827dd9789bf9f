"""The edge list format: one transition per row, under state,action,next_state,probability,reward."""

import numpy as np

from sim.common.arrays import BoolArray
from sim.common.diagnostics import Diagnostic
from sim.common.errors import quote_value
from sim.formats.end_state import choose_end_state_name
from sim.formats.tables.extra_columns import (
    FLAG_ROLES,
    assign_flag_columns,
    classify_heading,
    read_columns_of_kind,
    validate_extra_columns,
)
from sim.formats.tables.header import Header
from sim.formats.tables.table import Table
from sim.formats.text.cells import parse_probability, try_parse_flag, try_parse_number
from sim.formats.text.errors import TextError
from sim.formats.text.spreadsheet import parse_name, write_csv
from sim.mdp import MAX_TRANSITIONS, Model, ProbabilitySumError, Row, Rows
from sim.mdp.gymnasium_input import format_added_end_notice
from sim.mdp.probability_diagnosis import diagnose_probabilities

REQUIRED_ROLES = ("state", "next_state", "probability")
OPTIONAL_ROLES = ("action", "reward", "start_probability")


def parse_edge_list(text: str, header: Header) -> Model:
    if "probability" not in header.roles:
        _validate_no_counts(header)
    table = Table(text, header, REQUIRED_ROLES, OPTIONAL_ROLES, MAX_TRANSITIONS)
    assign_flag_columns(table)
    _assign_start_column(table)
    states = table.parse_column("state", parse_name, "")
    actions = table.parse_column("action", parse_name, None)
    next_states = table.parse_column("next_state", parse_name, "")
    probabilities = _parse_probabilities(table)
    rewards = table.parse_column("reward", table.decimal_separators.parse_reward, 0.0)
    rows: Rows = list(zip(states, actions, next_states, probabilities, rewards, strict=True))

    # A row that gives only a state is not a transition: it declares a terminal state.
    is_transition = ~table.is_blank("next_state") | ~table.is_blank("probability") | np.array(rewards, bool)
    _validate_required_cells(table, rows, is_transition)
    rows, end_notices = _apply_end_flags(table, rows)
    notices = [*_validate_extra_columns(table, rows), *end_notices]
    if "reward" in table.columns and (count := np.count_nonzero(is_transition & table.is_blank("reward"))):
        notices.append(
            Diagnostic("empty_rewards", t"Empty rewards were read as 0, in {count:,} of the rows.")
        )

    transitions = [row for row in rows if row[2]]
    start = _parse_start_probabilities(table, states)
    try:
        return Model.from_table(transitions, states=list(dict.fromkeys(states)), start=start, notices=notices)
    except ProbabilitySumError as error:
        row_index = next(i for i, row in enumerate(rows) if row[2] and row[:2] == error.state_action)
        cause = diagnose_probabilities(transitions) or error.diagnostic
        raise table.create_error(cause, row_index, "probability") from None


def model_to_csv(model: Model) -> str:
    """Format a model as an edge list.

    Parameters
    ----------
    model : Model

    Returns
    -------
    str
        CSV that `parse_model` reads. It preserves the start distribution and the order of the states, but
        not the title, the credit or the positions.
    """
    header = list(Row._fields)
    rows: list[list[object]] = [[*row] for row in model.rows]
    implied_states = tuple(dict.fromkeys(row[column] for column in (0, 2) for row in rows))
    if implied_states != model.states:  # declare the terminal states, to preserve the order
        rows += [[model.states[index], None, None, None, None] for index in np.flatnonzero(model.terminal)]
        rows.sort(key=lambda row: model.state_index_by_name[str(row[0])])
    if model.start[model.state_indices[0]] != 1:
        header.append("start_probability")
        start_probabilities = dict(zip(model.states, model.start.tolist(), strict=True))
        for row in rows:
            row.append(start_probabilities.pop(str(row[0]), None) or None)  # on each state's first row only
    return write_csv([header, *rows])


def _validate_no_counts(header: Header) -> None:
    for cell in header.headings:
        if classify_heading(cell) == "count":
            heading = quote_value(cell)
            cause = Diagnostic(
                "counts_without_probabilities",
                t"the header has no probability column. If {heading} holds counts, divide each by "
                t"the sum for its state and action. Then name it 'probability'.",
            )
            raise TextError(cause, header.line_number)


def _parse_probabilities(table: Table) -> list[float]:
    """Each row's probability. An error names the table's common cause, such as counts, if it has one."""
    try:
        return table.parse_column("probability", parse_probability, 0.0)
    except TextError as error:
        numbers: list[float | None] = table.parse_column("probability", try_parse_number, 0.0)
        names = (table.parse_column(role, parse_name, "") for role in ("state", "action", "next_state"))
        rows: Rows = [
            (state, action, next_state, number or 0.0, 0.0)
            for state, action, next_state, number in zip(*names, numbers, strict=True)
        ]
        diagnosis = None if None in numbers else diagnose_probabilities(rows)
        raise TextError(diagnosis or error.cause, error.line, error.column) from None


def _validate_required_cells(table: Table, rows: Rows, is_transition: BoolArray) -> None:
    table.reject_rows(
        table.is_blank("state"),
        "state",
        "missing_transition_state",
        "the state is missing. Every row needs its own.",
    )
    for role, code, message in (
        ("next_state", "missing_next_state", "the next state is missing."),
        ("probability", "missing_probability", "the probability is missing."),
    ):
        table.reject_rows(is_transition & table.is_blank(role), role, code, message)
    if "action" in table.columns and (is_transition & ~table.is_blank("action")).any():
        nonterminal_states = _find_nonterminal_states(rows)
        is_nonterminal = np.array([row[0] in nonterminal_states for row in rows])
        table.reject_rows(
            is_transition & table.is_blank("action") & is_nonterminal,
            "action",
            "missing_action",
            "the action is missing. Either every row names one, or none does.",
        )


def _apply_end_flags(table: Table, rows: Rows) -> tuple[Rows, list[Diagnostic]]:
    """Redirect each transition that is flagged as terminating to END, unless its next state is terminal."""
    if table.columns.keys().isdisjoint(FLAG_ROLES):
        return rows, []
    table.reject_rows(
        table.parse_flags("truncated"),
        "truncated",
        "truncated_model_transition",
        "a time limit is not part of a model, so no transition is truncated. Remove this column.",
    )
    role = "terminated" if "terminated" in table.columns else "done"
    flags, nonterminal_states = table.parse_flags(role), _find_nonterminal_states(rows)
    table.reject_rows(
        flags
        & np.array([state in nonterminal_states and not next_state for state, _, next_state, _, _ in rows]),
        role,
        "terminal_state_with_transitions",
        "this state is marked terminal, but other rows lead out of it.",
    )
    end_state = choose_end_state_name({name for row in rows for name in (row[0], row[2])})
    redirected_rows = [
        (state, action, end_state if flag and next_state in nonterminal_states else next_state, p, reward)
        for (state, action, next_state, p, reward), flag in zip(rows, flags.tolist(), strict=True)
    ]
    return redirected_rows, [format_added_end_notice(end_state)] if redirected_rows != rows else []


def _find_nonterminal_states(rows: Rows) -> set[str]:
    """The states that have a transition other than a self-loop with no reward."""
    return {
        state for state, _, next_state, _, reward in rows if next_state and (state != next_state or reward)
    }


def _validate_extra_columns(table: Table, rows: Rows) -> list[Diagnostic]:
    if not table.extra_columns:
        return []
    nonterminal_states = _find_nonterminal_states(rows)
    return validate_extra_columns(table, np.array([row[2] not in nonterminal_states for row in rows]))


def _assign_start_column(table: Table) -> None:
    """Use a column such as is_start or initial as the start probabilities."""
    for index, cells, _ in read_columns_of_kind(table, "start"):
        if "start_probability" not in table.columns and None not in map(_try_parse_start_cell, cells):
            table.assign_role(index, "start_probability")
            table.categories["start_probability"] = [
                cell.strip() and str(_try_parse_start_cell(cell)) for cell in cells
            ]


def _try_parse_start_cell(cell: str) -> float | None:
    flag = try_parse_flag(cell)
    return try_parse_number(cell) if flag is None else float(flag)


def _parse_start_probabilities(table: Table, states: list[str]) -> dict[str, float] | None:
    start: dict[str, float] = {}
    for row_index, probability in enumerate(table.parse_column("start_probability", parse_probability, None)):
        if probability is not None and start.setdefault(states[row_index], probability) != probability:
            state = quote_value(states[row_index])
            cause = Diagnostic("conflicting_start_probabilities", t"{state} has two start probabilities.")
            raise table.create_error(cause, row_index, "start_probability")
    return start or None
