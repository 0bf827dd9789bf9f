"""The size limits of a link. They are checked before an edit replaces the user's work."""

from sim.common.cache import memoize
from sim.common.errors import InputError
from sim.formats import model_to_json
from sim.lessons.shared.episodes.editor import MAX_EDITABLE_LENGTH
from sim.lessons.shared.model_parameters import MAX_STATES
from sim.mdp import Model
from sim.runtime.packing import MAX_UNPACKED_BYTES, pack_text

MAX_ROWS = 150_000
MAX_PACKED_LENGTH = 1_500_000  # characters; a browser's URL holds 2 million
MAX_TEXT_AREA_LENGTH = 100_000  # characters; a longer text is parsed, but not displayed


def validate_row_count(row_count: int) -> None:
    if row_count > MAX_ROWS:
        raise InputError(
            "too_many_rows", t"This has {row_count:,} rows; a page takes {MAX_ROWS:,}. Python takes more."
        )


@memoize
def encode_model(model: Model) -> str:
    """The value of the link parameter `model`."""
    if (state_count := len(model.states)) > MAX_STATES:
        raise InputError(
            "too_many_states",
            t"This has {state_count:,} states; a page takes {MAX_STATES:,}. Python takes more.",
        )
    validate_row_count(len(model.state_indices))
    return encode_text(model_to_json(model, compact=True))


def encode_episodes(text: str) -> str:
    """The value of the link parameter `typed`."""
    return encode_text(text) if len(text) > MAX_EDITABLE_LENGTH else text


def encode_text(text: str) -> str:
    """`pack_text`, but it raises `InputError` for a `text` that no link could hold or unpack."""
    byte_count, max_bytes = len(text.encode()), MAX_UNPACKED_BYTES - 1
    if byte_count > max_bytes:
        raise InputError(
            "text_too_large",
            t"This has {byte_count:,} bytes once it is written out for a link; a page takes {max_bytes:,}. "
            t"Python takes more.",
        )
    packed = pack_text(text)
    if (length := len(packed)) > MAX_PACKED_LENGTH:
        raise InputError(
            "link_too_long",
            t"This has {length:,} characters once it is packed into a link; "
            t"a page takes {MAX_PACKED_LENGTH:,}. Python takes more.",
        )
    return packed
