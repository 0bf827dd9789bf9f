"""The page's link parameters, which both `parse_parameters` and the edit handlers read.

`model` is the last valid model. `draft` is the table and `text` the model file, each as it was typed.
"""

from functools import partial

from sim.lessons.shared.episodes.editor import unpack_episode_text
from sim.lessons.shared.model_parameters import MDP_MODEL
from sim.lessons.your_model.draft import Draft
from sim.lessons.your_model.draft_encoding import decode_draft
from sim.mdp import Model
from sim.runtime.packing import PACKED_PREFIX, unpack_text
from sim.runtime.parameters import CustomParameter, IntegerParameter
from sim.runtime.query import QueryReader


def _parse_file_text(packed: str) -> str | None:
    return unpack_text("file", packed) if packed else None


def _validate_typed_text(typed_text: str) -> str:
    unpack_episode_text(typed_text)  # raises if it is packed and corrupt
    return typed_text


MODEL = MDP_MODEL
FILE_TEXT = CustomParameter("text", parser=_parse_file_text)
TYPED_TEXT = CustomParameter("typed", parser=_validate_typed_text)
PAGE_NUMBER = IntegerParameter("page", 1, minimum=1, maximum=10**6)


def create_draft_parameter(model: Model) -> CustomParameter[Draft]:
    return CustomParameter("draft", parser=partial(decode_draft, model))


def read_draft(reader: QueryReader) -> Draft:
    return reader.read(create_draft_parameter(reader.read(MODEL)))


def is_built_in_model(reader: QueryReader) -> bool:
    return not reader.read_text(MODEL).startswith(PACKED_PREFIX)


def read_edited_title(reader: QueryReader) -> str:
    """The title to save an edit under. A built-in's gets a suffix, so that menus can tell the two apart."""
    title = read_draft(reader).title
    return f"{title}, edited" if is_built_in_model(reader) else title


def normalize_title(title: str) -> str:
    return title.strip() or Model.title
