"""Bellman Lab's home page, and the server that holds it and the lessons in pages/."""

import streamlit as st
from starlette.middleware import Middleware

from sim.server.origin import SameOriginMiddleware
from sim.server.page import mount_player
from sim.server.routes import create_routes
from sim.server.warm_up import warm_up

# `streamlit run` imports this file once to find `app`, then runs it as a script for each visitor.
if __name__ == "__main__":
    mount_player("")
else:
    app = st.App(
        __file__, routes=create_routes(), middleware=[Middleware(SameOriginMiddleware)], lifespan=warm_up
    )
