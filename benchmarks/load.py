"""How many concurrent users one server supports, on loopback. Each user acts every 5 s."""

import asyncio
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack
from random import Random

import numpy as np
import uvloop

from benchmarks.clients import AppClient, BaselineClient, Client
from benchmarks.measurement import Result
from benchmarks.servers import BASELINE_NAME, create_baseline_server, measure_resident_megabytes
from sim.common.threads import THREAD_COUNT
from tests.support.server import Server, build_app_command

ACTION_INTERVAL_SECONDS = 5.0
MAX_P95_LATENCY_MS = 250.0
CLIENT_COUNTS = (40, 100, 150, 200, 250, 300, 350, 400, 500, 600, 800, 900, 1000, 1250, 1500, 1750, 2000)
CLASSROOM_COMMAND = build_app_command(THREAD_COUNT)
LARGEST_EXPERIMENT_QUERY = {"model": "student_mrp", "runs": "10000", "episodes": "1000"}


def measure_capacity() -> list[Result]:
    with create_baseline_server() as server:
        baseline_capacity = _find_max_client_count(server, BaselineClient)
    with Server() as server:
        single_worker_capacity = _find_max_client_count(server, AppClient)
        latency_ms = _measure_p95_latency(server, AppClient, 30, 30)
        contended_latency_ms = _measure_latency_during_largest_experiment(server)
    with Server(CLASSROOM_COMMAND) as server:
        capacity = _find_max_client_count(server, AppClient)
    capacities = {
        f"Capacity at a 95th-percentile latency of {MAX_P95_LATENCY_MS:.0f} ms": capacity,
        "The same, with one worker": single_worker_capacity,
    }
    return [
        *(
            Result(task, count, "students", BASELINE_NAME, baseline_capacity, is_higher_better=True)
            for task, count in capacities.items()
        ),
        Result("95th-percentile latency, 30 students and one worker", latency_ms, "ms"),
        Result("The same, while one more runs the largest experiment", contended_latency_ms, "ms"),
    ]


def measure_soak_memory(minutes: int = 20, client_count: int = 40) -> Iterator[Result]:
    """The server's resident memory under constant load, after each quarter of `minutes`."""
    with Server(CLASSROOM_COMMAND) as server:
        _warm_up(server, AppClient)
        for quarter in range(1, 5):
            _measure_p95_latency(server, AppClient, client_count, minutes * 60 / 4, seed=quarter)
            task = f"Memory with {client_count} students, minute {minutes * quarter / 4:g}"
            yield Result(task, measure_resident_megabytes(server), "MB")


def _measure_p95_latency(
    server: Server, client_type: type[Client], client_count: int, duration_seconds: float, seed: int = 0
) -> float:
    """In milliseconds, over every action of every client."""

    async def run_client(client: Client, start: float) -> list[float]:
        latencies = []
        for interval_index in range(round(duration_seconds / ACTION_INTERVAL_SECONDS)):
            action_time = start + (interval_index + client.rng.random()) * ACTION_INTERVAL_SECONDS
            await asyncio.sleep(action_time - time.perf_counter())
            latencies.append(await client.perform_action())
        return latencies

    async def run_clients() -> tuple[list[Client], list[list[float]]]:
        async with AsyncExitStack() as stack:
            rngs = (Random(f"{seed} {client_count} {index}") for index in range(client_count))
            clients = [await stack.enter_async_context(client_type(server.port, rng)) for rng in rngs]
            start = time.perf_counter() + 2
            return clients, await asyncio.gather(*(run_client(client, start) for client in clients))

    clients, latencies = uvloop.run(run_clients())
    p95_latency_ms = float(np.percentile(latencies, 95) * 1000)
    hits = [is_hit for client in clients for is_hit in client.drag_frame_hits]
    hit_rate_text = f", and a frame for {np.mean(hits):.0%} of drag moves" if hits else ""
    print(
        f"  {client_type.__name__} × {client_count}: {p95_latency_ms:.0f} ms{hit_rate_text}", file=sys.stderr
    )
    return p95_latency_ms


def _find_max_client_count(server: Server, client_type: type[Client]) -> int:
    """The last of `CLIENT_COUNTS` before the first that exceeds the latency limit. Each runs for 20 s."""
    _warm_up(server, client_type)
    capacity = 0
    for client_count in CLIENT_COUNTS:
        if _measure_p95_latency(server, client_type, client_count, 20) > MAX_P95_LATENCY_MS:
            break
        capacity = client_count
    return capacity


def _warm_up(server: Server, client_type: type[Client]) -> None:
    _measure_p95_latency(server, client_type, 40, 2 * ACTION_INTERVAL_SECONDS)


def _measure_latency_during_largest_experiment(server: Server) -> float:
    async def run_experiments(deadline: float) -> None:
        async with AppClient(server.port, Random(0)) as client:
            client.lesson, client.query = "bias_variance", dict(LARGEST_EXPERIMENT_QUERY)
            while time.perf_counter() < deadline:
                client.query["seed"] = str(client.rng.randrange(10**6))
                await client.fetch_time_slices((await client.fetch_frame({}))["nextTimeSlice"], deadline)

    with ThreadPoolExecutor(1) as pool:
        future = pool.submit(uvloop.run, run_experiments(time.perf_counter() + 35))
        p95_latency_ms = _measure_p95_latency(server, AppClient, 30, 30)
        future.result()
    return p95_latency_ms
