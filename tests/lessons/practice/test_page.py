"""The practice page."""

import re

import pytest

from sim.common.expressions import format_plain_text
from sim.formats import load_built_in_model
from sim.practice import QUESTION_KINDS, generate_question, list_supported_kinds
from tests.support.dom import parse_number
from tests.support.frame_page import FramePage
from tests.support.frames import pack_model
from tests.support.practice_oracle import build_special_character_model

MODELS = {
    "": None,
    "student_mdp": load_built_in_model("student_mdp"),
    "mars_rover_mrp": load_built_in_model("mars_rover_mrp"),
    pack_model(build_special_character_model()): build_special_character_model(),
}
PANELS = {"first_visit_mc": "first", "every_visit_mc": "every", "batch_mc": "mc", "batch_td": "td"}


def read_page_text(**query):
    page = FramePage("practice", query)
    assert page.messages == []
    return page.text


def test_the_solution_shows_one_line_for_each_step():
    question = generate_question("every_visit_mc", 4)
    rationales = [format_plain_text(line.rationale) for line in question.solution_steps]
    for step in range(len(rationales) + 1):
        text = read_page_text(kind=question.kind, seed=4, step=step)
        assert sum(rationale in text for rationale in rationales) == step
    assert "Their mean" not in read_page_text(kind=question.kind, seed=4)


def test_each_kind_of_answer_gets_its_feedback():
    question = generate_question("first_visit_mc", 2)
    expected_feedback = {
        question.answer: "✓ Right",
        question.distractors[0].value: "That is the every-visit estimate",
        999: "none of the usual slips",
        "<i>": "Type one number",
    }
    for answer, expected in expected_feedback.items():
        assert expected in read_page_text(kind=question.kind, seed=2, answer=answer)


def test_an_answer_that_two_distractors_share_names_both():
    question, *distractors = next(
        (question, first, second)
        for question in (generate_question("first_visit_mc", seed) for seed in range(50))
        for first in question.distractors
        for second in question.distractors
        if first.name < second.name and first.value == second.value
    )
    text = read_page_text(kind=question.kind, seed=question.seed, answer=distractors[0].value)
    assert "slips lead there" in text
    assert all(format_plain_text(distractor.explanation)[:30] in text for distractor in distractors)


@pytest.mark.parametrize("kind", QUESTION_KINDS)
def test_the_replay_link_shows_the_answer_in_its_lesson(kind):
    model_texts = [text for text, model in MODELS.items() if kind in list_supported_kinds(model)]
    for model_text in model_texts:
        for seed in range(3):
            page = FramePage("practice", kind=kind, seed=seed, model=model_text)
            lesson_page = page.click(re.compile("Replay it in"))
            assert page.messages == lesson_page.messages == []
            assert has_answer(lesson_page, generate_question(kind, seed, MODELS[model_text])), page


def has_answer(page, question):
    model, state = question.model, question.model.states[question.state]
    if question.options:
        return f"Best in {state}: {model.actions[int(question.answer)]}." in page.text
    expected = float(question.answer) if question.unrounded_answer is None else question.unrounded_answer
    if question.kind in ("return", "q_from_v", "counted_chance", "counted_reward"):
        numbers = map(parse_number, re.findall(r"−?\d+(?:\.\d+)?", " ".join(page.select_texts(".answer"))))
    else:
        container = page.get_card(PANELS[question.kind]) if question.kind in PANELS else page
        numbers = [container.find_by_data("state", state)[0].number]
    return any(abs(actual - expected) < 0.0051 for actual in numbers)


def test_an_unsupported_kind_names_the_cause_and_keeps_the_controls():
    page = FramePage("practice", kind="best_action", model="student_mrp")
    assert "needs actions" in page.alerts[0]
    assert page.get_by_label("Kind of question").value == "best_action"


@pytest.mark.parametrize("view", ["question", "sheet"])
@pytest.mark.parametrize("key", ["view", "model", "kind", "seed", "answer", "kinds", "variants", "step"])
def test_an_invalid_value_of_any_parameter_gives_a_page(view, key):
    page = FramePage("practice", {"view": view, key: "<script>$^{"})
    assert page.select_texts("h1") == ["Practice"]
    assert page.select("script") == []
