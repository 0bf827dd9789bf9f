"""The order in which a busy server runs requests."""

import asyncio
import threading
import time
from functools import partial
from types import SimpleNamespace

from sim.server import scheduler as scheduler_module
from sim.server.scheduler import BACKOFF_QUEUE_LIMIT, RequestScheduler
from tests.support.coroutines import run_coroutine


def test_clicks_run_before_queued_drags(monkeypatch):
    monkeypatch.setattr(scheduler_module, "QUANTUM_SECONDS", 60)
    order = []

    async def send_requests():
        scheduler, names = RequestScheduler(), ["drag 1", "drag 2", "drag 3", "click 1", "click 2"]
        await asyncio.gather(
            *(scheduler.run_interactive(partial(order.append, x), "drag" in x) for x in names)
        )

    run_coroutine(send_requests())
    assert order == ["drag 1", "click 1", "click 2", "drag 2", "drag 3"]


def test_a_slow_request_does_not_block_the_next():
    async def send_requests():
        scheduler, next_started = RequestScheduler(), threading.Event()
        slow_request = scheduler.run_interactive(lambda: next_started.wait(30), False)
        return await asyncio.gather(slow_request, scheduler.run_interactive(next_started.set, False))

    assert run_coroutine(send_requests())[0] is True


def test_background_work_backs_off_after_a_long_queue(monkeypatch):
    sleep_seconds = []
    monkeypatch.setattr(scheduler_module, "BACKOFF_SECONDS", 600)
    clock = SimpleNamespace(monotonic=lambda: 0, sleep=sleep_seconds.append)
    monkeypatch.setattr(scheduler_module, "time", clock)

    async def send_requests():
        scheduler = RequestScheduler()
        for click_count in (BACKOFF_QUEUE_LIMIT, BACKOFF_QUEUE_LIMIT + 1):
            await asyncio.gather(*(scheduler.run_interactive(list, False) for _ in range(click_count)))
            await scheduler.run_background(list)

    run_coroutine(send_requests())
    assert sleep_seconds == [0, 600]


def test_an_interactive_request_stops_prefetch_but_not_background_work():
    async def send_requests():
        scheduler, may_finish = RequestScheduler(), threading.Event()

        def prefetch_items(timeout):
            return list(scheduler.iterate_while_idle("ab", time.monotonic() + timeout))

        interactive = asyncio.create_task(scheduler.run_interactive(lambda: may_finish.wait(30), False))
        await asyncio.sleep(0)
        while_busy = prefetch_items(0.01), await scheduler.run_background(lambda: "time slice")
        may_finish.set()
        await interactive
        return while_busy, prefetch_items(30)

    assert run_coroutine(send_requests()) == (([], "time slice"), ["a", "b"])
