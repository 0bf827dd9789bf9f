"""A layout's work is bounded and deterministic, and is done once."""

import gc
import weakref
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from threading import Barrier, Event

import pytest

import sim
from sim.common.cache import clear_cache
from sim.common.cache.decorators import memoize_single_flight
from sim.formats import built_in_models
from sim.rendering.graph import BackupArrow, GraphOverlay, build_graph, move_state
from sim.rendering.graph.layout import obstacles, search
from sim.rendering.graph.network import NetworkGraph
from sim.rendering.graph.overview import OverviewGraph
from tests.support.frame_page import FramePage
from tests.support.graphs import assert_valid_layout, build_square_grid
from tests.support.model_shapes import (
    build_bandit,
    build_dense_model,
    build_star,
    build_walk,
    generate_shapes,
)

MAX_KERNEL_CALLS, MAX_DISTANCES = 1500, 300_000_000  # of one search


@pytest.fixture
def distance_counts(monkeypatch):
    """The distances of each call to the kernel, counted independently of the layout's own accounting."""
    counts, compute_clearances = [], obstacles._compute_clearances

    def count_distances(centers, half_size, obstacle_array, limit):
        counts.append(len(centers) * obstacle_array.shape[1])
        return compute_clearances(centers, half_size, obstacle_array, limit)

    monkeypatch.setattr(obstacles, "_compute_clearances", count_distances)
    clear_cache()
    return counts


def test_dense_matrix_in_a_link_is_drawn_within_the_budget(distance_counts):
    page = FramePage("markov_chain", model="~eNoz1Dc00DEkgeAyHNUxtHUAABoYWzc")
    assert page.messages == [] and page.select(".graph.overview")
    assert 0 < len(distance_counts) <= MAX_KERNEL_CALLS and sum(distance_counts) <= MAX_DISTANCES


@pytest.mark.parametrize("model", list(generate_shapes()), ids=lambda model: model.title)
def test_no_shape_exceeds_the_budget(distance_counts, model):
    for find_layout in (search.find_layout, search.find_pinned_layout):
        distance_counts.clear()
        find_layout(model, 641 + 430j, has_notes=True)
        assert len(distance_counts) <= MAX_KERNEL_CALLS and sum(distance_counts) <= MAX_DISTANCES


def test_search_that_exceeds_the_budget_stops_at_the_same_point_every_time(distance_counts):
    runs = []
    for _ in range(2):
        assert isinstance(build_graph(build_dense_model(9)), OverviewGraph)
        runs.append(distance_counts.copy())
        distance_counts.clear()
        clear_cache()
    assert runs[0] == runs[1] != []


@pytest.mark.parametrize("size", [(640, 300), (730, 430)])
def test_budget_suffices_for_ordinary_models(size):
    models = [sim.load_model(name) for name in built_in_models() if "gridworld" not in name]
    models += [build_dense_model(5), build_dense_model(3, 2), build_walk(20), build_star(9), build_bandit(5)]
    for model in models:
        assert isinstance(build_graph(model, *size, has_notes=True), NetworkGraph), model.title


@pytest.mark.parametrize("model", [build_dense_model(5), build_walk(20)], ids=lambda model: model.title)
def test_budget_suffices_for_dragging_a_state(model):
    target = build_graph(model, 640, 430, is_draggable=True).layout.state_nodes[0].center + 5
    assert move_state(model, 0, target.real, target.imag, 640, 430).positions


@pytest.mark.parametrize("state_count", [22, 30, 40])
def test_search_that_exceeds_the_budget_returns_its_best_attempt(state_count):
    layout = build_graph(build_walk(state_count), 640, 300, has_notes=True).layout
    assert_valid_layout(layout)
    assert layout.size.real / layout.size.imag == pytest.approx(640 / 300)
    assert layout.size.real < 1.8 * 640  # an unlimited search ends at a canvas scale of 1.5 to 1.8


def test_concurrent_requests_for_one_model_compute_one_layout(distance_counts):
    model, barrier = build_walk(17), Barrier(8)
    build_graph(model)
    expected_call_count = len(distance_counts)
    distance_counts.clear()
    clear_cache()

    def find_layout(_):
        barrier.wait()
        return build_graph(replace(model)).layout  # each request parses a model of its own

    with ThreadPoolExecutor(8) as pool:
        assert len(set(pool.map(find_layout, range(8)))) == 1
    assert len(distance_counts) == expected_call_count


def test_computation_in_progress_does_not_block_other_arguments():
    started, released = Event(), Event()

    @memoize_single_flight
    def compute(name):
        if name == "blocked":
            started.set()
            released.wait()
        return name

    with ThreadPoolExecutor(2) as pool:
        blocked = pool.submit(compute, "blocked")
        started.wait()
        try:
            assert pool.submit(compute, "other").result(timeout=60) == "other"
        finally:
            released.set()
        assert blocked.result() == "blocked"


@pytest.mark.parametrize("model", [build_walk(5), build_square_grid(3), build_walk(100)], ids=repr)
def test_evicted_graph_is_freed_without_the_garbage_collector(model):
    graph = build_graph(model)
    graph.render(GraphOverlay(token_transition=0, backup_arrow=BackupArrow(0, "δ", "purple")))
    reference = weakref.ref(graph)
    gc.disable()
    try:
        del graph
        clear_cache()
        assert reference() is None
    finally:
        gc.enable()
