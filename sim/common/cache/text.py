"""A cache for the fragments of markup that a frame looks up thousands of times."""

from collections.abc import Callable, Hashable

MAX_CACHED_LENGTH = 300  # characters; with a maximum entry count, it bounds a cache outside the byte budget
_MAX_ENTRY_COUNT = 8192


class TextCache[Key: Hashable](dict[Key, str]):
    """`cache[key]` is `format_text(key)`. A hit is a plain dictionary lookup.

    Only short results are stored, so a result must be at least as long as the text in its key.
    """

    def __init__(self, format_text: Callable[[Key], str]) -> None:
        self._format_text = format_text

    def __missing__(self, key: Key) -> str:
        text = self._format_text(key)
        if len(text) < MAX_CACHED_LENGTH:
            if len(self) >= _MAX_ENTRY_COUNT:
                self.clear()
            self[key] = text
        return text
