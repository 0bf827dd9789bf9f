"""The servers that the benchmarks measure."""

import os
import sys
from pathlib import Path

from tests.support.server import Server

BASELINE_NAME = "the Streamlit baseline"


def create_app_server(checkout: Path | None = None) -> Server:
    """With `checkout`, it serves that directory's code, for a comparison between commits."""
    if checkout is None:
        return Server()
    return Server(cwd=checkout, env=os.environ | {"PYTHONPATH": str(checkout.resolve())})


def create_baseline_server() -> Server:
    script = str(Path(__file__).with_name("streamlit_baseline.py"))
    return Server(
        [sys.executable, "-m", "streamlit", "run", script, "--server.headless=true", "--server.port"]
    )


def measure_resident_megabytes(server: Server) -> float:
    return sum(process.memory_info().rss for process in server.list_processes()) / 1e6
