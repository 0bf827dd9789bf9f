"""The link parameter `draft`: packed JSON that holds only the differences from the model.

A run of the model's own rows is stored as the index range [start, stop], and any other row as its cells.
"""

import json

from sim.common.cache import memoize
from sim.common.errors import InputError
from sim.lessons.your_model.draft import Cells, Draft, create_draft
from sim.lessons.your_model.limits import encode_text, validate_row_count
from sim.mdp import Model
from sim.runtime.packing import unpack_text


def encode_draft(draft: Draft) -> str:
    """The empty string if `draft` equals the unedited draft of its model."""
    unedited = create_draft(draft.base_model)
    if _get_content(draft) == _get_content(unedited):
        return ""
    row_indices = {cells: index for index, cells in enumerate(unedited.rows)}
    segments: list[Cells | list[int]] = []
    for cells in draft.rows:
        index = row_indices.get(cells)
        if index is None:
            segments.append(cells)
        elif segments and isinstance(segments[-1], list) and segments[-1][1] == index:
            segments[-1][1] += 1
        else:
            segments.append([index, index + 1])
    document = {
        "title": draft.title,
        "rows": segments,
        "start": draft.start_probabilities,
        "ends": sorted(draft.terminal_states),
    }
    return encode_text(json.dumps(document, ensure_ascii=False, separators=(",", ":")))


def decode_draft(model: Model, packed: str) -> Draft:
    """Invert `encode_draft`."""
    return _unpack_draft(model, packed) if packed else create_draft(model)


@memoize
def _unpack_draft(model: Model, packed: str) -> Draft:
    text = unpack_text("table", packed)
    try:
        document = json.loads(text)
        json.dumps(document, ensure_ascii=False).encode()  # rejects a lone surrogate
    except ValueError, RecursionError:
        raise _create_format_error() from None
    match document:
        case {"title": str(title), "rows": list(segments), "start": dict(start), "ends": list(terminal)} if (
            all(isinstance(value, str) for value in (*start.values(), *terminal))
        ):
            return Draft(model, title, _expand_segments(model, segments), start, frozenset(terminal))
    raise _create_format_error()


def _expand_segments(model: Model, segments: list[object]) -> tuple[Cells, ...]:
    model_rows = create_draft(model).rows
    rows: list[Cells] = []
    for segment in segments:
        match segment:
            case [int(start), int(stop)]:
                rows += model_rows[start:stop]
            case [str(), str(), str(), str(), str()]:
                rows.append(tuple(segment))
            case _:
                raise _create_format_error()
        validate_row_count(len(rows))
    return tuple(rows)


def _get_content(draft: Draft) -> tuple[object, ...]:
    return draft.title, draft.rows, draft.start_probabilities, draft.terminal_states


def _create_format_error() -> InputError:
    return InputError("damaged_draft", "The table in this link is damaged.")
