"""The native model format: versioned JSON that preserves every field."""

import json
import re
from typing import Any

import numpy as np

from sim.common.diagnostics import Diagnostic
from sim.common.errors import InputError, create_unknown_name_error, quote_value
from sim.formats.text.cells import simplify_number, try_parse_number
from sim.formats.text.errors import TextError
from sim.mdp import Model

FORMAT_NAME = "bellmanlab-model"
FORMAT_VERSION = 1
_TYPES_BY_KEY: dict[str, type | tuple[type, ...]] = {
    "format": str,
    "version": int,
    "title": str,
    "credit": str,
    "states": list,
    "start": (str, dict, type(None)),
    "positions": dict,
    "grid": bool,
    "transitions": list,
}


def parse_model_json(text: str) -> Model:
    document = parse_json(text)
    _validate_document(document)
    rows = [_parse_transition(row_number, row) for row_number, row in enumerate(document["transitions"], 1)]
    start = document.get("start", rows[0][0] if rows else None)
    if isinstance(start, dict):
        start = {state: _coerce_number(probability) for state, probability in start.items()}
    options = {
        key: document[key] for key in ("states", "title", "credit", "positions", "grid") if key in document
    }
    model = Model.from_rows(rows, start=start, **options)
    if re.search("[\ud800-\udfff]", "".join([model.title, model.credit, *model.states, *model.actions])):
        raise InputError(
            "json_unpaired_surrogate", "The JSON holds a \\u escape that is only half of a character."
        )
    if "states" in document and (undeclared_states := model.states[len(set(document["states"])) :]):
        detail = create_unknown_name_error("state", undeclared_states[0], document["states"]).diagnostic
        raise InputError(
            "json_undeclared_state", t'"transitions" names a state that "states" lacks. {detail}'
        )
    return model


def model_to_json(model: Model, compact: bool = False) -> str:
    """Format a model as JSON.

    Parameters
    ----------
    model : Model
    compact : bool, default False
        Omit all whitespace, as links do. By default each transition is on its own line.

    Returns
    -------
    str
        JSON that `parse_model` reads. It preserves the start distribution, title, credit and positions.
    """
    metadata: dict[str, object] = {"format": FORMAT_NAME, "version": FORMAT_VERSION, "title": model.title}
    if model.credit:
        metadata["credit"] = model.credit
    metadata |= {"states": model.states, "start": _serialize_start(model)}
    if model.positions:
        metadata["positions"] = {
            state: [simplify_number(float(coordinate)) for coordinate in position]
            for state, position in model.positions.items()
        }
    if model.grid:
        metadata["grid"] = True
    rows = [
        [state, action, next_state, simplify_number(probability), simplify_number(reward)]
        for state, action, next_state, probability, reward in model.rows
    ]
    if compact:
        return json.dumps(metadata | {"transitions": rows}, ensure_ascii=False, separators=(",", ":"))
    encode = json.JSONEncoder(ensure_ascii=False).encode
    metadata_lines = "".join(f'  "{key}": {encode(value)},\n' for key, value in metadata.items())
    transition_lines = ",\n".join(f"    {encode(row)}" for row in rows)
    return f'{{\n{metadata_lines}  "transitions": [\n{transition_lines}\n  ]\n}}\n'


def parse_json(text: str) -> Any:
    """Parse any JSON value. Raises InputError for invalid syntax or a duplicate key."""
    try:
        return json.loads(text, object_pairs_hook=_build_object)
    except json.JSONDecodeError as error:
        reason = error.msg
        cause = Diagnostic("invalid_json", t"this is not valid JSON ({reason}).")
        raise TextError(cause, error.lineno, error.colno) from None
    except InputError:  # a subclass of ValueError
        raise
    except ValueError:
        raise InputError("json_number_too_long", "The JSON holds a number of thousands of digits.") from None
    except RecursionError:
        raise InputError("json_too_deep", "The JSON is nested too deeply.") from None


def _serialize_start(model: Model) -> str | dict[str, float] | None:
    """The only start state, or None if the distribution is uniform, or {state: probability}."""
    probabilities = {model.states[index]: float(model.start[index]) for index in np.flatnonzero(model.start)}
    if len(probabilities) == 1:
        return next(iter(probabilities))
    is_uniform = np.array_equal(model.start, ~model.terminal / np.count_nonzero(~model.terminal))
    return None if is_uniform else probabilities


def _build_object(pairs: list[tuple[str, object]]) -> dict[str, object]:
    members: dict[str, object] = {}
    for name, value in pairs:
        if name in members:
            key = quote_value(name)
            raise InputError("json_duplicate_key", t"The JSON gives the key {key} twice.")
        members[name] = value
    return members


def _validate_document(document: Any) -> None:
    if not isinstance(document, dict) or document.get("format") != FORMAT_NAME:
        raise InputError(
            "json_unknown_format",
            t'This JSON is not a Bellman Lab model, which has "format": "{FORMAT_NAME}".',
        )
    if isinstance(document.get("version"), int) and document["version"] > FORMAT_VERSION:
        version = quote_value(document["version"])
        raise InputError(
            "json_newer_version",
            t"This model has version {version}, and this Bellman Lab reads version {FORMAT_VERSION}. "
            t"Update Bellman Lab to open it.",
        )
    for key, value in document.items():
        if key not in _TYPES_BY_KEY:
            raise create_unknown_name_error("key", key, _TYPES_BY_KEY)
        if not isinstance(value, _TYPES_BY_KEY[key]):
            raise _create_type_error(key, quote_value(value))
    if document.get("version") != FORMAT_VERSION:
        raise InputError("json_missing_version", t'The model needs "version": {FORMAT_VERSION}.')
    if "transitions" not in document:
        raise InputError(
            "json_missing_transitions",
            'The model needs "transitions": a list of [state, action, next state, probability, reward].',
        )


def _create_type_error(key: str, value: str) -> InputError:
    messages = {
        "version": t'"version" must be a whole number, not {value}.',
        "states": t'"states" must be a list of names, not {value}.',
        "start": t'"start" must be a state, {{state: probability}} or null, not {value}.',
        "positions": t'"positions" must be {{state: [x, y]}}, not {value}.',
        "grid": t'"grid" must be true or false, not {value}.',
        "transitions": t'"transitions" must be a list of [state, action, next state, probability, reward], '
        t"not {value}.",
    }
    if key in messages:
        return InputError(f"json_invalid_{key}", messages[key])
    return InputError("json_invalid_string", t'"{key}" must be text, not {value}.')


def _parse_transition(row_number: int, row: object) -> list[Any]:
    if not isinstance(row, list) or len(row) != 5:
        raise InputError(
            "json_invalid_row",
            t"Row {row_number}: a row is [state, action or null, next state, probability, reward].",
        )
    if type(row[3]) in (int, float) and type(row[4]) in (int, float):
        return row
    return [*row[:3], _coerce_number(row[3]), _coerce_number(row[4])]


def _coerce_number(value: Any) -> Any:
    """Convert text such as "1/3" to a number. Model rejects any other value that is not a number."""
    if isinstance(value, bool):
        return json.dumps(value)  # as text, because Model would accept a bool as 0 or 1
    number = try_parse_number(value) if isinstance(value, str) else None
    return value if number is None else number
