"""Start the app, as `bellmanlab` does: one port, with one or more worker processes behind it."""

import errno
import os
import socket
import sys
from collections.abc import Iterable
from ipaddress import ip_address

import psutil
import uvicorn

from sim.common.errors import InputError
from sim.common.paths import APP_DIRECTORY
from sim.common.threads import THREAD_COUNT

DEFAULT_PORTS = range(8501, 8601)
KEEP_ALIVE_SECONDS = 120  # so that a student who pauses does not have to reconnect


def launch_server(port: int | None, classroom: bool, workers: int | None, open_browser: bool) -> None:
    if workers is None:
        # On Windows, uvicorn's workers use select(), which fails past 512 sockets.
        workers = THREAD_COUNT if classroom and sys.platform != "win32" else 1
    address = "0.0.0.0" if classroom else "localhost"
    port = _find_free_port(address, DEFAULT_PORTS if port is None else [port])
    os.environ |= {"STREAMLIT_SERVER_ADDRESS": address, "STREAMLIT_SERVER_PORT": str(port)}
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # on busy cores, threads slow a large solve
    if not open_browser:
        os.environ["STREAMLIT_SERVER_HEADLESS"] = "true"
    path = os.environ.get("STREAMLIT_SERVER_BASE_URL_PATH", "").strip("/")
    hosts = [*_list_lan_addresses(), socket.gethostname()] if classroom else [address]
    first_url, *other_urls = (f"http://{host}:{port}/{path}" for host in hosts)
    print(
        f"Bellman Lab is at {first_url}  (Ctrl+C stops it)",
        *other_urls,
        sep="\n            or at ",
        flush=True,
    )
    os.chdir(APP_DIRECTORY)  # where Streamlit looks for its settings, which keep it from reporting usage
    uvicorn.run(
        "app:app",
        app_dir=str(APP_DIRECTORY),
        host=address,
        port=port,
        workers=workers,
        timeout_keep_alive=KEEP_ALIVE_SECONDS,
        timeout_graceful_shutdown=5,  # for a client that has stopped reading its download
        timeout_worker_healthcheck=60,  # a slow start or a large model is no reason to replace a worker
        ws_ping_interval=30,
        ws_ping_timeout=30,
        ws_per_message_deflate=False,
        log_level="warning",
    )


def _list_lan_addresses() -> list[str]:
    """The IPv4 addresses of the active interfaces. Students' devices may not resolve the host name."""
    statistics = psutil.net_if_stats()
    return [
        entry.address
        for interface, entries in psutil.net_if_addrs().items()
        if interface in statistics and statistics[interface].isup
        for entry in entries
        if entry.family == socket.AF_INET and not ip_address(entry.address).is_loopback
    ]


def _find_free_port(address: str, ports: Iterable[int]) -> int:
    for port in ports:
        try:
            with socket.create_server((address, port)):
                return port
        except OSError as error:
            is_in_use = error.errno == errno.EADDRINUSE
    if is_in_use:
        raise InputError("port_in_use", t"Port {port} is in use. Choose another with --port.")
    raise InputError("port_denied", t"Port {port} cannot be opened by this user. Choose another with --port.")
