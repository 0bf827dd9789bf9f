"""Pencil-and-paper questions, with worked solutions and the distractors that explain wrong answers.

A question depends only on its kind, seed and model. Its arithmetic uses exact fractions, so that
floating-point differences between machines cannot change which question a link identifies.
"""

from sim.practice.grading import Grade, grade_answer
from sim.practice.kinds import MAX_SEED, MIXED_KIND, QUESTION_KINDS, generate_question, list_supported_kinds
from sim.practice.question import DataTable, Distractor, Question, SolutionStep, Trajectory, Transition
from sim.practice.variants import MAX_VARIANTS, describe_repeats, find_repeats, generate_variants, parse_kinds

__all__ = [
    "MAX_SEED",
    "MAX_VARIANTS",
    "MIXED_KIND",
    "QUESTION_KINDS",
    "DataTable",
    "Distractor",
    "Grade",
    "Question",
    "SolutionStep",
    "Trajectory",
    "Transition",
    "describe_repeats",
    "find_repeats",
    "generate_question",
    "generate_variants",
    "grade_answer",
    "list_supported_kinds",
    "parse_kinds",
]
