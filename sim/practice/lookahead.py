"""One step of lookahead in exact numbers, which every question on a known model uses."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

from sim.common.expressions import Expression, Formula, Number, join_expressions
from sim.practice.arithmetic import compute_mean
from sim.practice.notation import (
    GAMMA,
    Labeler,
    build_equality,
    format_number,
    format_operand,
    format_result,
    format_weighted_sum,
)
from sim.practice.question import DataTable, Distractor, SolutionStep, Transition, create_distractors
from sim.practice.trajectories import group_by_action

GAMMAS = (Fraction(1, 2), Fraction(1, 2), Fraction(4, 5), Fraction(9, 10))
MAX_TABLE_TRANSITIONS = 12

type StateValues = Mapping[int, Fraction]


class Lookahead(NamedTuple):
    """The expected reward of one step, and the probability of each next state."""

    reward: Fraction
    probabilities: Mapping[int, Fraction]

    @classmethod
    def from_transitions(cls, transitions: Sequence[Transition]) -> Lookahead:
        """The actions among `transitions` are equally probable."""
        action_probability = Fraction(1, len(group_by_action(transitions)))
        probabilities: dict[int, Fraction] = {}
        for transition in transitions:
            previous = probabilities.get(transition.next_state, 0)
            probabilities[transition.next_state] = previous + action_probability * transition.probability
        reward_sum = sum(transition.probability * transition.reward for transition in transitions)
        return cls(action_probability * reward_sum, probabilities)

    def compute_next_value(self, values: StateValues) -> Fraction:
        """Σ P(s′) values[s′]"""
        return sum(
            (probability * values[state] for state, probability in self.probabilities.items()), Fraction(0)
        )

    def compute_backup(self, gamma: Fraction, values: StateValues) -> Fraction:
        return self.reward + gamma * self.compute_next_value(values)

    def build_backup(self, labeler: Labeler, gamma: Fraction, values: StateValues) -> Expression:
        """The backup with its numbers substituted. A state that is not in `values` stays a symbol."""
        operands = [
            labeler.label_value(state, values[state])
            if state in values
            else ("v(", labeler.label_state(state), ")")
            for state in self.probabilities
        ]
        prefix = f"{format_number(self.reward)} + {format_number(gamma)}·"
        if len(operands) == 1:
            return prefix, operands
        weights = (f"{format_operand(probability)}·" for probability in self.probabilities.values())
        return prefix, "(", join_expressions(" + ", zip(weights, operands, strict=True)), ")"

    def format_reduced_backup(self, gamma: Fraction, values: StateValues) -> str:
        """The backup after the sum over next states has been evaluated."""
        next_value = format_operand(self.compute_next_value(values))
        return f"{format_number(self.reward)} + {format_number(gamma)}·{next_value}"


def build_transition_table(
    labeler: Labeler, transitions: Sequence[Transition], values: StateValues, value_symbol: Expression
) -> DataTable:
    """A row for each of `transitions`, which leave the queried state. A value not in `values` is "?"."""
    has_actions = bool(labeler.model.actions)

    def build_row(transition: Transition) -> list[Expression]:
        next_state = transition.next_state
        value: Expression = "?"
        if next_state in values:
            value = Formula(labeler.link_to_state(next_state, Number(format_number(values[next_state]))))
        return [
            *([labeler.label_action(transition.action)] if has_actions else []),
            labeler.label_state(next_state),
            Formula(format_number(transition.probability)),
            Formula(format_number(transition.reward)),
            value,
        ]

    name = labeler.label_state(labeler.queried_state)
    header: list[Expression] = [
        t"From {name} to {Formula('s′')}",
        "Probability",
        "Reward",
        Formula(value_symbol, "(s′)"),
    ]
    return DataTable(["Action", *header] if has_actions else header, list(map(build_row, transitions)))


def build_reward_steps(transitions: Sequence[Transition], reward_symbol: Expression) -> list[SolutionStep]:
    """The step that computes the expected reward. Empty if all of `transitions` have the same reward."""
    if len({transition.reward for transition in transitions}) == 1:
        return []
    action_count = len(group_by_action(transitions))
    terms = format_weighted_sum((each.probability / action_count, each.reward) for each in transitions)
    result = format_result(Lookahead.from_transitions(transitions).reward)
    return [SolutionStep("The expected reward", build_equality(reward_symbol, terms, result))]


def create_lookahead_distractors(
    lookahead: Lookahead, gamma: Fraction, values: StateValues
) -> list[Distractor]:
    reward, next_value = lookahead.reward, lookahead.compute_next_value(values)
    next_values = [values[state] for state in lookahead.probabilities]
    is_uniform = len(set(lookahead.probabilities.values())) == 1
    return create_distractors(
        (
            "no_discount",
            reward + next_value,
            t"That leaves out {GAMMA}, which multiplies the value of what follows.",
        ),
        (
            "exponent_high",
            gamma * (reward + next_value),
            t"That discounts the reward too. It comes at once, so {GAMMA} multiplies only the values.",
        ),
        ("no_reward", gamma * next_value, "That leaves out the reward for this step."),
        (
            "max",
            reward + gamma * max(next_values) if len(next_values) > 1 else None,
            "That takes the best next state. Chance picks it, so take the average, not the max.",
        ),
        (
            "unweighted",
            None if is_uniform else reward + gamma * compute_mean(next_values),
            "That weights the next states equally. Weight each by its probability.",
        ),
    )
