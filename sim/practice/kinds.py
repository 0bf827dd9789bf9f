"""The kinds of question, and the search for a candidate with a low penalty."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from sim.common.cache import memoize
from sim.common.errors import InputError, create_unknown_name_error, quote_value, validate_integer
from sim.mdp import Model
from sim.practice.arithmetic import are_distinguishable, is_simple_fraction
from sim.practice.generators.batch import generate_batch_question
from sim.practice.generators.bellman_backup import (
    generate_backup_question,
    generate_q_from_v_question,
    generate_v_from_q_question,
)
from sim.practice.generators.best_action import generate_best_action_question
from sim.practice.generators.certainty_equivalence import (
    generate_probability_question,
    generate_reward_question,
)
from sim.practice.generators.episode_return import generate_return_question
from sim.practice.generators.monte_carlo import generate_monte_carlo_question
from sim.practice.generators.td_update import generate_td_question
from sim.practice.hash_random import HashRandom
from sim.practice.question import Question
from sim.prediction.methods import get_method

MIXED_KIND = "mixed"
MAX_SEED = 2**53 - 1  # the player increments it in floating point
MAX_ATTEMPTS = 600
# The attempts after which the accepted penalty rises by 1. A given model may have no question without one.
GENERATED_MODEL_RELAXATION_INTERVAL, GIVEN_MODEL_RELAXATION_INTERVAL = 150, 12

_REVISITS = "short episodes that end, and that return to a state with a different return"
_DISAGREEMENT = "short episodes that end, on which batch MC and batch TD disagree"


class QuestionKind(NamedTuple):
    title: str
    generate: Callable[[HashRandom, Model | None], Question | None]
    requirement: str  # what a model must have, as a noun phrase
    requires_actions: bool = False
    requires_rewards: bool = True


# Mixed practice cycles through this order, so links depend on it.
QUESTION_KINDS = {
    "return": QuestionKind("A return", generate_return_question, "a reward within a few steps"),
    "backup": QuestionKind(
        "A Bellman backup", generate_backup_question, "a state with at most 12 transitions"
    ),
    "q_from_v": QuestionKind(
        "q from v", generate_q_from_v_question, "an action with at most 12 outcomes", requires_actions=True
    ),
    "v_from_q": QuestionKind(
        "v from q",
        generate_v_from_q_question,
        "a state with 2 to 8 actions of unequal value",
        requires_actions=True,
    ),
    "best_action": QuestionKind(
        "The best action",
        generate_best_action_question,
        "a state with one best action and at most 12 transitions",
        requires_actions=True,
    ),
    "first_visit_mc": QuestionKind(
        "First-visit MC", partial(generate_monte_carlo_question, get_method("first_visit_mc")), _REVISITS
    ),
    "every_visit_mc": QuestionKind(
        "Every-visit MC", partial(generate_monte_carlo_question, get_method("every_visit_mc")), _REVISITS
    ),
    "td": QuestionKind("A TD update", generate_td_question, "a transition", requires_rewards=False),
    "counted_chance": QuestionKind(
        "Certainty equivalence: P̂",
        generate_probability_question,
        "short episodes that share a state",
        requires_rewards=False,
    ),
    "counted_reward": QuestionKind(
        "Certainty equivalence: r̂", generate_reward_question, "a state and action whose reward varies"
    ),
    "batch_mc": QuestionKind(
        "Batch MC", partial(generate_batch_question, get_method("batch_mc")), _DISAGREEMENT
    ),
    "batch_td": QuestionKind(
        "Batch TD", partial(generate_batch_question, get_method("batch_td")), _DISAGREEMENT
    ),
}


def generate_question(
    kind: str, seed: int = 0, model: Model | None = None, *, use_cache: bool = True
) -> Question:
    """The question of this `kind` and `seed`, on `model` or else on a small generated model.

    As `seed` increases, "mixed" cycles through the kinds that `model` supports.
    A negative `seed` accepts the first candidate, whatever its penalty.
    A caller that stores its questions passes `use_cache=False`, to save the cost of measuring each.
    """
    seed = validate_integer("seed", seed, -MAX_SEED, MAX_SEED)
    if kind == MIXED_KIND:
        kinds = list_supported_kinds(model)
        kind = kinds[seed % len(kinds)]
    if kind not in QUESTION_KINDS:
        raise create_unknown_name_error("kind of question", kind, [MIXED_KIND, *QUESTION_KINDS])
    if model and kind not in list_supported_kinds(model):
        model_title, kind_title = quote_value(model.title), QUESTION_KINDS[kind].title
        requirement = _find_missing_feature(QUESTION_KINDS[kind], model) or QUESTION_KINDS[kind].requirement
        raise InputError(
            "unsupported_question_kind",
            t"The model {model_title} does not suit “{kind_title}”, which needs {requirement}. "
            t"Choose another kind or another model.",
        )
    # A supported kind has a question at seed 0, which is the fallback for a seed that has none.
    search = _search_cached_question if use_cache else _search_question
    question = search(kind, seed, model) or _search_cached_question(kind, 0, model)
    assert question
    return question


@memoize
def list_supported_kinds(model: Model | None) -> tuple[str, ...]:
    """The kinds that have a question on `model`. Never empty, since every model has a TD update."""
    return tuple(
        name
        for name, kind in QUESTION_KINDS.items()
        if not model or (not _find_missing_feature(kind, model) and _search_cached_question(name, 0, model))
    )


def _find_missing_feature(kind: QuestionKind, model: Model) -> str | None:
    if kind.requires_actions and not model.actions:
        return "actions"
    return "rewards" if kind.requires_rewards and not model.rewards.any() else None


def generate_candidate(kind: str, seed: int, model: Model | None, attempt: int = 0) -> Question | None:
    """One attempt at the question for `seed`, with its total penalty. None if the attempt fails."""
    question = QUESTION_KINDS[kind].generate(HashRandom(kind, seed, attempt), model)
    if question is None:
        return None
    # A distractor that coincides with the answer would be graded as correct.
    distractors = [
        distractor
        for distractor in question.distractors
        if question.options or are_distinguishable(distractor.value, question.answer)
    ]
    penalty = question.penalty + len(question.distractors) - len(distractors)
    penalty += (not is_simple_fraction(question.answer)) + (question.unrounded_answer is not None)
    return replace(question, kind=kind, seed=seed, distractors=distractors, penalty=penalty)


def _search_question(kind: str, seed: int, model: Model | None) -> Question | None:
    interval = GIVEN_MODEL_RELAXATION_INTERVAL if model else GENERATED_MODEL_RELAXATION_INTERVAL
    for attempt in range(MAX_ATTEMPTS):
        question = generate_candidate(kind, seed, model, attempt)
        if question and (seed < 0 or question.penalty <= attempt // interval):
            return question
    return None


_search_cached_question = memoize(_search_question)
