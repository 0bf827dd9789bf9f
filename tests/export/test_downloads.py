"""Exported files, without a browser."""

import csv
import itertools
import json
import re
import time
import tracemalloc

import pytest

import sim
from sim.cli import main
from sim.export import html_file, slider_grid
from sim.export.downloads import create_download
from sim.export.snapshot import MAX_FRAMES
from sim.runtime.scene import Scene
from tests.support.dom import parse_html

AB = {"data": "typed", "typed": "A,0,B,1\nA,0,B,1", "gamma": "1", "alpha": "0.5"}


def parse_archive(file):
    return json.loads(
        parse_html(file.content).select_one("#archive").html.partition(">")[2].removesuffix("</script>")
    )


def count_frames(episodes, seed):
    scene = Scene("mc_vs_td", {"episodes": str(episodes), "seed": str(seed)})
    return len(list(scene.iterate_cursors()))


@pytest.fixture
def endpoints_only(monkeypatch):
    monkeypatch.setattr(slider_grid, "TIERS", ())


def test_a_small_scene_has_every_tenth_and_its_own_values():
    archive = parse_archive(
        create_download("mc_vs_td", AB | {"typed": "A,1", "gamma": "0.875"}, "export.html")
    )
    tenths = {f"{k / 10:g}" for k in range(11)}
    assert tenths | {"0.875"} <= set(archive["sliderTicks"]["gamma"])
    assert tenths <= set(archive["sliderTicks"]["alpha"])
    assert set(archive["recordings"]) == {
        f"{gamma} {alpha}"
        for gamma in archive["sliderTicks"]["gamma"]
        for alpha in archive["sliderTicks"]["alpha"]
    }


def test_the_grid_shrinks_to_the_byte_limit(monkeypatch):
    max_bytes = (
        len(create_download("mc_vs_td", AB | {"typed": "A,1"}, "export.html").content.encode()) - 150_000
    )
    monkeypatch.setattr(html_file, "MAX_FILE_BYTES", max_bytes)
    file = create_download("mc_vs_td", AB | {"typed": "A,1"}, "export.html")
    assert max_bytes - 80_000 < len(file.content.encode()) <= max_bytes


def test_fifty_episodes_are_far_within_the_limit_for_any_seed():
    model = sim.load_model("student_mrp")
    longest = max(range(2000), key=lambda seed: len(sim.sample(model, 50, seed=seed).transition_indices))
    assert count_frames(50, longest) < 0.6 * MAX_FRAMES


def test_a_long_scene_is_rejected_with_the_episodes_that_fit():
    with pytest.raises(sim.InputError, match="holds 5,000 frames") as caught:
        create_download("mc_vs_td", {"episodes": "1000", "seed": "4"}, "export.html")
    episode_count = caught.value.diagnostic.parameters["episode_count"]
    assert count_frames(episode_count, 4) <= 5000 < count_frames(episode_count + 1, 4)


@pytest.mark.parametrize(("episodes", "cause"), [("40", "too large"), ("1000", "holds 5,000 frames")])
def test_the_recommended_episode_count_is_accepted(monkeypatch, endpoints_only, episodes, cause):
    max_bytes = len(create_download("mc_vs_td", {"episodes": "1"}, "export.html").content.encode()) + 30_000
    monkeypatch.setattr(html_file, "MAX_FILE_BYTES", max_bytes)
    with pytest.raises(sim.InputError, match=cause) as caught:
        create_download("mc_vs_td", {"episodes": episodes}, "export.html")
    count = str(caught.value.diagnostic.parameters["episode_count"])
    assert len(create_download("mc_vs_td", {"episodes": count}, "export.html").content.encode()) <= max_bytes


def test_the_file_does_not_depend_on_the_speed_of_the_machine(monkeypatch):
    monkeypatch.setattr(slider_grid, "TIERS", [slider_grid.Tier([[50], [90], [70]], 150)])
    expected = create_download("mc_vs_td", AB, "export.html")
    for clock in ("thread_time", "process_time", "perf_counter", "monotonic"):
        monkeypatch.setattr(time, clock, itertools.count(step=1000).__next__)
    assert create_download("mc_vs_td", AB, "export.html") == expected


def test_a_slider_past_the_cost_budget_is_frozen(monkeypatch):
    frame_count = count_frames(1, 0)
    monkeypatch.setattr(slider_grid, "ENDPOINTS", slider_grid.Tier([[100], [0]], 3 * frame_count))
    file = create_download("mc_vs_td", {"episodes": "1"}, "export.html")
    assert parse_archive(file)["sliderTicks"] == {"gamma": ["0.9", "1"]}
    assert "You can change the steps and γ; the other settings are frozen." in file.content


def test_a_long_table_is_generated_as_it_is_read():
    query = {"model": "random_walk_19", "episodes": "2000"}
    create_download("mc_vs_td", query, "export.csv")  # caches the episodes
    tracemalloc.start()
    try:
        chunks = create_download("mc_vs_td", query, "export.csv").chunks
        first_chunk, (_, peak_bytes) = next(chunks), tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    time_step_count = len(sim.sample(sim.load_model("random_walk_19"), 2000).transition_indices)
    assert (first_chunk + "".join(chunks)).count("\nTD(0),") == time_step_count
    assert peak_bytes < 250 * time_step_count  # the update logs; rows as Python lists would take 1 kB each


def test_the_table_holds_the_updates():
    rows = csv.DictReader(
        "".join(create_download("temporal_difference", AB, "export.csv").chunks).splitlines()
    )
    updates = [(row["state"], float(row["after"])) for row in rows if row["method"] == "TD(0)"]
    assert updates == [("A", 0), ("B", 0.5), ("A", 0.25), ("B", 0.75)]


def test_worked_steps_stop_at_the_cursor():
    document = create_download("mc_vs_td", AB | {"step": "3"}, "export.tex").content.replace(" ", "")
    assert re.findall(r"Step(\d)", document) == ["0", "1", "2", "3"]
    assert r"\leftarrow0.00+0.5\lbrack0+1\cdot0.50-0.00\rbrack=0.25$" in document
    assert r"G(\text{B})" in document  # only a substep shows it


def test_too_many_worked_steps_are_rejected():
    with pytest.raises(sim.InputError, match=r"Go back to step [\d,]+"):
        create_download("mc_vs_td", {"episodes": "1000"}, "export.tex")


def test_the_command_selects_the_format_by_the_suffix(tmp_path, endpoints_only):
    for name, start in [("a.html", "<!doctype html>"), ("a.CSV", "state,"), ("a.tex", r"\documentclass")]:
        assert main(["export", "http://localhost:8501/bellman?gamma=0.5", "-o", str(tmp_path / name)]) == 0
        assert (tmp_path / name).read_text(encoding="utf-8").startswith(start)


@pytest.mark.parametrize(
    ("link", "name", "message"),
    [
        ("mc_vs_td?gamma=2", "a.html", "gamma must be a number from 0 to 1"),
        ("mc_vs_td?gama=1", "a.html", "Did you mean 'gamma'"),
        ("mc_vs_td?episodes=0&step=5", "a.csv", "step is 5, and the last is 0"),
        ("mc_vs_td?initial=Z%3D1", "a.csv", "'Z'"),
        ("mc_vs_td?data=typed&typed=A,B,,,1", "a.html", "Line 1"),
        ("mc_vs_dt", "a.html", "Did you mean 'mc_vs_td'"),
        ("tours", "a.html", "Only a lesson"),
        ("bellman", "a.pdf", "must end in"),
        ("bellman", "missing/a.csv", "cannot be written"),
    ],
)
def test_the_command_rejects_a_link_that_it_cannot_reproduce(link, name, message, tmp_path, capsys):
    assert main(["export", link, "-o", str(tmp_path / name)]) == 1
    stderr = capsys.readouterr().err
    assert message in stderr and "Showing" not in stderr
    assert not list(tmp_path.iterdir())
