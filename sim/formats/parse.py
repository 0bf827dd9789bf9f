"""Detect a text's format and call its reader. Nothing here opens a file, so untrusted text is safe."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from sim.common.diagnostics import Diagnostic
from sim.common.errors import InputError
from sim.formats.episodes.log.reader import LOG_ROLES, parse_log
from sim.formats.episodes.notation.reader import parse_notation
from sim.formats.models.edge_list import OPTIONAL_ROLES, REQUIRED_ROLES, parse_edge_list
from sim.formats.models.matrix.reader import parse_matrix
from sim.formats.models.model_json import parse_model_json
from sim.formats.tables.header import Header, find_header
from sim.formats.tables.printed import normalize_table_text, validate_not_truncated
from sim.formats.tables.table import iterate_rows
from sim.formats.text.cells import try_parse_number
from sim.formats.text.decoding import normalize_text
from sim.formats.text.errors import TextError
from sim.formats.text.spreadsheet import parse_name
from sim.mdp import Model, validate_model
from sim.mdp.episodes import Episodes

_JSON = re.compile(r'\s*\{\s*["}\n]|(?s:.{0,500})"bellmanlab-model"')
_TUPLE_LINE = re.compile(r"^ *\((.*)\)[ ,]*(?=\r?$)", re.MULTILINE)
_MAX_SAMPLE_ROWS = 20
_MAX_SAMPLE_CHARACTERS = 20_000


def parse_model(text: str) -> Model:
    """Parse a model. The format is detected from the content, and no file is opened.

    Parameters
    ----------
    text : str
        An edge list, a transition matrix, or the JSON that `model_to_json` writes.

    Returns
    -------
    Model
        Its `notices` list what was inferred.

    Raises
    ------
    InputError
        If `text` is not a valid model. An error at a known location has `line`, `column` and `cause`.
    """
    text = normalize_text(text)
    if _JSON.match(text):
        return parse_model_json(text)
    validate_not_truncated(text)
    text = normalize_table_text(text)
    header = find_header(text, (*REQUIRED_ROLES, *OPTIONAL_ROLES))
    return _parse_model_table(text, header) if header else parse_matrix(text)


def parse_episodes(text: str, model: Model | None = None, layout: str | None = None) -> Episodes:
    """Parse episodes. The format is detected from the content, and no file is opened.

    Parameters
    ----------
    text : str
        A log with one time step per row, or one episode per line, such as ``A,0,B,1``.
    model : Model, optional
        Supplies omitted rewards and actions, the terminal states and the order of the states.
    layout : {"state,reward", "state,action,reward", "state", "state,action"}, optional
        The fields of each time step in a line, or their initials. By default it is inferred.

    Returns
    -------
    Episodes
        Its `notices` list what was inferred.

    Raises
    ------
    InputError
        If `text` is invalid or ambiguous, or names a state or action that `model` lacks. An error at a
        known location has `line`, `column` and `cause`.
    """
    text = normalize_text(text)
    model = None if model is None else validate_model(model)
    if _JSON.match(text):
        raise InputError(
            "json_as_episodes", "This is JSON. Episodes are read from a log, or one a line as in A,0,B,1."
        )
    table_text = normalize_table_text(text)
    header = find_header(table_text, (*LOG_ROLES, "probability"))
    if not header or (model and {*header.headings} <= {"", *model.states, *model.actions}):
        return parse_notation(text, model, layout)
    if "probability" in header.roles and "episode" not in header.roles:
        cause = Diagnostic(
            "model_as_episodes", "this table has probabilities, so it is a model and not episodes."
        )
        raise TextError(cause, header.line_number)
    validate_not_truncated(text)
    if header.headings[0].startswith("(") and header.headings[-1].endswith(")"):  # such as (s, a, s′, r)
        table_text = _TUPLE_LINE.sub(r"\1", table_text)
        header = find_header(table_text, LOG_ROLES) or header
    return parse_log(table_text, header, model)


def _parse_model_table(text: str, header: Header) -> Model:
    """Parse an edge list or a matrix. The rows decide, because states such as S and R resemble headings."""
    rows = list(islice(filter(any, _iterate_sample_rows(text, header)), _MAX_SAMPLE_ROWS))
    has_non_numeric_cells = any(cell and try_parse_number(cell) is None for row in rows for cell in row[1:])
    headings = {heading.casefold() for heading in header.headings if heading}
    has_row_labels = any(cell.casefold() in headings for row in rows for cell in row)
    if {*REQUIRED_ROLES} <= {*header.roles}:
        is_matrix = has_row_labels and not has_non_numeric_cells
        return parse_matrix(text) if is_matrix else parse_edge_list(text, header)
    try:
        return parse_matrix(text)
    except InputError:
        if has_row_labels or not {"action", "next_state", "probability"} & {*header.roles}:
            raise
    return parse_edge_list(text, header)  # raises an error that names the missing column


def _iterate_sample_rows(text: str, header: Header) -> Iterator[list[str]]:
    excerpt = text[header.body_offset : header.body_offset + _MAX_SAMPLE_CHARACTERS]
    with suppress(TextError):  # the excerpt may end inside quotes
        for _, cells in iterate_rows(excerpt, header.delimiter):
            yield [parse_name(cell) for cell in cells]
