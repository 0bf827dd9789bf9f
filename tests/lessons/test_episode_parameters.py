"""The shared parameters for episode sources and initial values, as the prediction lessons use them."""

from functools import partial

import pytest

import sim
from sim.formats import episodes_to_csv
from sim.lessons.shared.prediction.initial_values import format_initial_values, parse_initial_values
from tests.support.frame_page import FramePage

STUDENT = sim.load_model("student_mrp")
UPLOAD_LABEL = "Upload a log of episodes"

open_page = partial(FramePage, "mc_vs_td")


def get_editor_text(page):
    return page.get_by_label("Episodes, one a line").value


@pytest.mark.parametrize(("dataset", "gamma"), [("driving_home", "1"), ("mars_rover_lecture3", "0.9")])
def test_selecting_an_undiscounted_data_set_sets_gamma(dataset, gamma):
    query = open_page().set_control("Episodes", dataset).query
    assert (query["data"], query["gamma"]) == (dataset, gamma)


def test_a_data_set_can_be_named_as_the_model():
    page = open_page(model="ab")
    assert page.messages == []
    assert page.query == open_page(data="ab").query


def test_passes_are_reduced_to_fit_a_page():
    page = open_page(data="typed", typed="A,1 x2000", repeat=501, step=0)
    assert page.diagnostic_codes == ["too_many_passes"]
    assert (page.query["repeat"], page.frame.last_step) == ("500", 1_000_000)


@pytest.mark.parametrize("name", ["A", "x=1,y", "a: b", "{", "1, 2", "é; ü", " padded"])
def test_initial_values_round_trip_for_any_state_name(name):
    values = {name: -1.5, "B": 2.0}
    assert parse_initial_values(format_initial_values(values)) == values


@pytest.mark.parametrize(
    "text",
    ['{"C1": }', '{"C1": [1]}', '{"C1": true}', '{"C1": NaN}', pytest.param('{"C1":' * 9000, id="deep")],
)
def test_invalid_json_in_initial_values_is_reported(text):
    assert "Starting from 0" in open_page(initial=text).diagnostics[0]


def test_initial_values_are_the_estimates_at_step_zero():
    page = open_page(step=0, data="typed", typed='"x=1,y", 1', initial='{"x=1,y": 3}')
    assert page.get_state_values("td")["x=1,y"] == 3
    page = open_page(step=0, initial="C1 = 2, Pub: −1.5")
    assert page.get_state_values("td") == dict.fromkeys(STUDENT.states, 0) | {"C1": 2, "Pub": -1.5}


def test_invalid_initial_values_are_reported_and_stay_in_the_link():
    assert "like A = 1, B = 2" in open_page(initial=" " * 9000 + "C1 =").diagnostics[0]
    page = open_page(step=0, initial="C9 = 2")
    assert "C9" in page.diagnostics[0]
    assert page.query["initial"] == "C9 = 2"


def test_typed_episodes_that_fit_the_model_have_true_values():
    page = open_page(data="typed", typed="C1 C2 Sleep")
    assert "Line 1: C1 —(r = -2)→ C2 —(r = -2)→ Sleep; finished" in page.get_by_label("How it was read").text
    assert "true −5.0" in page.get_card("td").text


def test_typed_episodes_without_a_model_have_no_true_values():
    page = open_page(data="typed", typed="A,0,B,1 x3")
    assert "3 times" in page.get_by_label("How it was read").text
    assert "true" not in page.get_card("td").text


@pytest.mark.parametrize("text", ["A,0,B,1\nA,B,C,<b>", "~" + "A B " * 30 + "C"])
@pytest.mark.parametrize("lesson", ["mc_vs_td", "monte_carlo", "temporal_difference"])
def test_invalid_typed_episodes_stay_in_the_editor(lesson, text):
    page = FramePage(lesson, data="typed", typed=text)
    [alert] = page.alerts
    assert alert.startswith(("Line 1", "Line 2"))
    assert get_editor_text(page) == page.query["typed"] == text


@pytest.mark.parametrize(("episode_count", "is_editable"), [(2, True), (400, False)])
def test_an_uploaded_log_is_stored_in_the_link(episode_count, is_editable):
    log = episodes_to_csv(sim.sample(STUDENT, episode_count))
    page = open_page(data="typed").upload(UPLOAD_LABEL, log)
    assert page.library_actions == {"episodes": ["close", "save"]}
    page = page.reload()
    assert page.get_state_values("td") == open_page(episodes=episode_count).get_state_values("td")
    assert bool(get_editor_text(page)) == is_editable
    assert len(page.markup) < 100_000


def test_an_upload_selects_the_typed_episodes():
    assert open_page({"file.episodes": "QSwx:log.txt"}).query["data"] == "typed"  # base64 of "A,1"


@pytest.mark.parametrize("content", [b"", b"\xff\xfe", b"not, episodes, at all"])
def test_an_invalid_upload_replaces_nothing(content):
    page = open_page(data="typed", typed="A,1").upload(UPLOAD_LABEL, content)
    assert page.diagnostics
    assert get_editor_text(page) == "A,1"
    assert page.library_actions == {}


@pytest.mark.parametrize("query", [{"episodes": 0}, {"episodes": 1, "repeat": 1000}])
def test_the_replay_step_stays_on_the_timeline(query):
    page = open_page(query, step="replay")
    assert page.messages == []
    assert page.step == page.frame.last_step
