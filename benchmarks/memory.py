"""One worker's memory while it serves links to many different large models."""

import json
from collections.abc import Iterator
from contextlib import closing
from http.client import HTTPConnection
from itertools import cycle

from benchmarks.measurement import Result
from benchmarks.servers import measure_resident_megabytes
from tests.support.frames import LESSON_PATHS, pack_model
from tests.support.models import build_sparse_model
from tests.support.server import Server

STATE_COUNT = 20_000
LINK_COUNT = 217
REPORT_INTERVAL = 31  # links


def run_benchmarks() -> Iterator[Result]:
    """Each link has a new model, and opens the next lesson in turn."""
    with Server() as server:
        peak_megabytes = 0.0
        for link_number, lesson in zip(range(1, LINK_COUNT + 1), cycle(LESSON_PATHS)):
            model = build_sparse_model(STATE_COUNT, terminal_count=200, seed=link_number)
            _request_frame(server.port, lesson, {"model": pack_model(model), "data": "", "gamma": "0.9"})
            megabytes = measure_resident_megabytes(server)
            peak_megabytes = max(peak_megabytes, megabytes)
            if link_number % REPORT_INTERVAL == 0:
                yield Result(f"Resident memory after {link_number} models", megabytes, "MB")
        yield Result("Maximum after any link", peak_megabytes, "MB")


def _request_frame(port: int, lesson: str, query: dict[str, str]) -> None:
    with closing(HTTPConnection("localhost", port)) as connection:
        body = json.dumps({"lesson": lesson, "query": query})
        connection.request("POST", "/lab/frames", body, {"Content-Type": "application/json"})
        response = connection.getresponse()
        content = response.read()
    if response.status != 200:
        raise RuntimeError(f"{lesson} returned status {response.status}: {content[:200]!r}")
