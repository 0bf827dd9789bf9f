"""Frames over HTTP: gzipped JSON lines, each sent as soon as it is rendered.

A browser that is busy with a drag is slow to send another request, so one prefetch streams many frames.
"""

import time
import zlib
from collections.abc import Iterator
from functools import partial

from starlette.responses import Response, StreamingResponse

from sim.runtime.handler import FrameRequest, decode_frame_request, handle_frame_request
from sim.server.scheduler import RequestScheduler
from sim.server.shared_tasks import SharedTasks
from sim.server.streaming import start_stream

PREFETCH_SECONDS = 0.5  # then the player sends a new request, for what it needs by that time
HEADERS = {
    "Content-Type": "application/x-ndjson",
    "Content-Encoding": "gzip",
    "X-Accel-Buffering": "no",  # or nginx would buffer the whole response
}
_SHARED_FRAMES = SharedTasks[bytes]()


async def create_frame_response(scheduler: RequestScheduler, body: bytes) -> Response:
    request = decode_frame_request(body)
    if request.priority == "prefetch":
        return await _create_prefetch_response(scheduler, request)

    def render_content() -> bytes:
        return b"".join(_compress_frames(request, level=1))  # the fastest level, since a user is waiting

    if request.priority == "background":
        schedule = partial(scheduler.run_background, render_content)
    else:
        schedule = partial(scheduler.run_interactive, render_content, request.priority == "drag")
    return Response(await _SHARED_FRAMES.run_task(body, schedule), headers=HEADERS)


async def _create_prefetch_response(scheduler: RequestScheduler, request: FrameRequest) -> Response:
    """As many of the frames as the server has idle time for, which under load may be none."""
    if scheduler.is_busy:
        return Response()
    queries = scheduler.iterate_while_idle(request.queries, time.monotonic() + PREFETCH_SECONDS)
    chunks = _compress_frames(request._replace(queries=queries), level=4)
    read_chunk = partial(scheduler.run_in_pool, "prefetch", partial(next, chunks, b""))
    return StreamingResponse(await start_stream(read_chunk), headers=HEADERS)


def _compress_frames(request: FrameRequest, level: int) -> Iterator[bytes]:
    compressor = zlib.compressobj(level, wbits=16 + zlib.MAX_WBITS)
    for line in handle_frame_request(request):
        yield compressor.compress(line.encode()) + compressor.flush(zlib.Z_SYNC_FLUSH)
    yield compressor.flush()
