"""Small models, each generated for one question."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from fractions import Fraction
from functools import cached_property, wraps
from typing import Any, Concatenate

from sim.common.cache import memoize
from sim.mdp import Model
from sim.practice.hash_random import HashRandom

TERMINAL = "End"

_REWARDS = (-4, -3, -2, -1, 1, 2, 3, 4, 5, 6, 8)
_DISTRIBUTIONS = {  # by the number of outcomes, in twentieths
    1: ((20,),),
    2: ((10, 10), (5, 15), (4, 16), (8, 12), (6, 14)),
    3: ((10, 5, 5), (4, 8, 8), (10, 6, 4), (4, 4, 12)),
}
_MRP_POSITIONS = {"A": (0, 1), "B": (1, 0), "C": (1, 2), TERMINAL: (2, 1)}
_MDP_POSITIONS = {"A": (0, 1), "B": (2, 0), "C": (2, 1), "D": (2, 2), TERMINAL: (3.4, 1)}
_SUCCESSOR_SETS = {
    "A": (("B", "C"),),
    "B": (("A", "C"), ("A", TERMINAL), ("C", TERMINAL), ("A", "C", TERMINAL)),
    "C": (("A", TERMINAL), ("B", TERMINAL), ("A", "B", TERMINAL)),
}

type _Row = tuple[str, str | None, str, float, float]


class GeneratedModel(Model):
    """A model for one candidate question. Most are discarded, so their results bypass the shared cache."""

    @cached_property
    def cached_results(self) -> dict[Hashable, Any]:
        return {}


def memoize_for_model[**P, R](
    function: Callable[Concatenate[Model, P], R],
) -> Callable[Concatenate[Model, P], R]:
    """Like `memoize`, but the results for a `GeneratedModel` are stored on that model."""
    memoized = memoize(function)

    @wraps(function)
    def call_memoized(model: Model, /, *arguments: P.args, **keywords: P.kwargs) -> R:
        if not isinstance(model, GeneratedModel):
            return memoized(model, *arguments, **keywords)
        key = function.__name__, arguments, *keywords.items()
        if key not in model.cached_results:
            model.cached_results[key] = function(model, *arguments, **keywords)
        return model.cached_results[key]

    return call_memoized


def draw_distribution(random: HashRandom, outcome_count: int) -> list[Fraction]:
    """Probabilities that are multiples of 1/20 and sum to 1."""
    options = _DISTRIBUTIONS.get(outcome_count) or ((22 - 2 * outcome_count, *[2] * (outcome_count - 1)),)
    return [Fraction(count, 20) for count in random.draw_permutation(random.draw_item(options))]


def generate_cyclic_mrp(random: HashRandom) -> Model:
    """Three states with cycles among them, and a small reward for leaving each."""
    rows: list[_Row] = []
    for state, reward in zip(_SUCCESSOR_SETS, random.draw_permutation(_REWARDS), strict=False):
        rows += _draw_rows(random, state, None, random.draw_item(_SUCCESSOR_SETS[state]), reward)
    return _build_model(rows, _MRP_POSITIONS)


def generate_integer_valued_mrp(random: HashRandom, gamma: Fraction) -> Model:
    """Like `generate_cyclic_mrp`, but integer values are drawn first, and the rewards derived from them."""
    value_range = range(-8, 21, 2) if gamma == Fraction(1, 2) else range(-10, 31, 5)
    while True:
        drawn_values = random.draw_permutation([value for value in value_range if value])
        values = dict(zip(_SUCCESSOR_SETS, drawn_values, strict=False)) | {TERMINAL: 0}
        rows: list[_Row] = []
        for state, successor_sets in _SUCCESSOR_SETS.items():
            for _ in range(10):  # until the reward is a nonzero integer
                successors = random.draw_item(successor_sets)
                outcomes = list(zip(successors, draw_distribution(random, len(successors)), strict=True))
                next_value = sum(probability * values[successor] for successor, probability in outcomes)
                reward = values[state] - gamma * next_value
                if reward and reward.denominator == 1:
                    break
            rows += [
                (state, None, successor, float(probability), float(reward))
                for successor, probability in outcomes
            ]
        if all(row[4].is_integer() for row in rows):
            return _build_model(rows, _MRP_POSITIONS)


def generate_acyclic_mrp(random: HashRandom) -> Model:
    """No cycles, and rewards that vary by transition, so that a few episodes disagree about a state."""
    rewards = random.draw_permutation((0, 1, 2, 3, 4, 6, 8, -2))
    edges = [("A", "B"), ("A", "C"), ("B", "C"), ("B", TERMINAL), ("C", TERMINAL), ("C", TERMINAL)]
    rows = [
        (state, None, successor, 0.5, reward)
        for (state, successor), reward in zip(edges, rewards, strict=False)
    ]
    return _build_model(rows, _MRP_POSITIONS)


def generate_mdp(random: HashRandom) -> Model:
    """Three actions at A, and two at B and D. The values are short decimals."""
    rows: list[_Row] = []
    rewards = random.draw_permutation(_REWARDS)
    for action, successors, reward in zip(("up", "down", "ahead"), ("BC", "CD", "C"), rewards, strict=False):
        rows += _draw_rows(random, "A", action, successors, reward)
    rows += _draw_rows(random, "C", "exit", [TERMINAL], random.draw_item((-10, 10, 10, 20)))
    for state in "BD":
        rows += _draw_rows(random, state, "exit", [TERMINAL], random.draw_item(range(-8, 21, 2)))
        rows += _draw_rows(random, state, "cross", "C", random.draw_item(_REWARDS))
    return _build_model(rows, _MDP_POSITIONS)


def _draw_rows(
    random: HashRandom, state: str, action: str | None, successors: Sequence[str], reward: int
) -> list[_Row]:
    outcomes = zip(successors, draw_distribution(random, len(successors)), strict=True)
    return [(state, action, successor, float(probability), reward) for successor, probability in outcomes]


def _build_model(rows: Iterable[_Row], positions: Mapping[str, tuple[float, float]]) -> Model:
    return GeneratedModel.from_rows(
        rows, states=list(positions), start="A", title="Practice", positions=positions
    )
