"""Request coalescing: identical concurrent requests share one computation."""

import asyncio
from collections import Counter
from collections.abc import Callable, Coroutine, Hashable
from typing import Any


class SharedTasks[Result]:
    def __init__(self) -> None:
        self._tasks: dict[Hashable, asyncio.Task[Result]] = {}
        self._waiter_counts = Counter[Hashable]()

    async def run_task(self, key: Hashable, compute: Callable[[], Coroutine[Any, Any, Result]]) -> Result:
        """Join the task for `key`, or start it. It is cancelled when its last waiter is."""
        if key not in self._tasks:
            self._tasks[key] = asyncio.create_task(compute())
        self._waiter_counts[key] += 1
        try:
            await asyncio.wait([self._tasks[key]])  # unlike a plain await, this does not cancel the task
            return self._tasks[key].result()
        finally:
            self._waiter_counts[key] -= 1
            if not self._waiter_counts[key]:
                del self._waiter_counts[key]
                self._tasks.pop(key).cancel()
