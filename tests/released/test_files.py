"""Files that release 0.1.0 wrote are read in full, through Python and through the pages' uploads."""

import json

import pytest

import sim
from sim.runtime.links import parse_link
from tests.support.frame_page import FramePage
from tests.support.released import (
    RELEASED_DATA_DIRECTORY,
    read_released_json,
    read_released_text,
)

MODEL_FILE_NAMES = ["model.json", "model.csv"]
OPTIMAL_VALUES = {"집": 16.905263, "Café": 20.526316, "Work": 19.473684, "Done": 0}  # at γ = 0.9
FIRST_VISIT_VALUES = {"집": 12.75, "Work": 14, "Café": 14.333333, "Done": 0}  # at γ = 1
DISPLAY_TOLERANCE = 0.005


def upload_file(page, label, file_name):
    page = page.upload(label, (RELEASED_DATA_DIRECTORY / file_name).read_bytes(), file_name)
    assert page.messages == []
    return page.reload()


@pytest.mark.parametrize("file_name", MODEL_FILE_NAMES)
def test_model_loads_in_python(file_name):
    model = sim.load_model(RELEASED_DATA_DIRECTORY / file_name)
    assert sim.optimize(model, 0.9).values == pytest.approx(OPTIMAL_VALUES, abs=1e-6)


@pytest.mark.parametrize("file_name", MODEL_FILE_NAMES)
def test_uploaded_model_opens_in_a_lesson(file_name):
    editor = upload_file(FramePage("your_model"), "Upload a model", file_name)
    lesson = FramePage("optimality", model=editor.query["model"], gamma=0.9)
    assert lesson.messages == []
    assert lesson.get_state_values("values") == pytest.approx(OPTIMAL_VALUES, abs=DISPLAY_TOLERANCE)


def test_episodes_load_in_python():
    episodes = sim.parse_episodes(read_released_text("episodes.csv"))
    assert episodes.finished.tolist() == [True] * 4
    assert sim.evaluate(episodes, "first_visit_mc", 1).values == pytest.approx(FIRST_VISIT_VALUES, abs=1e-6)


@pytest.mark.parametrize(
    ("lesson", "query", "label"),
    [
        ("monte_carlo", {"data": "typed"}, "Upload a log of episodes"),
        ("your_model", {"view": "episodes"}, "Upload episodes"),
    ],
)
def test_uploaded_episodes_open_in_a_lesson(lesson, query, label):
    typed = upload_file(FramePage(lesson, query), label, "episodes.csv").query["typed"]
    page = FramePage("monte_carlo", data="typed", typed=typed, gamma=1, rate="mean")
    assert page.messages == []
    assert page.get_state_values("first") == pytest.approx(FIRST_VISIT_VALUES, abs=DISPLAY_TOLERANCE)


def test_uploaded_tour_is_listed_and_saved_unchanged():
    expected = read_released_json("tour.json")
    editor = upload_file(FramePage("tours"), "Load a tour", "tour.json")
    assert editor.get_by_label("Title of the tour").value == "Week 3"
    captions = [editor.get_by_label(f"Caption of scene {number}").value for number in (1, 2, 3)]
    assert captions == [scene["caption"] for scene in expected["scenes"]]
    assert json.loads(editor.download("tour")) == expected


@pytest.mark.parametrize(
    "scene", read_released_json("tour.json")["scenes"], ids=lambda scene: scene["caption"]
)
def test_tour_scene_opens_with_the_released_defaults(scene):
    lesson, query = parse_link(scene["link"])
    expected = read_released_json("link_parameters.json")[lesson]["defaults"] | query
    del expected["step"]  # its default is the last step, which depends on the other parameters
    page = FramePage(lesson, query)
    assert page.messages == []
    assert page.query.items() >= expected.items()
    assert page.frame.last_step >= scene.get("until", 0)
