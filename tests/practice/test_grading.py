from dataclasses import replace
from fractions import Fraction

import pytest

from sim.practice import Distractor, generate_question, grade_answer


def format_response(question, value):
    return question.model.actions[int(value)] if question.options else str(value)


def test_answer_is_accepted_as_a_fraction_or_rounded(questions):
    for question in questions:
        assert grade_answer(question, format_response(question, question.answer)).outcome == "correct"
        for decimal_digits in () if question.options or abs(question.answer) < 0.1 else (2, 3, 6):
            assert grade_answer(question, f"{float(question.answer):.{decimal_digits}f}").outcome == "correct"


def test_wrong_answer_lists_every_matching_distractor(questions):
    for question in questions:
        for distractor in question.distractors:
            matches = tuple(other for other in question.distractors if other.value == distractor.value)
            assert grade_answer(question, format_response(question, distractor.value)) == (
                "incorrect",
                matches,
            )
            if not question.options and abs(distractor.value) > 0.01:
                assert distractor in grade_answer(question, f"{float(distractor.value):.4f}").distractors


@pytest.mark.parametrize(
    ("answer", "text", "outcome"),
    [
        *[
            ("-7/3", text, "correct")
            for text in ("−7/3", "-14 / 6", "-2,33", "-2.3", "V(A) = -2.333", "≈ -2.33", "-233e-2")
        ],
        *[("2/3", text, "correct") for text in ("0.67", ".66", "66.7%", "67 %")],
        *[("2/3", text, "incorrect") for text in ("0.68", "0.6", "0.670", "67/100", "-0.67")],
        *[("2/3", text, "imprecise") for text in ("0.7", "1")],
        *[("2/3", text, "invalid") for text in ("two", "1/0", "1e999", "nan", "1+1", "9" * 5000, "=")],
        ("2.5", "2.49", "incorrect"),
        ("0.125", "0.13", "correct"),
        ("0.001", "0.00", "imprecise"),
        ("0", "-0", "correct"),
        ("0", "0e-999", "correct"),
        ("1234.4", "1234", "correct"),
    ],
)
def test_number_formats(answer, text, outcome):
    question = replace(generate_question("td"), answer=Fraction(answer), distractors=[])
    assert grade_answer(question, text).outcome == outcome


def test_rounding_that_also_matches_a_distractor_is_imprecise():
    distractor = Distractor("stale", Fraction("4.28"), ())
    question = replace(generate_question("td"), answer=Fraction("4.32"), distractors=[distractor])
    outcomes = [grade_answer(question, text).outcome for text in ("4.3", "4.32", "4.28")]
    assert outcomes == ["imprecise", "correct", "incorrect"]


def test_action_outside_the_options_is_invalid():
    assert grade_answer(generate_question("best_action"), "exit").outcome == "invalid"
