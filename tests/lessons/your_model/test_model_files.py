"""Model files that are typed, uploaded and downloaded, and their library actions."""

import base64
import itertools

import pytest

from sim.lessons.your_model.presets import PACKED_BLANK_MODEL
from sim.runtime.packing import unpack_text
from tests.support.editor_page import format_corridor_csv, open_editor
from tests.support.frame_page import FramePage

STUDENT_CSV = open_editor().download("csv")
UNRELATED_CSV_WITH_STUDENT_STATES = "from,to,p,r\nC1,C2,1,1\nC2,C3,1,1\nC3,FB,1,1\nFB,Sleep,1,1\n"


def test_typed_matrix_fills_transition_table():
    page = open_editor(view="file", gamma=0.5).update({"write.model": "x;B;A;reward\nA;0,5;0,5;3\nB;1;0;0\n"})
    assert page.get_state_values() == {"A": 3 / (1 - 0.25), "B": 0}
    assert (page.model.title, page.model.credit, page.model.positions) == ("Your model", "", {})
    assert page.click("Transitions").get_input_value("cell.0.3") == "0.5"


def test_transposed_matrix_is_diagnosed():
    page = open_editor(view="file").update({"write.model": ",A,B\nA,0.9,0.5\nB,0.1,0.5"})
    assert "transposing" in page.status


def test_invalid_upload_shows_its_line_and_preserves_model_and_draft():
    edited_page = open_editor().update({"cell.4.4": "20"}).update({"cell.0.3": "half"})
    page = edited_page.upload_model("from,to,p\nA,B,1\nB,C,lots\n")
    assert "Line 3, column 3" in page.status
    assert page.get_by_label("How it was read").select_texts(".error-line") == ["3 B,C,lots"]
    page = page.upload_model(b"\xff\xfeA")
    assert "not UTF-8" in page.diagnostics[0]
    assert all(page.query[key] == edited_page.query[key] for key in ("model", "draft"))
    assert "B,C,lots" in page.update({"cell.0.3": "1"}).get_input_value("write.model")


@pytest.mark.parametrize(
    "text", [STUDENT_CSV.replace("10", "20"), UNRELATED_CSV_WITH_STUDENT_STATES, format_corridor_csv(2)]
)
def test_upload_inherits_no_title_or_credit_from_built_in(text):
    page = open_editor().upload_model(text, "week 3.csv")
    assert (page.model.title, page.model.credit) == ("week 3", "")
    assert page.library_actions == {"models": ["close", "save"]}
    for edit_key in ("replace.model", "paste.0.0"):
        model = open_editor().update({edit_key: text}).model
        assert (model.title, model.credit) == ("Your model", "")


def test_corrected_upload_inherits_no_title_or_credit_from_built_in():
    page = open_editor().upload_model(UNRELATED_CSV_WITH_STUDENT_STATES + "x")
    assert page.library_actions == {"models": ["close", "save"]}
    model = page.update({"write.model": UNRELATED_CSV_WITH_STUDENT_STATES}).model
    assert (model.title, model.credit) == ("Your model", "")


def test_corrected_paste_inherits_no_title_or_credit_from_built_in():
    model = open_editor().update({"paste.0.0": "from\tto\tp\nA\tB\thalf\n"}).update({"cell.0.3": "1"}).model
    assert (model.states, model.title, model.credit) == (("A", "B"), "Your model", "")


def test_typing_in_file_of_built_in_edits_it():
    page = open_editor(view="file").update({"write.model": STUDENT_CSV.replace("10", "20")})
    assert (page.model.title, page.library_actions) == ("Student MDP, edited", {"models": ["save"]})


@pytest.mark.parametrize(
    ("text", "expected_title", "expected_actions"),
    [
        (format_corridor_csv(4).replace("s4,1,-1", "s4,1,5"), "corridor", ["copy", "save"]),
        (format_corridor_csv(4).replace("-1", "7"), "second", ["close", "save"]),
        ("0.5,0.5\n0,1\n", "second", ["close", "save"]),
    ],
    ids=["revision", "same states", "different states"],
)
def test_second_upload_never_overwrites_first(text, expected_title, expected_actions):
    page = open_editor().upload_model(format_corridor_csv(4), "corridor.csv").upload_model(text, "second.csv")
    assert (page.model.title, page.library_actions) == (expected_title, {"models": expected_actions})


@pytest.mark.parametrize(
    ("edit_key", "text"),
    [("replace.model", format_corridor_csv(2)), ("paste.0.0", "A\tB\t1\t0\nB\tC\t1\t0\n")],
)
def test_paste_into_blank_model_keeps_its_title(edit_key, text):
    page = open_editor(model=PACKED_BLANK_MODEL).update({"title.model": "Week 1"}).update({edit_key: text})
    assert (page.model.title, len(page.model.states)) == ("Week 1", 3)
    assert page.library_actions == {"models": ["save"]}


def test_navigation_saves_nothing():
    assert open_editor().update({"find.state": "C2"}, gamma=0.5, view="states").library_actions == {}


@pytest.mark.parametrize("key", ["model", "draft", "text", "typed"])
def test_corrupt_link_is_not_saved(key):
    assert open_editor({key: "~eNcorruptedvalue", "save.models": 1}).library_actions == {}


@pytest.mark.parametrize("query", [{"v": "2"}, {"v": "x"}, {"unknown_key": "1"}, {"unknown.edit": "1"}])
def test_partly_understood_link_is_not_saved(query):
    assert open_editor({**query, "save.models": 1}).library_actions == {}


def test_upload_within_documented_limits_is_accepted():
    rows = (
        f"cell {state},go {action},cell {(state * 7 + action * 3 + branch) % 20_000},0.5,1\n"
        for state, action, branch in itertools.product(range(20_000), range(3), range(2))
    )
    text = "from,action,to,p,r\n" + "".join(rows)
    page = FramePage("your_model", {"file.model": base64.b64encode(text.encode()).decode()}, gamma=0)
    assert len(text) < 5e6 < len(unpack_text("model", page.query["model"]))
    assert "20,000 states, 120,000 transitions" in page.get_card("Model file").text


def test_invalid_draft_downloads_as_typed():
    assert "C1,Study,C2,half," in open_editor().update({"cell.0.3": "half"}).download("csv")


def test_large_model_supports_pagination_search_and_edits():
    page = open_editor(gamma=1).upload_model(format_corridor_csv(10_000))
    page = page.update({"find.state": "s9990"}, view="transitions")
    assert page.get_input_value("cell.9990.0") == "s9990"
    assert page.get_state_values() == {"s9990": -10, "s9991": -9}
    page = page.update({"cell.9990.4": "−5"})
    assert page.get_state_values()["s9990"] == -14
    assert len(page.markup) < 150_000
    assert len(page.query["draft"]) < 300


def test_model_above_state_limit_is_rejected():
    page = open_editor().upload_model(format_corridor_csv(20_000))
    assert "20,001 states; a page takes 20,000" in page.status
    assert page.query["model"] == "student_mdp"
