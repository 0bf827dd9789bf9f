"""Simulated users for the load test. Each sends the requests that a browser would, one action at a time."""

import asyncio
import json
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Coroutine
from random import Random
from time import perf_counter
from typing import Any, Self

from aiohttp import ClientSession, TCPConnector
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

from sim.runtime.query import TIME_SLICE_KEY
from tests.support.frames import LESSON_PATHS

type Query = dict[str, str]
type EncodedFrame = dict[str, Any]  # see sim/runtime/handler.py

BACKGROUND_TIMEOUT_SECONDS = 4
MOVES_PER_DRAG = 30
MOVES_PER_SECOND = 60


class Client(ABC):
    """One user's connections. They include Streamlit's WebSocket, which both kinds of page keep open."""

    def __init__(self, port: int, rng: Random) -> None:
        self.rng = rng
        connector = TCPConnector(limit=6, keepalive_timeout=60)  # a browser's limits
        self.session = ClientSession(f"http://127.0.0.1:{port}", connector=connector, read_bufsize=2**22)
        self.widget_ids: dict[str, str] = {}
        self.fragment_id = ""
        self.drag_frame_hits: list[bool] = []  # for each move of a drag, whether a new frame was available
        self._tasks: set[asyncio.Task[Any]] = set()

    async def __aenter__(self) -> Self:
        self._socket = await self.session.ws_connect("/_stcore/stream", max_msg_size=0)
        self._script_finished = asyncio.Event()
        self.start_task(self._receive_messages())
        await self.rerun_script(BackMsg(rerun_script={}))
        return self

    async def __aexit__(self, *exception_info: object) -> None:
        for task in self._tasks:
            task.cancel()
        await self.session.close()

    def start_task[T](self, coroutine: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        task = asyncio.create_task(coroutine)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    async def rerun_script(self, message: BackMsg) -> None:
        self._script_finished.clear()
        await self._socket.send_bytes(message.SerializeToString())
        await asyncio.wait_for(self._script_finished.wait(), 120)

    @abstractmethod
    async def perform_action(self) -> float:
        """Perform one random action, and return the seconds from the end of its input to the response."""

    async def _receive_messages(self) -> None:
        async for socket_message in self._socket:
            message = ForwardMsg.FromString(socket_message.data)
            element = message.delta.new_element
            if (widget_type := element.WhichOneof("type")) in ("button", "slider"):
                self.widget_ids[widget_type] = getattr(element, widget_type).id
                self.fragment_id = message.delta.fragment_id
            if message.HasField("script_finished"):
                self._script_finished.set()


class BaselineClient(Client):
    async def perform_action(self) -> float:
        """A step or a drag is one rerun of the fragment."""
        message = BackMsg(rerun_script={"fragment_id": self.fragment_id})
        widget = message.rerun_script.widget_states.widgets.add()
        if self.rng.random() < 0.75:
            widget.id, widget.trigger_value = self.widget_ids["button"], True
        else:
            widget.id = self.widget_ids["slider"]
            widget.double_array_value.data.append(self.rng.randrange(101) / 100)
        start = perf_counter()
        await self.rerun_script(message)
        return perf_counter() - start


class AppClient(Client):
    """Steps (45%), samples (20%), drags γ (25%) or opens another lesson (10%).

    It prefetches as the player does, but also requests every step, which a browser would usually have cached.
    """

    async def __aenter__(self) -> Self:
        await super().__aenter__()
        self._background_lock = asyncio.Lock()
        await self._open_random_lesson()
        return self

    async def perform_action(self) -> float:
        uniform, start = self.rng.random(), perf_counter()
        if uniform < 0.25 and "gamma" in self.query:
            return await self._drag_gamma()
        if uniform > 0.9:
            await self._open_random_lesson()
        elif uniform < 0.45 and "episodes" in self.query:
            await self._update_query({"episodes": str(int(self.query["episodes"]) + 1), "step": "end"})
            self._prefetch_steps()
        else:
            await self._update_query(
                {"step": str((int(self.query.get("step", 0)) + 1) % (self.last_step + 1))}
            )
        return perf_counter() - start

    async def fetch_frame(self, changes: Query, priority: str = "interactive") -> EncodedFrame:
        batches = self._stream_batches(query=self.query | changes, priority=priority)
        [[frame]] = [batch async for batch in batches]
        return frame

    async def fetch_time_slices(self, time_slice: int, deadline: float) -> None:
        """Request time slices from `time_slice` on, until the frame is final or `deadline` passes."""
        async with self._background_lock:
            while time_slice and perf_counter() < deadline:
                frame = await self.fetch_frame({TIME_SLICE_KEY: str(time_slice)}, "background")
                time_slice = frame["nextTimeSlice"]

    async def _stream_batches(self, **request: object) -> AsyncIterator[list[EncodedFrame]]:
        async with self.session.post("/lab/frames", json={"lesson": self.lesson} | request) as response:
            response.raise_for_status()
            async for line in response.content:
                yield json.loads(line)["frames"]

    async def _open_random_lesson(self) -> None:
        self.lesson, self.query = self.rng.choice(LESSON_PATHS), {"seed": str(self.rng.randrange(10**6))}
        await self._update_query({})
        self._prefetch_steps()

    async def _update_query(self, changes: Query) -> None:
        frame = await self.fetch_frame(changes)
        merged = self.query | changes | frame["changes"]
        self.query = {key: value for key, value in merged.items() if value is not None}
        self.last_step = frame["lastStep"]
        if frame["nextTimeSlice"]:
            self.start_task(
                self.fetch_time_slices(frame["nextTimeSlice"], perf_counter() + BACKGROUND_TIMEOUT_SECONDS)
            )

    async def _drag_gamma(self) -> float:
        """A hover, then the moves. At most one request is in flight, and it is for the latest move."""
        start_tick = self.rng.randrange(MOVES_PER_DRAG, 101)
        ticks = sorted(range(101), key=lambda tick: abs(tick - start_tick))
        cached_gammas: set[str] = set()
        overrides = [{"gamma": str(tick / 100)} for tick in ticks]
        self.start_task(self._prefetch(overrides, perf_counter() + 1, cached_gammas))
        await asyncio.sleep(0.25)
        start, request = perf_counter(), None
        for move_number in range(1, MOVES_PER_DRAG + 1):
            await asyncio.sleep(start + move_number / MOVES_PER_SECOND - perf_counter())
            gamma = str((start_tick - move_number) / 100)
            has_response = bool(request and request.done())
            self.drag_frame_hits.append(gamma in cached_gammas or has_response)
            if has_response:
                request = None
            if gamma not in cached_gammas and move_number < MOVES_PER_DRAG and not request:
                request = self.start_task(self.fetch_frame({"gamma": gamma}, "drag"))
        if gamma not in cached_gammas:
            await self._update_query({"gamma": gamma})
        return max(perf_counter() - start - MOVES_PER_DRAG / MOVES_PER_SECOND, 0)

    def _prefetch_steps(self) -> None:
        current_step = int(self.query.get("step", 0))
        steps = range(max(current_step - 12, 0), min(current_step + 24, self.last_step) + 1)
        overrides = [{"step": str(step)} for step in steps]
        self.start_task(self._prefetch(overrides, perf_counter() + BACKGROUND_TIMEOUT_SECONDS, set()))

    async def _prefetch(self, overrides: list[Query], deadline: float, cached_gammas: set[str]) -> None:
        """Fetch the frame of each override of the query, and add its γ to `cached_gammas`."""
        async with self._background_lock:
            while overrides and perf_counter() < deadline:
                received_count = 0
                async for batch in self._stream_batches(query=self.query, prefetch=overrides):
                    received_count += len(batch)
                    cached_gammas.update(override.get("gamma", "") for override in overrides[:received_count])
                overrides = overrides[received_count:] if received_count else []
