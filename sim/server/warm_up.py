"""As the server starts: open a browser, and compile what the lessons need while it loads."""

import gc
import threading
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from multiprocessing import current_process

import numpy as np
import streamlit as st

from sim.runtime.catalog import CATALOG
from sim.runtime.frames import FrameRenderer
from sim.runtime.links import parse_link
from sim.runtime.tours import BUILT_IN_TOURS, load_built_in_tour
from sim.server.process import exit_with_parent, raise_open_file_limit, watch_stop_signals


@asynccontextmanager
async def warm_up(app: object) -> AsyncIterator[None]:
    raise_open_file_limit()
    exit_with_parent()
    watch_stop_signals()
    raise_malloc_trim_threshold()
    threading.Thread(target=_render_every_lesson, daemon=True).start()
    is_first_worker = current_process().name in ("MainProcess", "SpawnProcess-1")
    # Streamlit opens no browser for an app with routes.
    if is_first_worker and not st.get_option("server.headless"):
        port, base_path = st.get_option("server.port"), st.get_option("server.baseUrlPath").strip("/")
        address = f"http://localhost:{port}/{base_path}"
        threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
    yield


def raise_malloc_trim_threshold() -> None:
    """glibc retains up to twice the largest block freed, which saves page faults in every frame."""
    np.empty(30_000_000, np.uint8)


def _render_every_lesson() -> None:
    for path in ("mc_vs_td", *CATALOG):
        FrameRenderer(path).render_frame({})
    for name in BUILT_IN_TOURS:  # between them, the tours use every kernel
        for scene in load_built_in_tour(name).scenes:
            path, query = parse_link(scene.link)
            FrameRenderer(path).render_frame(query)
    gc.collect()
    gc.freeze()  # or each full collection would traverse the libraries' objects, and delay a frame
