"""Links, in the format that the player also reads and writes."""

from collections.abc import Mapping
from urllib.parse import parse_qsl, urlencode, urlsplit

from sim.common.errors import InputError, create_unknown_name_error, quote_value
from sim.runtime.catalog import CATALOG


def parse_link(link: str) -> tuple[str, dict[str, str]]:
    """The lesson's path and the query of a link. The link may name any server, or none."""
    try:
        parts = urlsplit(link.strip())
    except ValueError:
        raise InputError("invalid_link", t"{quote_value(link)} is not a link.") from None
    path = parts.path.rstrip("/").rpartition("/")[2].removeprefix(".")
    if path not in CATALOG:
        raise create_unknown_name_error("lesson", path, filter(None, CATALOG))
    # Long values are in the fragment, which servers' limits on URL length do not apply to.
    fragment = parts.fragment if "=" in parts.fragment else ""
    return path, dict(parse_qsl(f"{parts.query}&{fragment}", keep_blank_values=True))


def format_link(path: str, query: Mapping[str, str | float]) -> str:
    """A link relative to the app, for an `href` that the player follows."""
    return f"{path or './'}?{urlencode(query)}".removesuffix("?")


def normalize_link(link: str) -> str:
    """The same link, relative to the app."""
    return format_link(*parse_link(link))


def replace_surrogates(text: str) -> str:
    """JSON can carry a lone surrogate, which no link or page could encode."""
    return text if text.isascii() else text.encode(errors="replace").decode()
