"""The questions of a worksheet's variants."""

from collections.abc import Hashable, Iterator, Sequence
from itertools import chain
from threading import Lock

from sim.common.cache import memoize, update_cached_size
from sim.common.diagnostics import Diagnostic
from sim.common.errors import InputError, create_unknown_name_error, validate_integer
from sim.mdp import Model
from sim.practice.hash_random import HashRandom
from sim.practice.kinds import (
    MAX_SEED,
    QUESTION_KINDS,
    generate_candidate,
    generate_question,
    list_supported_kinds,
)
from sim.practice.question import Question

MAX_VARIANTS = 500
MAX_SHEET_QUESTIONS = 30
MAX_SEED_DRAWS = 5  # for one question, before the fallback candidates are used
FALLBACK_BATCH_SIZE = 150

type Variants = Sequence[Sequence[Question]]


def parse_kinds(text: str, model: Model | None = None) -> list[str]:
    """Comma-separated kinds, which may repeat. An empty `text` means every kind that `model` supports."""
    kinds = text.replace(",", " ").split()
    if (count := len(kinds)) > MAX_SHEET_QUESTIONS:
        raise InputError(
            "too_many_questions", t"A sheet takes {MAX_SHEET_QUESTIONS} questions, not {count:,}."
        )
    for kind in kinds:
        if kind not in QUESTION_KINDS:
            raise create_unknown_name_error("kind of question", kind, QUESTION_KINDS)
    return kinds or list(list_supported_kinds(model))


def generate_variants(
    kinds: Sequence[str], count: int, seed: int = 0, model: Model | None = None
) -> list[list[Question]]:
    """`count` sheets, each with one question for each of `kinds`. A larger `count` keeps the earlier sheets.

    No question repeats until `model` has no new one of its kind, and none ever repeats within a sheet.
    """
    count = validate_integer("The number of variants", count, 1, MAX_VARIANTS)
    seed = validate_integer("seed", seed, 0, MAX_SEED)
    generator = _get_sheet_generator(tuple(kinds), seed, model)
    previous_count = generator.question_count
    try:
        return generator.generate_sheets(count)
    finally:
        if generator.question_count > previous_count:
            update_cached_size(_get_sheet_generator, tuple(kinds), seed, model)


def find_repeats(variants: Variants) -> dict[tuple[int, int], int]:
    """{(variant, question number) of a repeat: the first variant that has the question}, counting from 1."""
    first_variants, repeats = dict[tuple[str, int], int](), {}
    for variant, sheet in enumerate(variants, 1):
        for question_number, question in enumerate(sheet, 1):
            first_variant = first_variants.setdefault((question.kind, question.seed), variant)
            if first_variant != variant:
                repeats[variant, question_number] = first_variant
    return repeats


def describe_repeats(variants: Variants) -> list[Diagnostic]:
    """A notice that names the kinds with too few distinct questions. Empty if no question repeats."""
    if not (repeats := find_repeats(variants)):
        return []

    def format_count(kind: str) -> str:
        seeds = {question.seed for sheet in variants for question in sheet if question.kind == kind}
        return f"{len(seeds)} of “{QUESTION_KINDS[kind].title}”"

    kinds = dict.fromkeys(variants[variant - 1][number - 1].kind for variant, number in repeats)
    first_variant, counts = min(repeats)[0], ", ".join(map(format_count, kinds))
    message = (
        t"Questions repeat from variant {first_variant} on, because the model gave only {counts}. "
        t"The keys mark each repeat. To avoid them, take fewer variants, other kinds or made-up models."
    )
    return [Diagnostic("repeated_questions", message)]


class _QuestionPool:
    """Supplies the questions of one kind, without repeats for as long as new ones are found."""

    def __init__(self, kind: str, model: Model | None) -> None:
        self._kind, self._model = kind, model
        self._seen_keys: set[Hashable] = set()
        self._used: list[Question] = []  # the least recently used first
        self._fallbacks = self._generate_fallbacks()
        self._is_exhausted = False

    def take_question(self, random: HashRandom, sheet: Sequence[Question]) -> Question:
        """The next question for `sheet`, which holds its earlier questions."""
        question = None
        if not self._is_exhausted:
            seeds = (random.draw_integer(10**9) for _ in range(MAX_SEED_DRAWS))
            preferred = (generate_question(self._kind, seed, self._model, use_cache=False) for seed in seeds)
            question = next(filter(self._is_new, chain(preferred, self._fallbacks)), None)
        if question is None:
            self._is_exhausted = True
            kind, title, count = self._kind, QUESTION_KINDS[self._kind].title, len(self._used)
            if sum(earlier.kind == kind for earlier in sheet) >= count:
                raise InputError(
                    "repeat_within_sheet",
                    t"A sheet would repeat a question, because the model gave only {count} of “{title}”. "
                    t"List {kind} less often, or use made-up models.",
                )
            question = self._used.pop(0)
        self._seen_keys |= _compute_content_keys(question)
        self._used.append(question)
        return question

    def _is_new(self, question: Question) -> bool:
        return self._seen_keys.isdisjoint(_compute_content_keys(question))

    def _generate_fallbacks(self) -> Iterator[Question]:
        """Non-negative seeds favor a model's few best questions; negative seeds reach the others.

        Each batch is sorted by penalty. The iteration stops at the first batch without a new question.
        """
        for offset in range(0, MAX_VARIANTS * MAX_SHEET_QUESTIONS * FALLBACK_BATCH_SIZE, FALLBACK_BATCH_SIZE):
            seeds = range(-offset - 1, -offset - 1 - FALLBACK_BATCH_SIZE, -1)
            candidates = filter(None, (generate_candidate(self._kind, seed, self._model) for seed in seeds))
            if not (batch := list(filter(self._is_new, candidates))):
                return
            yield from sorted(batch, key=lambda question: question.penalty)


class _SheetGenerator:
    """Keeps its sheets, so that a page can generate a few in each request and its downloads reuse them."""

    def __init__(self, kinds: tuple[str, ...], seed: int, model: Model | None) -> None:
        self._kinds, self._seed, self._lock = kinds, seed, Lock()
        self._pools = {kind: _QuestionPool(kind, model) for kind in kinds}
        self._questions: list[Question] = []  # of all sheets, concatenated

    @property
    def question_count(self) -> int:
        return len(self._questions)

    def generate_sheets(self, count: int) -> list[list[Question]]:
        size, questions = len(self._kinds), self._questions
        while len(questions) < count * size:
            with self._lock:  # held for one question at a time, so that a download never blocks a preview
                variant, index = divmod(len(questions), size)
                random, sheet = HashRandom("sheet", self._seed, variant, index), questions[variant * size :]
                questions.append(self._pools[self._kinds[index]].take_question(random, sheet))
        return [questions[variant * size : (variant + 1) * size] for variant in range(count)]


@memoize
def _get_sheet_generator(kinds: tuple[str, ...], seed: int, model: Model | None) -> _SheetGenerator:
    return _SheetGenerator(kinds, seed, model)


def _compute_content_keys(question: Question) -> set[Hashable]:
    """Two questions are duplicates if they have the same solution, or the same data in any episode order."""
    return {
        (question.prompt, tuple(question.solution_steps)),
        (question.prompt, tuple(question.tables), tuple(sorted(question.episodes))),
    }
