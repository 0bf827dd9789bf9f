"""Runs a server process on loopback."""

import socket
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Self
from urllib.request import ProxyHandler, build_opener

import psutil

REPOSITORY_ROOT = Path(__file__).parents[2]
APP_COMMAND = (sys.executable, "-m", "sim", "--no-browser", "--port")
STARTUP_TIMEOUT_SECONDS = 120


def build_app_command(worker_count: int) -> tuple[str, ...]:
    """`APP_COMMAND` with several workers, as --classroom runs it, but on loopback."""
    return (*APP_COMMAND[:-1], f"--workers={worker_count}", "--port")


def find_free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Server:
    """A context manager that runs `command` with a port number appended."""

    def __init__(self, command: Sequence[str] = APP_COMMAND, port: int = 0, **popen_options: Any) -> None:
        self.port = port or find_free_port()
        self.url = f"http://localhost:{self.port}/"
        self._command = [*command, str(self.port)]
        self._popen_options = {"cwd": REPOSITORY_ROOT} | popen_options

    def __enter__(self) -> Self:
        self.process = subprocess.Popen(self._command, stdout=subprocess.DEVNULL, **self._popen_options)
        deadline = time.monotonic() + STARTUP_TIMEOUT_SECONDS
        while self.process.poll() is None and time.monotonic() < deadline:
            with suppress(OSError), build_opener(ProxyHandler({})).open(f"{self.url}_stcore/health"):
                return self
            time.sleep(0.05)
        self.process.kill()
        raise RuntimeError(f"{self._command} exited, or failed its health check until the startup timeout.")

    def __exit__(self, *exception_info: object) -> None:
        with suppress(psutil.NoSuchProcess):  # a test may have terminated it
            for process in reversed(self.list_processes()):
                process.kill()
        self.process.wait()

    def list_processes(self) -> list[psutil.Process]:
        """The parent process, then its workers."""
        parent = psutil.Process(self.process.pid)
        return [parent, *parent.children(recursive=True)]
