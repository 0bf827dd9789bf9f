"""Parsing a typed answer, and matching a wrong one against the question's distractors."""

import math
import re
from fractions import Fraction
from typing import Literal, NamedTuple

from sim.formats import try_parse_number
from sim.practice.question import Distractor, Question


class Grade(NamedTuple):
    """An "imprecise" answer has too few digits to grade. An incorrect one lists the matching distractors."""

    outcome: Literal["correct", "incorrect", "imprecise", "invalid"]
    distractors: tuple[Distractor, ...] = ()


class _NumericAnswer(NamedTuple):
    value: float
    decimal_digits: int | None  # None for a fraction, which is exact

    def is_equal_to(self, exact: Fraction) -> bool:
        return math.isclose(self.value, exact, rel_tol=1e-9)

    def is_rounding_of(self, exact: Fraction) -> bool:
        """Whether this is `exact` rounded to `decimal_digits`, or truncated to two or more of them."""
        if self.decimal_digits is None or self.is_equal_to(exact):
            return self.is_equal_to(exact)
        error = abs(self.value - exact) * 10.0**self.decimal_digits
        is_truncation = self.decimal_digits > 1 and error < 1 - 1e-6 and abs(self.value) < abs(exact)
        return error <= 0.5 + 1e-6 or is_truncation

    @property
    def is_precise(self) -> bool:
        """Whether it has enough digits to represent a longer number: 0.33, 4.3 or 128, but not 0.3 or 4."""
        return abs(self.value) >= {0: 100, 1: 1}.get(self.decimal_digits or 0, math.ulp(0))


def grade_answer(question: Question, text: str) -> Grade:
    """`text` is a decimal, a fraction or a percentage, or the name of an action."""
    if question.options:
        return _grade_action(question, text.strip())
    response = _parse_numeric_answer(text)
    if response is None:
        return Grade("invalid")
    if response.is_equal_to(question.answer):
        return Grade("correct")
    exact_matches = tuple(each for each in question.distractors if response.is_equal_to(each.value))
    rounded_matches = tuple(
        each for each in question.distractors if response.is_precise and response.is_rounding_of(each.value)
    )
    if response.is_rounding_of(question.answer) and (response.is_precise or not exact_matches):
        return Grade("correct" if response.is_precise and not rounded_matches else "imprecise")
    return Grade("incorrect", exact_matches or rounded_matches)


def _grade_action(question: Question, name: str) -> Grade:
    action = next((option for option in question.options if question.model.actions[option] == name), None)
    if action is None:
        return Grade("invalid")
    if action == question.answer:
        return Grade("correct")
    return Grade("incorrect", tuple(each for each in question.distractors if each.value == action))


def _parse_numeric_answer(text: str) -> _NumericAnswer | None:
    number = text.rpartition("=")[2].lstrip("≈~ ")
    value = try_parse_number(number)
    if value is None or not math.isfinite(value):
        return None
    if re.search("[/⁄]", number):
        return _NumericAnswer(value, None)
    decimals, exponent = re.search(r"[.,](\d*)", number), re.search(r"[eE]([+-]?\d+)", number)
    decimal_digits = (len(decimals[1]) if decimals else 0) + 2 * ("%" in number)
    decimal_digits -= int(exponent[1]) if exponent else 0
    return _NumericAnswer(value, min(max(decimal_digits, 0), 200))
