"""Editing a model in the tables of transitions and states."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sim import Model
from sim.formats import built_in_models, load_built_in_model, parse_model
from sim.lessons.your_model.presets import PACKED_BLANK_MODEL
from sim.runtime.packing import pack_text
from tests.support.editor_page import open_editor

SPECIAL_NAMES = ["<b>x</b>", "=1+1", "$a_b$", "NA", "도서관", "007", 'a, "b"']


def test_typed_model_has_closed_form_values():
    page = open_editor(model=PACKED_BLANK_MODEL, gamma=0.5).fill_row(0, "Toss", "", "Toss", "1/4", "2")
    page = page.fill_row(1, "Toss", "", "Done", "75%", "−4")
    assert page.get_state_values() == {"Toss": round(-2.5 / (1 - 0.5 / 4), 2), "Done": 0}
    assert page.model.states == ("Toss", "Done")
    assert [page.get_input_value("cell.0.3"), page.get_input_value("cell.1.3")] == ["1/4", "75%"]
    assert "Terminal, with no way out: 'Done'. Start: 'Toss'." in page.get_card("model").text


@pytest.mark.parametrize("name", built_in_models())
def test_cell_edit_preserves_rest_of_built_in_model(name):
    original = load_built_in_model(name)
    model = open_editor(model=name).update({"cell.0.4": "123"}).model
    assert model.rows[0] == original.rows[0]._replace(reward=123)
    assert model.rows[1:] == original.rows[1:]
    assert (model.states, model.positions, model.grid) == (original.states, original.positions, original.grid)
    assert model.start == pytest.approx(original.start)
    assert (model.title, model.credit) == (f"{original.title}, edited", original.credit)


@pytest.mark.parametrize(
    ("cell", "text", "invalid_cells", "message"),
    [
        ("5.3", "0.3", ["5.3", "6.3", "7.3"], "from 'C3' under 'Pub' sum to 1.1, not 1"),
        ("5.3", "often", ["5.3"], "A probability is from 0 to 1"),
        ("5.3", "", ["5.3"], "The probability is missing"),
        ("2.4", "nan", ["2.4"], "The reward must be a number"),
        ("2.4", "1,250", ["2.4"], "can be read two ways"),
        ("2.1", " ", ["2.1"], "The action is missing"),
        ("2.2", "", ["2.2"], "The next state is missing"),
        ("2.0", "", ["2.0"], "The state is missing"),
    ],
)
def test_error_marks_its_cells_and_keeps_last_valid_model(cell, text, invalid_cells, message):
    key, valid_page = f"cell.{cell}", open_editor().update({"cell.4.4": "20"})
    page = valid_page.update({key: text})
    assert page.invalid_keys == [f"cell.{invalid_cell}" for invalid_cell in invalid_cells]
    assert message in page.status
    assert page.get_input_value(key) == text
    assert page.get_state_values("The last valid model") == valid_page.get_state_values()
    assert page.library_actions == {"models": ["save"]}
    assert page.update({key: valid_page.get_input_value(key)}).invalid_keys == []


def test_rounded_probabilities_are_rescaled_with_notice():
    page = open_editor().update({f"cell.{row_index}.3": "0.333" for row_index in (5, 6, 7)})
    assert page.model.rows[5].probability == pytest.approx(1 / 3)
    assert "summed to 0.999 and were rescaled" in page.get_card("model").text
    assert page.get_input_value("cell.5.3") == "0.333"


def test_state_name_does_not_select_notices():
    page = open_editor().update({"cell.0.2": "rescaled"})
    assert page.get_card("model").text.count("no way out") == 1


def test_misspelled_state_is_listed_as_terminal():
    assert "no way out: 'c2', 'Sleep'" in open_editor().update({"cell.0.2": "c2"}).get_card("model").text


def test_insert_and_remove_rows():
    page = open_editor().click("Add a row under row 1")
    assert [page.get_input_value(f"cell.1.{column}") for column in range(5)] == ["C1", "Study", "", "", ""]
    page = page.update({"cell.0.3": "1/2"}).fill_row(1, "C1", "Study", "C3", "1/2", "5")
    assert page.model.rows[1] == ("C1", "Study", "C3", 0.5, 5)
    page = page.click("Remove row 1").update({"cell.0.3": "1"})
    assert page.model.rows[:2] == (("C1", "Study", "C3", 1, 5), ("C1", "Facebook", "FB", 1, -1))


def test_edits_of_different_kinds_apply_in_query_order():
    page = open_editor().update({"name.0": "A", "cell.1.2": "A", "duplicate.model": 1, "start.state": "C2"})
    assert page.messages == []
    assert page.model.rows[1][:3] == ("A", "Facebook", "A")
    assert page.model.title == "Student MDP, edited, copy"
    assert page.library_actions == {"models": ["save", "save", "close", "save", "save"]}


def test_terminal_flag_preserves_rows_until_cleared():
    original_page = open_editor(view="states", gamma=1, model="student_mrp")
    page = original_page.set_control("C3 is terminal", True)
    assert page.model.terminal[page.model.state_index_by_name["C3"]]
    assert page.get_state_values()["C2"] == -2
    assert page.set_control("C3 is terminal", False).get_state_values() == original_page.get_state_values()


def test_clearing_terminal_flag_adds_incomplete_transition():
    page = open_editor(view="states").update({"end.4": "0"})
    assert page.get_input_value("cell.10.0") == "Sleep"
    assert "cell.10.2" in page.invalid_keys


def test_start_distribution_edits():
    page = open_editor(view="states").update({"start.state": "FB"})
    assert page.model.start.tolist() == [0, 0, 0, 1, 0]
    page = page.update({"share.0": "1/4"})
    assert page.invalid_keys == ["share.0", "share.3"]
    page = page.update({"share.3": "75%"})
    assert page.model.start.tolist() == [0.25, 0, 0, 0.75, 0]
    page = page.update({"start.state": ""})
    assert page.model.start.tolist() == [0.25] * 4 + [0]
    assert "There is no state 'Z'" in page.update({"start.state": "Z"}).diagnostics[0]


@pytest.mark.parametrize("name", SPECIAL_NAMES)
def test_state_name_is_escaped_and_round_trips_through_downloads(name):
    page, original = open_editor(view="states").update({"name.0": name}), load_built_in_model("student_mdp")
    assert page.model.states == (name, *original.states[1:])
    assert page.model.positions[name] == original.positions["C1"]
    assert name in page.get_state_values()
    page = page.update({"title.model": name})
    assert "<b>x" not in page.markup
    for kind in ("json", "csv"):
        uploaded = open_editor(model=PACKED_BLANK_MODEL).upload_model(page.download(kind)).model
        assert (uploaded.rows, uploaded.states[uploaded.start.argmax()]) == (page.model.rows, name)


def test_rename_to_existing_name_is_rejected():
    page = open_editor(view="states").update({"name.0": "C2"})
    assert "already a state called 'C2'" in page.diagnostics[0]
    assert page.model is load_built_in_model("student_mdp")


def test_positions_persist_through_edits_and_downloads():
    page = open_editor().update({"move.3": "200 70"})
    positions = page.model.positions
    assert positions["FB"] == (200, 70)
    page = page.update({"cell.0.3": "invalid"}).update({"cell.0.3": "1"})
    page = page.fill_row(10, "C2", "Run", "Park", "1", "0")
    assert page.model.positions.keys() - positions.keys() == {"Park"}
    assert page.model.positions.items() >= positions.items()
    assert parse_model(page.download("json")).positions == page.model.positions
    assert page.upload_model(page.download("csv")).model.positions == page.model.positions


@pytest.mark.parametrize(
    "draft",
    [
        "x",
        pack_text("[]"),
        pack_text('{"title":"\\ud800","rows":[],"start":{},"ends":[]}'),
        pack_text('{"title":"","rows":[[1]],"start":{},"ends":[]}'),
        pack_text('{"title":"","rows":[],"start":{"A":1},"ends":[]}'),
    ],
)
def test_corrupt_draft_falls_back_to_model(draft):
    page = open_editor(draft=draft)
    assert "damaged" in page.diagnostics[0]
    assert page.get_input_value("cell.0.0") == "C1"


def test_draft_above_link_limit_leaves_model_unchanged(monkeypatch):
    page = open_editor().update({"cell.4.4": "20"})
    monkeypatch.setattr("sim.lessons.your_model.limits.MAX_UNPACKED_BYTES", 5000)
    rejected_page = page.update({"cell.0.4": "7" + " " * 5000})  # valid, so only the draft is too large
    assert rejected_page.diagnostic_codes == ["text_too_large"]
    assert (rejected_page.query, rejected_page.library_actions) == (page.query, {})


@pytest.mark.parametrize("view", ["transitions", "states", "file", "episodes"])
def test_graph_has_explore_figure(view):
    page = open_editor(view=view)
    assert len(page.find_by_role("button", "Explore")) == 1
    figure = json.loads(page.download("figure.0.light"))
    assert figure["data"]
    assert bool(figure.get("frames")) == (view != "episodes")  # only exact values have sweeps to animate


EDIT_KEYS = st.one_of(
    st.builds("{}.{}.{}".format, st.sampled_from(["cell", "paste"]), st.integers(0, 3), st.integers(0, 5)),
    st.builds(
        "{}.{}".format,
        st.sampled_from(["insert", "remove", "name", "share", "end", "move"]),
        st.integers(0, 2),
    ),
    st.sampled_from(
        ["start.state", "find.state", "title.model", "write.model", "write.episodes", "view", "page"]
    ),
)
EDIT_VALUES = st.sampled_from(
    ["", " ", "0", "1", "1/2", "Start", "End", "B", "90 90", "A\tB\t1\n", '"', "states", "file", "episodes"]
)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.tuples(EDIT_KEYS, EDIT_VALUES), max_size=10))
def test_any_edit_sequence_yields_valid_model_and_reproducible_link(edits):
    page = open_editor(model=PACKED_BLANK_MODEL)
    for key, value in edits:
        page = page.update({key: value})
        assert isinstance(page.model, Model)
        assert page.find_by_data("state")
