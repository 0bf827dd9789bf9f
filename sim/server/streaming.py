"""The body of a streamed response."""

from collections.abc import AsyncIterator, Awaitable, Callable


async def start_stream(read_chunk: Callable[[], Awaitable[bytes]]) -> AsyncIterator[bytes]:
    """The chunks up to an empty one. The first is read now, so that an error can still set the status."""
    first_chunk = await read_chunk()

    async def iterate_chunks() -> AsyncIterator[bytes]:
        yield first_chunk
        while chunk := await read_chunk():
            yield chunk

    return iterate_chunks()
