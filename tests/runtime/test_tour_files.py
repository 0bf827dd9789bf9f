"""Tour files and links."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sim import InputError
from sim.runtime.catalog import CATALOG, PLANNING_GROUP, PREDICTION_GROUP
from sim.runtime.links import format_link, parse_link
from sim.runtime.tours import Tour, TourScene, format_tour, load_built_in_tour, parse_tour
from tests.support.frame_page import FramePage
from tests.support.tours import VERSION_1_TOUR


def test_a_version_1_file_opens_whole():
    scenes = TourScene("bellman?gamma=0.5&model=student_mrp", "<b>Why?</b>", 4), TourScene("batch")
    tour = parse_tour(VERSION_1_TOUR)
    assert tour == parse_tour(format_tour(tour)) == Tour("Week 3", scenes)


@pytest.mark.parametrize(("name", "group"), [("silver", PLANNING_GROUP), ("cs234", PREDICTION_GROUP)])
def test_a_built_in_tour_covers_its_lecture_and_every_scene_renders(name, group):
    scenes = load_built_in_tour(name).scenes
    lessons = {path for path, entry in CATALOG.items() if entry.group == group}
    assert lessons <= {parse_link(scene.link)[0] for scene in scenes}
    for scene in scenes:
        page = FramePage.from_link(scene.link)
        last_step = page.frame.last_step
        assert page.messages == []
        assert page.step <= (last_step if scene.until is None else scene.until) <= last_step


VALUES = st.recursive(
    st.none() | st.integers() | st.text(max_size=9), lambda inner: st.lists(inner, max_size=2)
)


@given(st.lists(st.dictionaries(st.sampled_from(TourScene._fields), VALUES | st.just("mdp?a=1")), max_size=3))
def test_any_file_gives_a_tour_or_an_input_error(scenes):
    try:
        tour = parse_tour(
            json.dumps({"format": "bellmanlab-tour", "version": 1, "title": "", "scenes": scenes})
        )
    except InputError:
        return
    assert len(tour.scenes) == len(scenes)


@given(st.dictionaries(st.text(min_size=1), st.text()))
def test_a_link_carries_any_text(query):
    assert parse_link(f"http://host/sub/{format_link('mdp', query)}") == ("mdp", query)
