"""Downloads: generated in the background, sent as they are written, and dropped when the client leaves."""

import asyncio
import codecs
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from starlette.responses import Response, StreamingResponse
from starlette.types import Receive, Scope, Send

from sim.common.cancellation import Cancelled
from sim.export.downloads import create_download
from sim.runtime.handler import decode_download_request
from sim.runtime.lesson import File
from sim.server.scheduler import Pool, RequestScheduler
from sim.server.shared_tasks import SharedTasks
from sim.server.streaming import start_stream

_SHARED_FILES = SharedTasks[File]()


class _CancellableResponse(StreamingResponse):
    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Returning early closes the connection, so that the browser discards the partial file."""
        with suppress(Cancelled, asyncio.CancelledError):
            await super().__call__(scope, receive, send)


async def create_file_response(scheduler: RequestScheduler, body: bytes) -> Response:
    request = decode_download_request(body)
    # Separate pools, so that no short download waits for a long one.
    pool: Pool = "recording" if request.kind == "export.html" else "file"
    generate = partial(scheduler.run_cancellable, pool, partial(create_download, *request))
    # A table's rows are an iterator, which only one response can consume.
    file = await (generate() if request.kind == "export.csv" else _SHARED_FILES.run_task(body, generate))
    read_chunk = partial(scheduler.run_cancellable, "file", partial(next, _encode_chunks(file), b""))
    chunks = await start_stream(read_chunk)
    headers = {"X-File-Name": file.name, "X-Accel-Buffering": "no"}
    return _CancellableResponse(chunks, media_type="application/octet-stream", headers=headers)


def _encode_chunks(file: File) -> Iterator[bytes]:
    """Without a byte-order mark, Excel reads a CSV file in the system's code page."""
    return codecs.iterencode(file.chunks, "utf-8-sig" if file.name.endswith(".csv") else "utf-8", "replace")
