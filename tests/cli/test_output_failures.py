"""Commands whose output fails: a full disk or a closed stream."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from sim.cli import main
from tests.support.file_system import limit_file_size, read_directory

PROJECT_DIRECTORY = Path(__file__).parents[2]


def test_a_failed_export_keeps_the_existing_file(tmp_path, capsys):
    (tmp_path / "a.csv").write_text("earlier")
    with limit_file_size(500):
        assert main(["export", "mc_vs_td", "-o", str(tmp_path / "a.csv")]) == 1
    assert "a.csv cannot be written" in capsys.readouterr().err
    assert read_directory(tmp_path) == {"a.csv": b"earlier"}


def test_a_failed_worksheet_replaces_neither_sheets_nor_keys(tmp_path, capsys):
    arguments = ["worksheet", "-n", "1", "-o", str(tmp_path), "--format", "latex", "--force"]
    assert main(arguments) == 0
    expected = read_directory(tmp_path)
    (tmp_path / "keys.tex").unlink()
    (tmp_path / "keys.tex").symlink_to("/dev/full")
    assert main([*arguments, "--seed", "1"]) == 1
    assert "keys.tex cannot be written: No space left" in capsys.readouterr().err
    (tmp_path / "keys.tex").unlink()
    assert read_directory(tmp_path) == {"sheets.tex": expected["sheets.tex"]}


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("sample student_mrp > /dev/full", "Standard output cannot be written: No space left on device."),
        ("--help > /dev/full", "Standard output cannot be written: No space left on device."),
        ("sample student_mrp >&-", "Standard output cannot be written: it is closed."),
        ("solve - --gamma 1 <&-", "Standard input cannot be read: Bad file descriptor."),
    ],
)
def test_a_failed_stream_gives_a_message(command, message):
    result = subprocess.run(
        ["sh", "-c", f'"$0" -m sim {command}', sys.executable],
        cwd=PROJECT_DIRECTORY,
        env=os.environ | {"PYTHONUNBUFFERED": ""},
        capture_output=True,
        text=True,
    )
    assert (result.returncode, result.stderr) == (1, f"bellmanlab: {message}\n")
