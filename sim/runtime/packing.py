"""Whole files as the value of one link parameter."""

import base64
import zlib
from contextlib import suppress
from pathlib import PurePosixPath

from sim.common.errors import InputError
from sim.formats import decode_text

PACKED_PREFIX = "~"
MAX_UNPACKED_BYTES = 20_000_000  # a model's JSON is several times the size of its CSV file


def pack_text(text: str) -> str:
    return PACKED_PREFIX + base64.urlsafe_b64encode(zlib.compress(text.encode(), 9)).decode().rstrip("=")


def unpack_text(name: str, packed: str) -> str:
    """Invert `pack_text`. `name` says what the text is, for the error message."""
    decompressor = zlib.decompressobj()
    with suppress(zlib.error, ValueError):
        content = decompressor.decompress(base64.urlsafe_b64decode(packed[1:] + "=="), MAX_UNPACKED_BYTES)
        if decompressor.eof:
            return content.decode()
    megabytes = MAX_UNPACKED_BYTES // 10**6
    raise InputError(
        "damaged_link",
        t"The {name} in this link is cut short, damaged or over {megabytes} MB. Copy the whole link again.",
    )


def decode_upload(upload: str) -> str:
    """The text of a file, which the player sends as base64, a colon and the file's name."""
    try:
        content = base64.b64decode(upload.partition(":")[0])
    except ValueError:
        raise InputError("damaged_upload", "The file did not arrive whole. Choose it again.") from None
    return decode_text(content)


def parse_upload_stem(upload: str) -> str:
    """The name of an uploaded file, without its suffix."""
    return PurePosixPath(upload.partition(":")[2]).stem
