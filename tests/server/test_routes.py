"""The server's guards and its life cycle, over loopback."""

import asyncio
import codecs
import json
import signal
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, closing
from http.client import HTTPConnection, IncompleteRead
from unittest import mock

import psutil
import pytest
from starlette.datastructures import Headers

from sim.common.cancellation import CHECKPOINT, Cancelled, run_checkpoint
from sim.runtime.lesson import File
from sim.server import file_response, frame_response, routes
from sim.server.origin import SameOriginMiddleware
from tests.support.coroutines import run_coroutine
from tests.support.server import APP_COMMAND, Server, build_app_command

JSON_HEADERS = {"Content-Type": "application/json"}
LONG_CSV = {
    "lesson": "mc_vs_td",
    "query": {"model": "random_walk_19", "episodes": "9000"},
    "kind": "export.csv",
}
LONG_HTML = {"lesson": "mc_vs_td", "query": {"episodes": "150"}, "kind": "export.html"}


@pytest.fixture(scope="module")
def server():
    with Server() as running:
        yield running


def send_request(server, route, body, headers=JSON_HEADERS):
    connection = HTTPConnection("localhost", server.port, timeout=180)
    connection.request("POST", f"/lab/{route}", json.dumps(body), headers)
    return closing(connection)


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


class Client:
    """One in-process ASGI request, which stays connected until `disconnect`."""

    def __init__(self, route, body):
        (app,) = [each.app for each in routes.create_routes() if each.path == f"/lab/{route}"]
        self.messages, self.inbox = [], asyncio.Queue()
        self.inbox.put_nowait({"type": "http.request", "body": json.dumps(body).encode()})
        scope = {"type": "http", "method": "POST", "headers": Headers(JSON_HEADERS).raw}
        self.task = asyncio.create_task(app(scope, self.inbox.get, self.record_message))

    async def record_message(self, message):
        self.messages.append(message)

    async def read_body(self):
        await self.task
        return b"".join(message.get("body", b"") for message in self.messages)

    async def disconnect(self):
        self.inbox.put_nowait({"type": "http.disconnect"})
        await self.task


@pytest.fixture
def new_scheduler(monkeypatch):
    """Locks belong to one event loop."""
    monkeypatch.setattr(routes, "_SCHEDULER", routes.RequestScheduler())


def test_identical_concurrent_requests_are_computed_once(monkeypatch, new_scheduler):
    calls, may_finish = [], threading.Event()

    def compress_frames(request, level):
        (query,) = request.queries
        calls.append(query["gamma"])
        may_finish.wait(120)
        yield query["gamma"].encode()

    async def send_requests():
        clients = [Client("frames", {"lesson": "mdp", "query": {"gamma": gamma}}) for gamma in "0" * 20 + "1"]
        await asyncio.to_thread(wait_until, lambda: "1" in calls)
        await clients[0].disconnect()  # the one that started the shared work
        may_finish.set()
        return [await client.read_body() for client in clients[1:]]

    monkeypatch.setattr(frame_response, "_compress_frames", compress_frames)
    assert run_coroutine(send_requests()) == [b"0"] * 19 + [b"1"]
    assert calls == ["0", "1"]


def test_exports_end_with_their_clients_and_block_no_other_download(monkeypatch, new_scheduler):
    running, may_finish = set(), threading.Event()

    def generate_file(lesson, query, kind):
        if kind == "export.html":
            running.add(query["seed"])
            try:
                while not may_finish.wait(0.001):
                    run_checkpoint()
            finally:
                running.remove(query["seed"])
        return File("model.json", "{}")

    async def send_requests():
        clients = [Client("download", LONG_HTML | {"query": {"seed": str(seed)}}) for seed in range(12)]
        await asyncio.to_thread(wait_until, lambda: len(running) == 4)
        assert await Client("download", LONG_HTML | {"kind": "json"}).read_body() == b"{}"
        for client in clients:
            await client.disconnect()
        await asyncio.to_thread(wait_until, lambda: not running)

    monkeypatch.setattr(file_response, "create_download", generate_file)
    try:
        run_coroutine(send_requests())
    finally:
        may_finish.set()


@pytest.mark.parametrize(
    ("lesson", "query", "kind"),
    [
        ("mc_vs_td", {}, "export.html"),
        ("mc_vs_td", {}, "export.tex"),
        ("bias_variance", {"runs": "10000", "episodes": "100", "seed": "71"}, "export.csv"),
    ],
)
def test_an_export_can_be_cancelled_part_way(lesson, query, kind):
    with CHECKPOINT.set(mock.Mock(side_effect=[None] * 3 + [Cancelled])), pytest.raises(Cancelled):
        file_response.create_download(lesson, query, kind)


@pytest.mark.parametrize(
    ("origin", "is_allowed"),
    [
        ("http://lab.test:8501", True),
        ("https://lab.test:8501", True),
        (None, True),
        ("http://other.test:8501", False),
        ("http://lab.test:8502", False),
        ("null", False),
        ("http://[", False),
    ],
)
def test_only_a_same_origin_websocket_reaches_streamlit(origin, is_allowed):
    events = []

    async def record_event(scope_or_message, *channels):
        events.append(scope_or_message["type"])

    headers = Headers({"host": "lab.test:8501"} | ({"origin": origin} if origin else {}))
    scope = {"type": "websocket", "headers": headers.raw}
    run_coroutine(SameOriginMiddleware(record_event)(scope, None, record_event))
    assert events == ["websocket" if is_allowed else "websocket.close"]


@pytest.mark.parametrize(("port_offset", "status"), [(0, 101), (1, 403)])
def test_the_app_checks_the_origin_itself(server, port_offset, status):
    """Streamlit alone accepts any port of localhost, with no lookup."""
    headers = {
        "Connection": "Upgrade",
        "Upgrade": "websocket",
        "Sec-WebSocket-Version": "13",
        "Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA==",
        "Origin": f"http://localhost:{server.port + port_offset}",
    }
    with closing(HTTPConnection("localhost", server.port)) as connection:
        connection.request("GET", "/_stcore/stream", headers=headers)
        assert connection.getresponse().status == status


@pytest.mark.parametrize("route", ["frames", "download"])
@pytest.mark.parametrize("headers", [{}, {"Content-Type": "text/plain; application/json"}])
def test_a_request_must_be_declared_as_json(server, route, headers):
    body = {"lesson": "your_model", "query": {}, "kind": "csv"}
    with send_request(server, route, body, headers) as connection:
        assert connection.getresponse().status == 415


@pytest.mark.parametrize(
    ("lesson", "kind", "start"),
    [
        ("bellman", "export.csv", codecs.BOM_UTF8 + b"state,"),
        ("your_model", "csv", codecs.BOM_UTF8 + b"state,"),
        ("your_model", "episodes", codecs.BOM_UTF8 + b"episode,"),
        ("your_model", "json", b"{"),
    ],
)
def test_only_csv_downloads_have_a_byte_order_mark(server, lesson, kind, start):
    with send_request(server, "download", {"lesson": lesson, "query": {}, "kind": kind}) as connection:
        content = connection.getresponse().read()
    assert content.startswith(start) and codecs.BOM_UTF8 not in content[1:]


def test_ctrl_c_cancels_downloads_and_leaves_none_looking_complete():
    with Server(stderr=subprocess.PIPE, text=True) as server, ExitStack() as stack:
        html = stack.enter_context(send_request(server, "download", LONG_HTML))
        csv = stack.enter_context(send_request(server, "download", LONG_CSV)).getresponse()
        server.process.send_signal(signal.SIGINT)
        with pytest.raises(IncompleteRead):
            csv.read()
        assert html.getresponse().status == 503
        assert "Traceback" not in server.process.communicate(timeout=120)[1]


def test_the_server_accepts_connections_past_a_low_soft_limit():
    with (
        Server(["sh", "-c", 'ulimit -Sn 256 && exec "$@"', "sh", *APP_COMMAND]) as server,
        ExitStack() as stack,
    ):
        for _ in range(400):
            connection = stack.enter_context(closing(HTTPConnection("localhost", server.port, timeout=120)))
            connection.request("GET", "/_stcore/health")
            assert connection.getresponse().read() == b"ok"


def test_a_low_hard_limit_is_reported():
    script = "from sim.server.process import raise_open_file_limit; raise_open_file_limit()"
    command = ["sh", "-c", 'ulimit -n 256 && exec "$@"', "sh", sys.executable, "-c", script]
    assert "open-file limit is 256" in subprocess.run(command, capture_output=True, text=True).stderr


def test_lessons_load_concurrently():
    script = (
        "import sys; sys.setswitchinterval(1e-5)\n"
        "from concurrent.futures import ThreadPoolExecutor\n"
        "from sim.runtime.catalog import CATALOG, load_lesson\n"
        "print(len(set(ThreadPoolExecutor(len(CATALOG)).map(load_lesson, CATALOG))) == len(CATALOG))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "True\n"


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_workers_exit_when_their_parent_is_killed():
    with Server(build_app_command(2)) as server:
        parent, *workers = server.list_processes()
        assert len(workers) >= 2
        parent.kill()
        wait_until(lambda: not any(map(is_alive, workers)))


@pytest.mark.parametrize(
    ("module", "expected_status"),
    [
        ("main.js", 200),
        ("core/player.js", 200),
        ("core", 404),
        ("styles/base.css", 404),
        ("core/../main.js", 400),  # Streamlit rejects ".." before routing
        ("..%2F..%2Feslint.config.js", 400),
    ],
)
def test_only_listed_player_modules_are_served(server, module, expected_status):
    with closing(HTTPConnection("localhost", server.port, timeout=180)) as connection:
        connection.request("GET", f"/lab/player/{module}")
        assert connection.getresponse().status == expected_status
