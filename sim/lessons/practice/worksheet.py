"""A worksheet's variants, and the text that its HTML and LaTeX files share."""

from dataclasses import dataclass
from functools import cached_property

from sim.common.expressions import Expression
from sim.practice import QUESTION_KINDS, Question, find_repeats
from sim.practice.variants import Variants

INSTRUCTIONS = "A number on an arrow is that step’s reward. Give a fraction, or two decimals."


@dataclass(frozen=True)
class Worksheet:
    """Variants and questions are numbered from 1."""

    title: str
    variants: Variants

    def format_heading(self, variant: int, is_key: bool) -> str:
        return f"{self.title}: key to variant {variant}" if is_key else f"{self.title}: variant {variant}"

    def format_origin(self, variant: int, question_number: int) -> str:
        """The kind and seed that reproduce a question on the practice page, and whether it is a repeat."""
        question = self.variants[variant - 1][question_number - 1]
        title = QUESTION_KINDS[question.kind].title
        if first_variant := self._repeats.get((variant, question_number)):
            return f"{title}, seed {question.seed}; repeated from variant {first_variant}"
        return f"{title}, seed {question.seed}"

    @cached_property
    def _repeats(self) -> dict[tuple[int, int], int]:
        return find_repeats(self.variants)


def build_distractor_lines(question: Question) -> list[Expression]:
    """For an answer key: each distractor's answer, then its explanation."""
    return [
        t"{question.label_answer(value)}: {explanation}" for _, value, explanation in question.distractors
    ]
