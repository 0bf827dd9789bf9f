"""Users' text stays in memory only through the cache that has a byte budget."""

import gc
import tracemalloc

import sim
from sim.common.cache import clear_cache
from tests.support.frame_page import FramePage
from tests.support.frames import pack_model

NAME_LENGTH = 100_000


def render_pages(letter):
    state, action = letter * NAME_LENGTH, letter.upper() * NAME_LENGTH
    rows = [(state, action, "End", 0.5, 1), (state, action, state, 0.5, 0), (state, "Quit", "End", 1, 0)]
    model = pack_model(sim.Model.from_rows(rows, title=state))
    for path in ("markov_chain", "returns", "mdp", "optimality", "mc_vs_td"):
        FramePage(path, model=model, episodes=2, step="end")
    clear_cache()
    gc.collect()


def test_long_names_are_freed_with_the_cache():
    render_pages("a")  # imports the lessons and loads their kernels
    tracemalloc.start(5)
    try:
        render_pages("b")
        traces = tracemalloc.take_snapshot().traces
    finally:
        tracemalloc.stop()
    assert [trace.traceback.format() for trace in traces if trace.size >= NAME_LENGTH] == []
