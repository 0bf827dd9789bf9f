"""Mount the player on a Streamlit page."""

import streamlit as st

from sim.runtime.catalog import CATALOG

_LOADER = """
export default async function () {
  await import(new URL("lab/player/main.js", document.baseURI));
}
"""


def mount_player(path: str) -> None:
    """The player reads the scene from the address bar, and outlives a change of page."""
    title = f"{CATALOG[path].title} · Bellman Lab" if path else "Bellman Lab"
    st.set_page_config(page_title=title, layout="wide")
    st.components.v2.component("player", js=_LOADER, isolate_styles=False)(key="player")
