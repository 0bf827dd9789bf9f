"""Decode and validate input before a reader sees it."""

import re

from sim.common.diagnostics import Diagnostic
from sim.common.errors import InputError, quote_value
from sim.formats.text.errors import TextError

MAX_TEXT_BYTES = 500_000_000
# A code fence, or the delimiter row of a table.
_MARKDOWN_SYNTAX = re.compile(r"^ *(?:```\w*|\| ?:?-[-:| ]*)(?=\r?$)", re.MULTILINE)


def decode_text(content: bytes) -> str:
    """The text of a UTF-8 file, with or without a byte-order mark."""
    validate_text_size(len(content))
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        cause = Diagnostic(
            "invalid_utf8", 'the file is not UTF-8 text. Save it as "CSV UTF-8", or paste its cells.'
        )
        raise TextError(cause, content.count(b"\n", 0, error.start) + 1) from None


def validate_text_size(size: int) -> None:
    if size > MAX_TEXT_BYTES:
        megabytes = MAX_TEXT_BYTES // 10**6
        raise InputError("text_too_large", t"The text is larger than {megabytes} MB, which is the limit.")


def normalize_text(text: object) -> str:
    """Validate `text`, and remove a byte-order mark and Markdown syntax. Line numbers are preserved."""
    if not isinstance(text, str):
        value = quote_value(text)
        raise InputError("invalid_text_type", t"Expected text, not {value}.")
    validate_text_size(len(text))
    if "\0" in text:
        raise InputError(
            "null_characters",
            "This is not plain UTF-8 text, for it holds null characters. "
            'Save it as "CSV UTF-8", or paste its cells.',
        )
    if not text.isascii():
        try:
            text.encode()
        except UnicodeEncodeError as error:
            cause = Diagnostic("unpaired_surrogate", "half of a character is missing.")
            raise TextError(cause, text.count("\n", 0, error.start) + 1) from None
    text = text.removeprefix("\ufeff")
    if "```" in text or "|" in text:
        text = _MARKDOWN_SYNTAX.sub("", text)
    if not text or text.isspace():
        raise InputError("empty_text", "The text is empty.")
    return text
