"""The server's cost of a frame: every lesson, on small and large inputs, without a browser."""

import itertools
import multiprocessing
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor

from benchmarks.measurement import Result, measure_milliseconds, measure_peak_megabytes
from sim.mdp import Model
from sim.runtime.query import Query
from sim.server.warm_up import raise_malloc_trim_threshold
from tests.support.frame_page import FramePage
from tests.support.frames import LESSON_PATHS, list_link_keys, pack_model, render_frame
from tests.support.model_shapes import generate_shapes
from tests.support.models import (
    build_gridworld,
    build_sparse_model,
    build_taxi_model,
    build_three_state_model,
)
from tests.support.views import list_views

MODEL_PAGE_PATHS = [*LESSON_PATHS, "your_model"]
_UNIQUE_GAMMAS = (0.9 - index / 1e6 for index in itertools.count())


def measure_frames() -> Iterator[Result]:
    raise_malloc_trim_threshold()
    queries = {
        model.title: {"model": pack_model(model), "cut": "200"}
        for model in (build_three_state_model(), build_taxi_model(), build_gridworld(100, 100))
    }
    for lesson in MODEL_PAGE_PATHS:
        for title, query in queries.items():
            yield from _measure_frame(f"{lesson}, {title}", lesson, query)
        if "episodes" in list_link_keys(lesson):
            query = {"episodes": "10000"}  # a lesson with a lower limit clamps it
            episode_count = int(render_frame(lesson, query).query["episodes"])
            yield from _measure_frame(f"{lesson}, {episode_count:,} episodes", lesson, query)


def measure_first_frames() -> Iterator[Result]:
    """The CPU time of first frames, with the kernels compiled and nothing else cached."""
    raise_malloc_trim_threshold()
    views = [(lesson, view) for lesson in MODEL_PAGE_PATHS for view in list_views(lesson)]
    for model in (build_three_state_model(), build_sparse_model(300, "ab", 1)):  # imports and compiles
        packed_model = pack_model(model)
        for lesson, view in views:
            render_frame(lesson, {**view, "model": packed_model})
    default_views = [(lesson, view) for lesson, view in views if not view]
    for model in generate_shapes():
        yield _measure_views(model, default_views, run_count=3)[0]
    for model in (build_sparse_model(20_000), build_sparse_model(20_000, "", 200), build_gridworld(100, 100)):
        yield from _measure_views(model, views, run_count=1)


def _measure_views(model: Model, views: list[tuple[str, Query]], run_count: int) -> list[Result]:
    """The minimum time of each view, slowest first. Each run is in a fork, so it fills no cache here."""
    packed_model, results = pack_model(model), []
    for lesson, view in views:
        durations = []
        for _ in range(run_count):
            with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
                future = pool.submit(_measure_cpu_seconds, lesson, {**view, "model": packed_model})
                durations.append(future.result())
        results.append(Result(", ".join([model.title, lesson, *view.values()]), 1000 * min(durations), "ms"))
    return sorted(results, key=lambda result: -result.value)


def _measure_cpu_seconds(lesson: str, query: Query) -> float:
    start = time.thread_time()  # idle BLAS threads spin, which would count toward the process's time
    render_frame(lesson, query)
    return time.thread_time() - start


def _measure_frame(task: str, lesson: str, query: Query) -> Iterator[Result]:
    """Each run has a unique γ, so that only the model and the episodes come from a cache."""

    def render_uncached_frame() -> FramePage:
        return FramePage(lesson, query, gamma=next(_UNIQUE_GAMMAS))  # it parses the markup only if queried

    if render_uncached_frame().alerts:
        task += " (rejected)"
    yield Result(task, measure_milliseconds(render_uncached_frame, 0.1), "ms")
    yield Result(f"{task}, peak memory", measure_peak_megabytes(render_uncached_frame), "MB")
