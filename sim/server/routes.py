"""The HTTP routes of the player: its own files, Plotly, frames and downloads.

Frames do not go through a Streamlit rerun, which costs several display frames. These routes keep
no state for a visitor, so any worker can answer any request.
"""

import asyncio
import gzip
import logging
from collections.abc import Awaitable, Callable
from functools import cache
from importlib.resources import files

import streamlit as st
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.routing import BaseRoute, Route

from sim.common.cancellation import Cancelled
from sim.common.errors import InputError
from sim.rendering.player_assets import list_player_modules, read_player_styles
from sim.runtime.handler import validate_request_size
from sim.server.file_response import create_file_response
from sim.server.frame_response import create_frame_response
from sim.server.scheduler import RequestScheduler

type Responder = Callable[[RequestScheduler, bytes], Awaitable[Response]]

_SCHEDULER = RequestScheduler()


def create_routes() -> list[BaseRoute]:
    prefix = "/".join(["", *filter(None, st.get_option("server.baseUrlPath").split("/")), "lab"])
    return [
        Route(f"{prefix}/frames", _create_endpoint(create_frame_response), methods=["POST"]),
        Route(f"{prefix}/download", _create_endpoint(create_file_response), methods=["POST"]),
        Route(f"{prefix}/player.css", _serve_player_styles),
        Route(f"{prefix}/plotly.js", _serve_plotly),
        Route(f"{prefix}/player/{{module:path}}", _serve_player_module),
    ]


def _create_endpoint(create_response: Responder) -> Callable[[Request], Awaitable[Response]]:
    """An endpoint that reads a JSON body, cancels its work if the client leaves, and reports any failure."""

    async def handle_request(request: Request) -> Response:
        # Another site's page can post a form or plain text, but JSON needs a CORS preflight, which fails.
        if request.headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
            return JSONResponse({"error": "The request's Content-Type must be application/json."}, 415)
        try:
            body = await _read_body(request)
            return await _run_while_connected(request, create_response(_SCHEDULER, body))
        except InputError as error:
            return JSONResponse({"error": str(error)}, status_code=400)
        except ClientDisconnect, Cancelled, asyncio.CancelledError:  # the last, if a shutdown times out
            return Response(status_code=503)
        except Exception:
            logging.getLogger(__name__).exception("A request failed")
            return JSONResponse(
                {"error": "Bellman Lab could not do this. The server's log has the details."}, 500
            )

    return handle_request


async def _run_while_connected(request: Request, work: Awaitable[Response]) -> Response:
    # Once the body has been read, the only message left is the disconnect.
    task, disconnect = asyncio.ensure_future(work), asyncio.ensure_future(request.receive())
    try:
        await asyncio.wait([task, disconnect], return_when=asyncio.FIRST_COMPLETED)
        if not task.done():
            raise ClientDisconnect
        return task.result()
    finally:
        task.cancel()
        disconnect.cancel()


async def _read_body(request: Request) -> bytes:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        validate_request_size(len(body))
    return bytes(body)


def _serve_plotly(request: Request) -> Response:
    headers = {"Content-Encoding": "gzip", "Cache-Control": "max-age=86400"}
    return Response(_compress_plotly(), media_type="text/javascript", headers=headers)


@cache
def _compress_plotly() -> bytes:
    """The installed package's copy, compressed once."""
    return gzip.compress((files("plotly") / "package_data" / "plotly.min.js").read_bytes(), 3)


def _serve_player_styles(request: Request) -> Response:
    return Response(read_player_styles(), media_type="text/css", headers={"Cache-Control": "no-cache"})


async def _serve_player_module(request: Request) -> Response:
    # A lookup in a fixed listing: the request never contributes to a file system path.
    path = list_player_modules().get(request.path_params["module"])
    if path is None:
        return Response(status_code=404)
    return FileResponse(path, media_type="text/javascript", headers={"Cache-Control": "no-cache"})
