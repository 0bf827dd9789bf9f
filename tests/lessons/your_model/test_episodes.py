"""The Episodes tab, and passing the model and episodes to the lessons."""

import json

import pytest

from sim import parse_episodes
from sim.lessons.shared.episodes.editor import load_typed_source
from sim.runtime.catalog import CATALOG
from tests.support.editor_page import open_editor
from tests.support.frame_page import FramePage


def get_shared_query(page):
    """The parameters that "Use in the lessons" passes to a lesson."""
    button = page.get_by_role("button", "Use in the lessons")
    query = {key: page.query.get(key, "") for key in button["data-shared-keys"].split()}
    return query | json.loads(button["data-extra-parameters"])


def test_episodes_show_interpretation_and_mean_returns():
    text = "A,0,B,0\nB,1 x6\nB,0\nA → −1 → B ..."
    page = open_editor(view="episodes", gamma=1).update({"write.episodes": text})
    assert page.get_state_values() == {"A": 0, "B": 0.75, "END": 0}
    assert "Line 2: B —(r = 1)→ END; finished; 6 times" in page.get_by_label("How it was read").text
    assert "9 episodes, 1 cut off" in page.status
    assert [episode.finished for episode in parse_episodes(page.download("episodes"))] == [True] * 8 + [False]


@pytest.mark.parametrize(
    ("text", "interpretation"),
    [
        ("A+3 → B−4 → terminate", "B —(r = -4)→ terminate"),
        ("B, east, C, -1\nC, exit, x, 9", "C —(exit, r = 9)→ x"),
    ],
)
def test_episodes_with_trailing_reward_are_parsed(text, interpretation):
    page = open_editor(view="episodes").update({"write.episodes": text})
    assert interpretation in page.get_by_label("How it was read").text


def test_model_supplies_missing_rewards():
    page = open_editor(view="episodes", model="student_mrp", gamma=0.5)
    page = page.upload("Upload episodes", "C1 C2 C3 Pass Sleep")
    assert page.get_state_values()["C1"] == -2.25
    assert page.library_actions == {"episodes": ["close", "save"]}


def test_graph_omits_only_invalid_line():
    page = open_editor(view="episodes").update({"write.episodes": "A,1,B,2\nA,1,B,2 x0"})
    assert page.status.startswith("✗ Line 2")
    assert page.get_state_values("Without line 2")["B"] == 2


def test_layout_is_passed_to_lessons():
    page = open_editor(view="episodes", typed="0,1,1,0,2,1")
    assert page.status.startswith("✗")
    lesson_page = FramePage("mc_vs_td", get_shared_query(page.update(layout="state,reward")))
    assert (lesson_page.messages, lesson_page.query["data"], lesson_page.frame.last_step) == ([], "typed", 3)
    source = load_typed_source(lesson_page.query["typed"], page.model, lesson_page.query["layout"])
    assert [(step.state, step.reward) for step in source.episodes[0]] == [("0", 1), ("1", 0), ("2", 1)]


@pytest.mark.parametrize("lesson", [path for path in CATALOG if path not in ("", "tours")])
def test_every_lesson_accepts_shared_model_and_episodes(lesson):
    page = open_editor().update({"cell.4.4": "20"}).update(view="episodes", typed="C1 Study C2 Sleep Sleep")
    lesson_page = FramePage(lesson, get_shared_query(page))
    assert lesson_page.messages == []
    assert lesson_page.query["model"] == page.query["model"]
