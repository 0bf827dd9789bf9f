"""A question and its parts. Text is an expression: prose with `Formula` nodes and names in it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import NamedTuple

from sim.common.expressions import Expression, FlatExpression, Formula, flatten_expression
from sim.mdp import Model
from sim.practice.notation import Labeler, build_equality, format_result


class Transition(NamedTuple):
    """A transition of a model, in exact numbers."""

    transition_index: int
    state: int
    action: int
    next_state: int
    probability: Fraction
    reward: Fraction


type Trajectory = tuple[Transition, ...]


class Distractor(NamedTuple):
    """A common mistake, and the answer that it produces."""

    name: str
    value: Fraction
    explanation: FlatExpression


@dataclass(unsafe_hash=True, slots=True)
class SolutionStep:
    """One line of a worked solution."""

    rationale: Expression
    formula: Expression

    def __post_init__(self) -> None:
        self.rationale, self.formula = flatten_expression(self.rationale), flatten_expression(self.formula)


@dataclass(unsafe_hash=True, slots=True)
class DataTable:
    header: Sequence[Expression]
    rows: Sequence[Sequence[Expression]]

    def __post_init__(self) -> None:
        self.header = tuple(map(flatten_expression, self.header))
        self.rows = tuple(tuple(map(flatten_expression, row)) for row in self.rows)


@dataclass(frozen=True, kw_only=True)
class Question:
    kind: str = ""
    seed: int = 0
    model: Model
    gamma: Fraction = Fraction(1)
    alpha: Fraction | None = None

    prompt: Expression
    quantity: Expression  # what is asked for, such as V(A); prose if there are `options`
    state: int  # the state, action and next state that `quantity` refers to
    action: int | None = None
    next_state: int | None = None

    # The given data. The prompt, the tables and the episodes are sufficient; a graph may repeat the rest.
    tables: Sequence[DataTable] = ()
    episodes: Sequence[Trajectory] = ()
    sample_seed: int = 0  # for a return: the seed that samples its episode from `state`
    shows_rewards: bool = True  # on the episodes' arrows
    transitions: Sequence[Transition] = ()  # those that a backup reads
    values: Mapping[int, Fraction] = field(default_factory=dict)
    policy: Mapping[int, Fraction] = field(default_factory=dict)  # at `state`, by action; empty if uniform

    answer: Fraction  # an action index, if there are `options`
    options: Sequence[int] = ()
    unrounded_answer: float | None = None  # the model's own answer, if the given values had to be rounded
    solution_steps: Sequence[SolutionStep]
    distractors: Sequence[Distractor]
    penalty: int = 0  # the search prefers candidates with a low one

    def __post_init__(self) -> None:
        object.__setattr__(self, "prompt", flatten_expression(self.prompt))
        object.__setattr__(self, "quantity", flatten_expression(self.quantity))

    def label_answer(self, value: Fraction) -> Expression:
        """`value`, which is the answer or a distractor's, as a number or as an action's name."""
        if self.options:
            return Labeler(self.model, self.state).label_action(int(value))
        return Formula(format_result(value))

    @property
    def answer_label(self) -> Expression:
        """What precedes the blank for the answer: "V(A) =" or "Best action:"."""
        return (self.quantity, ":") if self.options else (Formula(self.quantity), " ", Formula("="))

    @property
    def answer_key(self) -> Expression:
        """The quantity with its answer: "V(A) = 2" or "Best action: up"."""
        if self.options:
            return self.answer_label, " ", self.label_answer(self.answer)
        return build_equality(self.quantity, format_result(self.answer))


def create_distractors(*candidates: tuple[str, Fraction | None, Expression]) -> list[Distractor]:
    """Distractors from (name, value, explanation). A value of None means that the mistake cannot occur."""
    return [
        Distractor(name, value, flatten_expression(explanation))
        for name, value, explanation in candidates
        if value is not None
    ]


def list_transitions(episodes: Iterable[Trajectory]) -> list[Transition]:
    return [transition for episode in episodes for transition in episode]
