"""Converts a draft to a model, or lists all of its errors with the cells that they concern."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from sim.common.cache import memoize
from sim.common.diagnostics import Diagnostic
from sim.common.errors import InputError, quote_value
from sim.formats.text.cells import DecimalSeparators, parse_probability
from sim.lessons.your_model.draft import ACTION, NEXT_STATE, PROBABILITY, REWARD, STATE, Draft, create_draft
from sim.mdp import Model, ProbabilitySumError, Row, parse_start_distribution
from sim.mdp.probabilities import validate_probability_sum

START_PROBABILITY = -1  # the column of an error in the start distribution
_RESCALING_CODES = ("probabilities_rescaled", "more_probabilities_rescaled")
_MISSING_ACTION = Diagnostic(
    "missing_action", "The action is missing. Either every row names one, or none does."
)
_MISSING_STATE = Diagnostic("missing_state", "The state is missing.")
_MISSING_NEXT_STATE = Diagnostic("missing_next_state", "The next state is missing.")
_MISSING_PROBABILITY = Diagnostic("missing_probability", "The probability is missing.")


class DraftError(NamedTuple):
    diagnostic: Diagnostic
    row_indices: Sequence[int] = ()
    column: int = STATE


class BuildResult(NamedTuple):
    model: Model | None  # without a title or positions; None if there are errors
    errors: Sequence[DraftError] = ()


class DraftDiagnostics(NamedTuple):
    errors: Sequence[DraftError] = ()
    notices: Sequence[str] = ()


def build_model(draft: Draft) -> BuildResult:
    rows, errors = _parse_rows(draft)
    errors += _find_missing_actions(rows)
    errors += _find_invalid_sums(rows, {error.row_indices[0] for error in errors})
    if errors:
        return BuildResult(None, sorted(errors, key=lambda error: error.row_indices[0]))
    try:
        model = Model.from_table(list(rows.values()), states=draft.states)
    except InputError as error:
        return BuildResult(None, [DraftError(error.diagnostic)])
    try:
        return BuildResult(_apply_start_distribution(model, draft))
    except InputError as error:
        return BuildResult(None, [DraftError(_capitalize_message(error), column=START_PROBABILITY)])


@memoize
def diagnose_draft(draft: Draft) -> DraftDiagnostics:
    """For the link's draft. An edit's intermediate drafts never recur, so they use `build_model`."""
    if draft is create_draft(draft.base_model):
        return DraftDiagnostics()
    model, errors = build_model(draft)
    return DraftDiagnostics(errors, model.notices if model else ())


def is_terminal_state(draft: Draft, name: str) -> bool:
    if name in draft.terminal_states or name not in draft.first_row_indices:
        return True
    model = draft.base_model
    state = model.state_index_by_name.get(name)
    return state is not None and bool(model.terminal[state]) and not diagnose_draft(draft).errors


def _capitalize_message(error: InputError) -> Diagnostic:
    original = error.diagnostic
    capitalized = Diagnostic(original.code, original[:1].upper() + original[1:])
    capitalized.parameters = original.parameters
    return capitalized


def _parse_rows(draft: Draft) -> tuple[dict[int, Row], list[DraftError]]:
    """{row index: row}. As in an edge list, a row with only a state declares it, and an empty reward is 0."""
    separators = DecimalSeparators({cell for cells in draft.rows for cell in cells[PROBABILITY:]}, "\t")
    probability_parser, reward_parser = cache(parse_probability), cache(separators.parse_reward)
    rows, errors = {}, []

    def parse_cell(parser: Callable[[str], float], cell: str, index: int, column: int) -> float:
        try:
            return parser(cell) if cell else 0.0
        except InputError as error:
            errors.append(DraftError(_capitalize_message(error), [index], column))
            return 0.0

    for index, cells in enumerate(draft.rows):
        state, action, next_state, probability, reward = map(str.strip, cells)
        is_transition = next_state or probability or reward or (action and not state)
        if state in draft.terminal_states or not is_transition:
            continue
        if not state:
            errors.append(DraftError(_MISSING_STATE, [index], STATE))
        if not next_state:
            errors.append(DraftError(_MISSING_NEXT_STATE, [index], NEXT_STATE))
        if not probability:
            errors.append(DraftError(_MISSING_PROBABILITY, [index], PROBABILITY))
        rows[index] = Row(
            state,
            action or None,
            next_state,
            parse_cell(probability_parser, probability, index, PROBABILITY),
            parse_cell(reward_parser, reward, index, REWARD),
        )
    return rows, errors


def _find_missing_actions(rows: dict[int, Row]) -> list[DraftError]:
    """A terminal state's self-loop needs no action."""
    indices = [index for index, row in rows.items() if not row.action]
    if len(indices) in (0, len(rows)):
        return []
    nonterminal_states = {row.state for row in rows.values() if row.next_state != row.state or row.reward}
    indices = [index for index in indices if rows[index].state in nonterminal_states]
    return [DraftError(_MISSING_ACTION, indices, ACTION)] if indices else []


def _find_invalid_sums(rows: dict[int, Row], invalid_indices: set[int]) -> Iterator[DraftError]:
    """It skips a state-action pair with a row in `invalid_indices`, whose sum is undefined."""
    indices_by_state_action = defaultdict(list)
    for index, row in rows.items():
        indices_by_state_action[row.state, row.action].append(index)
    for (state, action), indices in indices_by_state_action.items():
        if invalid_indices.isdisjoint(indices):
            try:
                validate_probability_sum(state, action, [rows[index].probability for index in indices], [])
            except ProbabilitySumError as error:
                yield DraftError(error.diagnostic, indices, PROBABILITY)


def _apply_start_distribution(model: Model, draft: Draft) -> Model:
    """A single start state that is unknown (while it is retyped) or terminal falls back to the default."""
    probabilities = {
        name: parse_probability(text) for name, text in draft.start_probabilities.items() if text.strip()
    }
    notices = tuple(
        notice
        for notice in model.notices
        if isinstance(notice, Diagnostic) and notice.code in _RESCALING_CODES
    )
    state_indices = model.state_index_by_name
    if list(probabilities.values()) == [1]:
        (name,) = probabilities
        if name not in state_indices or model.terminal[state_indices[name]]:
            state = quote_value(name)
            message = t"No transition leaves {state}, so the first state stands in for it as the start."
            return replace(model, notices=(*notices, Diagnostic("start_state_replaced", message)))
    probabilities = {name: value for name, value in probabilities.items() if name in state_indices}
    start = parse_start_distribution(probabilities or None, state_indices, model.terminal)
    return replace(model, start=start, notices=notices)
