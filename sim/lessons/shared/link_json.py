"""JSON as the value of a link parameter. A long value is packed."""

import json
from collections.abc import Mapping

from sim.runtime.packing import PACKED_PREFIX, pack_text, unpack_text

MAX_PLAIN_LENGTH = 400  # characters


def format_link_json(document: Mapping[str, object]) -> str:
    text = json.dumps(document, separators=(",", ":"), ensure_ascii=False) if document else ""
    return text if len(text) < MAX_PLAIN_LENGTH else pack_text(text)


def unpack_link_json(key: str, text: str) -> str:
    """The JSON text in `text`, which is the value of the link parameter `key`."""
    return unpack_text(key, text) if text.startswith(PACKED_PREFIX) else text or "{}"
