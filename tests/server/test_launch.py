"""Starting the server. uvicorn is replaced where only its arguments matter."""

import os
import re
import socket
from unittest import mock

import pytest

from sim.common.errors import InputError
from sim.server import launch


@pytest.fixture
def uvicorn_options(monkeypatch, tmp_path):
    recorded = {}
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(launch.uvicorn, "run", lambda app, **options: recorded.update(options))
    with mock.patch.dict(os.environ):
        yield recorded


@pytest.fixture
def occupied_port():
    with socket.create_server(("localhost", 0)) as listener:
        yield listener.getsockname()[1]


def test_a_default_port_in_use_is_skipped(uvicorn_options, occupied_port, monkeypatch, capsys):
    monkeypatch.setattr(launch, "DEFAULT_PORTS", [occupied_port, 0])
    launch.launch_server(None, False, 1, False)
    assert (uvicorn_options["host"], uvicorn_options["port"]) == ("localhost", 0)
    assert "http://localhost:0/" in capsys.readouterr().out


def test_a_chosen_port_in_use_is_rejected(uvicorn_options, occupied_port):
    with pytest.raises(InputError, match=f"Port {occupied_port} is in use"):
        launch.launch_server(occupied_port, False, 1, False)
    assert not uvicorn_options


def test_a_classroom_prints_its_lan_address_and_its_sub_path(uvicorn_options, capsys, monkeypatch):
    interfaces = {"lo": ("127.0.0.1", True), "eth0": ("10.0.0.9", False), "wlan0": ("192.168.1.5", True)}
    addresses = {name: [mock.Mock(family=socket.AF_INET, address=ip)] for name, (ip, _) in interfaces.items()}
    statistics = {name: mock.Mock(isup=is_up) for name, (_, is_up) in interfaces.items()}
    monkeypatch.setattr(
        launch, "psutil", mock.Mock(net_if_addrs=addresses.copy, net_if_stats=statistics.copy)
    )
    os.environ["STREAMLIT_SERVER_BASE_URL_PATH"] = "/lab/"
    launch.launch_server(0, True, 4, False)
    assert (uvicorn_options["host"], uvicorn_options["workers"]) == ("0.0.0.0", 4)
    urls = re.findall(r"http\S+", capsys.readouterr().out)
    assert urls == ["http://192.168.1.5:0/lab", f"http://{socket.gethostname()}:0/lab"]


@pytest.mark.parametrize(
    ("platform", "is_classroom", "expected"), [("linux", True, 6), ("linux", False, 1), ("win32", True, 1)]
)
def test_the_default_worker_count(uvicorn_options, monkeypatch, platform, is_classroom, expected):
    monkeypatch.setattr(launch, "sys", mock.Mock(platform=platform))
    monkeypatch.setattr(launch, "THREAD_COUNT", 6)
    launch.launch_server(0, is_classroom, None, False)
    assert uvicorn_options["workers"] == expected
