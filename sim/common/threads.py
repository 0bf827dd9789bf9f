"""A parallel map whose results are consumed in order."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from threading import Condition

THREAD_COUNT = min(os.process_cpu_count() or 1, 8)

_POOL = ThreadPoolExecutor(max(THREAD_COUNT - 1, 1), "blocks")


def map_ordered[Block, Result](
    blocks: Sequence[Block],
    produce: Callable[[Block], Result],
    consume: Callable[[Block, Result], None],
    thread_count: int,
) -> None:
    """Call `consume(block, produce(block))` for each block: `produce` in parallel, `consume` in order.

    Each thread holds at most one result. The calling thread is one of the workers, so the call makes
    progress even when the pool is busy with other calls.
    """
    pending_indices, condition = iter(range(len(blocks))), Condition()
    consumed_count, has_failed = 0, False

    def process_blocks() -> None:
        nonlocal consumed_count, has_failed
        try:
            for index in pending_indices:
                result = produce(blocks[index])
                with condition:
                    while consumed_count < index and not has_failed:
                        condition.wait()
                    if has_failed:
                        return
                    consume(blocks[index], result)
                    consumed_count += 1
                    condition.notify_all()
                del result  # free it before producing the next
        except BaseException:
            with condition:
                has_failed = True
                condition.notify_all()
            raise

    futures = [_POOL.submit(process_blocks) for _ in range(min(thread_count, len(blocks)) - 1)]
    try:
        process_blocks()
    finally:
        for future in futures:
            if not future.cancel():
                future.result()
