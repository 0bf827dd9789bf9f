from collections import Counter

import pytest

import sim
from sim.lessons.practice.worksheet import Worksheet
from sim.lessons.practice.worksheet_files import create_worksheet_file
from sim.practice import QUESTION_KINDS, describe_repeats, generate_question, generate_variants, parse_kinds
from tests.support.dom import parse_html
from tests.support.frame_page import FramePage


def list_printed_questions(variants):
    """The text of each question on the printed sheets."""
    content = create_worksheet_file(Worksheet("Quiz", variants), "sheets.html").content
    return parse_html(content.partition("<body>")[2]).select_texts("article > ol > li")


def list_solutions(variants):
    return [tuple(question.solution_steps) for sheet in variants for question in sheet]


def test_variants_differ_and_a_larger_count_keeps_the_earlier_ones():
    few, many = (generate_variants(list(QUESTION_KINDS), count, seed=3) for count in (2, 6))
    assert list_solutions(many[:2]) == list_solutions(few)
    assert len(set(list_solutions(many))) == 6 * len(QUESTION_KINDS)


@pytest.mark.parametrize("name", ["student_mdp", "student_mrp", "mars_rover_mdp", "gridworld_4x4"])
def test_no_question_repeats_between_variants(name):
    model = sim.load_model(name)
    kinds = parse_kinds("", model)
    variants = generate_variants(kinds, 4, 0, model)
    assert len(set(list_printed_questions(variants))) == 4 * len(kinds)
    assert describe_repeats(variants) == []


def test_every_question_of_a_small_model_is_used_before_any_repeats():
    """The Student MDP has 4 states to back up, each at 3 values of γ."""
    model = sim.load_model("student_mdp")
    variants = generate_variants(["backup"] * 5, 6, 0, model)
    questions = list_printed_questions(variants)
    assert len(set(questions[:12])) == len(set(questions)) == 12
    assert all(len(set(questions[start : start + 5])) == 5 for start in range(0, 30, 5))
    assert max(Counter(questions).values()) == 3
    (notice,) = describe_repeats(variants)
    assert "repeat from variant 3 on, because the model gave only 12 of “A Bellman backup”" in notice
    for name in ("keys.html", "keys.tex"):
        content = create_worksheet_file(Worksheet("Quiz", variants), name).content
        assert content.count("repeated from variant") == 30 - 12


def test_seed_in_an_answer_key_reproduces_its_question_on_the_page():
    model = sim.load_model("student_mdp")
    variants = generate_variants(["backup"] * 5, 2, 0, model)
    key = create_worksheet_file(Worksheet("Quiz", variants), "keys.html").content
    solutions = parse_html(key.partition("<body>")[2]).select_texts("article > ol > li > ol")
    for question, solution in zip(variants[0] + variants[1], solutions, strict=True):
        assert generate_question("backup", question.seed, model).solution_steps == question.solution_steps
        page = FramePage("practice", model="student_mdp", kind="backup", seed=question.seed, step="end")
        assert page.messages == []
        assert page.get_by_role("group", "Worked solution").select_one("ol").text.replace(
            " ", ""
        ) == solution.replace(" ", "")
