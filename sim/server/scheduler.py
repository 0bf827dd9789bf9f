"""Request priorities within one interpreter: interactive frames, then background work and prefetch."""

import asyncio
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from typing import Literal

from anyio import CapacityLimiter, to_thread

from sim.common.cancellation import CHECKPOINT, Cancelled
from sim.server.process import STOPPING

type Pool = Literal["interactive", "prefetch", "background", "recording", "file"]

POOL_SIZES: dict[Pool, int] = {"interactive": 16, "prefetch": 2, "background": 1, "recording": 4, "file": 8}
QUANTUM_SECONDS = 0.03  # how long an interactive request runs alone
MAX_PAUSE_SECONDS = 0.1  # background work slows down under load, but never starves
PREFETCH_QUEUE_LIMIT = 2  # with more interactive requests than this, prefetch is dropped
BACKOFF_QUEUE_LIMIT = 8  # with more than this, background work backs off
BACKOFF_SECONDS = 1.0


class RequestScheduler:
    def __init__(self) -> None:
        self._interactive_count, self._backoff_deadline = 0, 0.0
        self._interactive_lock, self._drag_lock = asyncio.Lock(), asyncio.Lock()
        self._idle = threading.Event()
        self._idle.set()
        self._limiters = {pool: CapacityLimiter(size) for pool, size in POOL_SIZES.items()}

    @property
    def is_busy(self) -> bool:
        return self._interactive_count > PREFETCH_QUEUE_LIMIT

    async def run_in_pool[T](self, pool: Pool, work: Callable[[], T]) -> T:
        return await to_thread.run_sync(work, limiter=self._limiters[pool])

    async def run_interactive[T](self, work: Callable[[], T], is_drag: bool) -> T:
        """Run requests serially: under the GIL, concurrent rendering raises the latency of every request.

        A request that outlasts its quantum continues concurrently. All drags share one slot in the queue.
        """
        self._update_interactive_count(1)
        try:
            async with self._drag_lock if is_drag else nullcontext(), self._interactive_lock:
                task = asyncio.create_task(self.run_in_pool("interactive", work))
                await asyncio.wait([task], timeout=QUANTUM_SECONDS)
            return await task
        finally:
            self._update_interactive_count(-1)

    async def run_background[T](self, work: Callable[[], T]) -> T:
        """Run one time slice of long work, after any backoff."""

        def run_after_pause() -> T:
            time.sleep(max(self._backoff_deadline - time.monotonic(), 0))
            self._idle.wait(MAX_PAUSE_SECONDS)
            return work()

        return await self.run_in_pool("background", run_after_pause)

    async def run_cancellable[T](self, pool: Pool, work: Callable[[], T]) -> T:
        """Run a download. At its checkpoints it yields to interactive requests, and ends with this task."""
        is_abandoned, next_pause_time = False, 0.0

        def pause_or_cancel() -> None:
            nonlocal next_pause_time
            if is_abandoned or STOPPING.is_set():
                raise Cancelled
            if time.monotonic() > next_pause_time:
                self._idle.wait(MAX_PAUSE_SECONDS)
                next_pause_time = time.monotonic() + QUANTUM_SECONDS

        def run_work() -> T:
            with CHECKPOINT.set(pause_or_cancel):
                pause_or_cancel()
                return work()

        try:
            return await to_thread.run_sync(run_work, abandon_on_cancel=True, limiter=self._limiters[pool])
        finally:
            is_abandoned = True

    def iterate_while_idle[T](self, items: Iterable[T], deadline: float) -> Iterator[T]:
        """Yield each item once no interactive request is running, and none after `deadline`."""
        for item in items:
            timeout = deadline - time.monotonic()
            if timeout < 0 or not self._idle.wait(timeout):
                return
            yield item

    def _update_interactive_count(self, change: int) -> None:
        self._interactive_count += change
        if self._interactive_count > BACKOFF_QUEUE_LIMIT:
            self._backoff_deadline = time.monotonic() + BACKOFF_SECONDS
        (self._idle.clear if self._interactive_count else self._idle.set)()
