"""The player's protocol, for any transport: requests are decoded from JSON, and frames encoded to it.

Frames of one response share the lines of markup that they have in common, so a step costs little more
than what it changes.
"""

import json
import time
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, Literal, NamedTuple

from sim.common.errors import InputError
from sim.runtime.frames import Frame, FrameRenderer
from sim.runtime.links import replace_surrogates
from sim.runtime.query import Query

type Priority = Literal["interactive", "drag", "background", "prefetch"]

MAX_REQUEST_BYTES = 12_000_000  # the largest upload as base64, beside the largest link
BATCH_SECONDS = 0.02


class FrameRequest(NamedTuple):
    lesson: str
    queries: Iterable[Query]  # only a prefetch has more than one
    priority: Priority


class DownloadRequest(NamedTuple):
    lesson: str
    query: Query
    kind: str


def validate_request_size(byte_count: int) -> None:
    if byte_count > MAX_REQUEST_BYTES:
        megabytes = MAX_REQUEST_BYTES // 10**6
        raise InputError("request_too_large", t"This is larger than the {megabytes} MB that a page can take.")


def decode_frame_request(body: bytes) -> FrameRequest:
    """A request is for one `query`. A `prefetch` lists other queries by their differences from it."""
    match _parse_json(body):
        case {"lesson": str(lesson), "query": dict(query), "prefetch": list(diffs)}:
            return FrameRequest(lesson, (_decode_query(query, diff) for diff in diffs), "prefetch")
        case {"lesson": str(lesson), "query": dict(query), "priority": "drag" | "background" as priority}:
            return FrameRequest(lesson, [_decode_query(query, {})], priority)
        case {"lesson": str(lesson), "query": dict(query)}:
            return FrameRequest(lesson, [_decode_query(query, {})], "interactive")
    raise InputError("invalid_request", "The request needs a lesson and a query.")


def decode_download_request(body: bytes) -> DownloadRequest:
    match _parse_json(body):
        case {"lesson": str(lesson), "query": dict(query), "kind": str(kind)}:
            return DownloadRequest(lesson, _decode_query(query, {}), kind)
    raise InputError("invalid_request", "The request needs a lesson, a query and a kind.")


def handle_frame_request(request: FrameRequest) -> Iterator[str]:
    """Yield a line of JSON for every `BATCH_SECONDS` of work: its frames, and their new lines of markup."""
    queries, line_indices = iter(request.queries), dict[str, int]()
    renderer = FrameRenderer(request.lesson)
    while True:
        deadline, sent_line_count, frames = time.perf_counter() + BATCH_SECONDS, len(line_indices), []
        for query in queries:
            frames.append(_encode_frame(query, renderer.render_frame(query), line_indices))
            if time.perf_counter() > deadline:
                break
        if not frames:
            return
        batch = {"lines": list(islice(line_indices, sent_line_count, None)), "frames": frames}
        yield json.dumps(batch, separators=(",", ":")) + "\n"


def _encode_frame(query: Query, frame: Frame, line_indices: dict[str, int]) -> dict[str, Any]:
    return {
        "lines": [line_indices.setdefault(line, len(line_indices)) for line in str.split(frame.markup, "\n")],
        # Only the differences, since a query may hold a whole model.
        "changes": dict.fromkeys(query.keys() - frame.query.keys())
        | {key: value for key, value in frame.query.items() if query.get(key) != value},
        "lastStep": frame.last_step,
        "substepCount": frame.substep_count,
        "duration": frame.duration,
        "nextTimeSlice": frame.next_time_slice,
        "diagnostics": frame.diagnostics,
        "libraryUpdates": frame.library_updates,
    }


def _parse_json(body: bytes) -> Any:
    validate_request_size(len(body))
    try:
        return json.loads(body)
    except ValueError, RecursionError:
        raise InputError("invalid_request", "The request is not JSON.") from None


def _decode_query(base: dict[str, Any], changes: Any) -> dict[str, str]:
    if not isinstance(changes, dict):
        raise InputError("invalid_request", "A query is an object of parameters.")
    query = {key: value for key, value in (base | changes).items() if value is not None}
    if not all(isinstance(value, str) for value in query.values()):
        raise InputError("invalid_request", "A query's values are text.")
    return {replace_surrogates(key): replace_surrogates(value) for key, value in query.items()}
