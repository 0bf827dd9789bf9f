"""Saving a model replaces the file atomically, and keeps its links and permissions."""

import os
import stat

import pytest

import sim
from tests.support.file_system import limit_file_size, read_directory

LARGE_MODEL = sim.load_model("gridworld_5x5")


@pytest.mark.parametrize("name", ["model.csv", "model.json"])
def test_a_failed_save_keeps_the_existing_file(tmp_path, name):
    sim.save_model(sim.load_model("student_mrp"), tmp_path / name)
    expected = read_directory(tmp_path)
    with (
        pytest.raises(sim.InputError, match=f"{name} cannot be written: File too large"),
        limit_file_size(500),
    ):
        sim.save_model(LARGE_MODEL, tmp_path / name)
    assert read_directory(tmp_path) == expected


def test_a_save_keeps_a_symbolic_link_and_the_permissions(tmp_path):
    target, link = tmp_path / "target.json", tmp_path / "link.json"
    target.touch(0o600)
    link.symlink_to(target)
    sim.save_model(LARGE_MODEL, link)
    assert link.is_symlink() and stat.S_IMODE(target.stat().st_mode) == 0o600
    assert sim.load_model(target).rows == LARGE_MODEL.rows


def test_a_save_respects_a_read_only_file(tmp_path, monkeypatch):
    (tmp_path / "model.json").write_text("earlier")
    monkeypatch.setattr(os, "access", lambda path, mode: False)  # root may write to any file
    with pytest.raises(sim.InputError, match="Permission denied"):
        sim.save_model(LARGE_MODEL, tmp_path / "model.json")
    assert read_directory(tmp_path) == {"model.json": b"earlier"}
