"""Refuse a WebSocket from another site before Streamlit sees it.

Streamlit refuses it too, but first asks an outside host for this machine's address, to compare.
"""

from urllib.parse import urlsplit

import streamlit as st
from starlette.datastructures import Headers
from starlette.status import WS_1008_POLICY_VIOLATION
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose


class SameOriginMiddleware:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        is_refused = scope["type"] == "websocket" and not is_origin_allowed(Headers(scope=scope))
        await (WebSocketClose(WS_1008_POLICY_VIOLATION) if is_refused else self.app)(scope, receive, send)


def is_origin_allowed(headers: Headers) -> bool:
    """True only for origins that Streamlit accepts with no address lookup."""
    origin = headers.get("origin")
    if origin is None or not st.get_option("server.enableCORS"):
        return True
    try:
        is_same_origin = urlsplit(origin).netloc == headers.get("host")
    except ValueError:
        return False
    return is_same_origin or origin in st.get_option("server.corsAllowedOrigins")
