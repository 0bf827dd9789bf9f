"""The numbers, names and formulas in a question's text, as expression trees."""

from collections.abc import Iterable, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

from sim.common.expressions import (
    MINUS,
    Bold,
    Expression,
    Formula,
    Name,
    Number,
    Term,
    build_power,
    flatten_expression,
    join_expressions,
)
from sim.mdp import Model

QUERIED_STATE_COLOR, OTHER_STATE_COLOR = "teal", "purple"
ALPHA, GAMMA, PI = Formula("α"), Formula("γ"), Formula("π")


class Labeler(NamedTuple):
    """Builds the nodes that refer to the states and actions of `model`."""

    model: Model
    queried_state: int

    def label_state(self, state: int) -> Term:
        return self.link_to_state(state, Name(self.model.states[state]))

    def label_action(self, action: int) -> Bold:
        return Bold(Name(self.model.actions[action]))

    def label_value(self, state: int, value: Fraction) -> Term:
        """A value of `state`, as an operand."""
        return self.link_to_state(state, Number(format_operand(value)))

    def link_to_state(self, state: int, content: Expression) -> Term:
        color = QUERIED_STATE_COLOR if state == self.queried_state else OTHER_STATE_COLOR
        return Term(content, color, f"s{state}")


def format_number(value: Fraction) -> str:
    """A short decimal, or else a small fraction, or else the leading digits and "…"."""
    numerator, denominator = value.as_integer_ratio()
    if abs(numerator) < 10**12 * denominator and 10**6 % denominator == 0:
        text = str(numerator) if denominator == 1 else f"{Decimal(numerator) / denominator:f}"
    elif abs(numerator) < 10**6 * denominator and denominator < 10**4:
        text = str(value)
    else:
        text = f"{float(value):.6g}"
        text += "…" * (Fraction(text) != value)
    return text.replace("-", MINUS)


def format_operand(value: Fraction) -> str:
    """A number that can stand next to an operator: (−2), (1/3)."""
    text = format_number(value)
    return f"({text})" if text.startswith(MINUS) or "/" in text else text


def format_result(value: Fraction) -> str:
    """A number, followed by its decimal if it is a fraction: 7/3 ≈ 2.33."""
    text = format_number(value)
    if "/" not in text:
        return text
    decimal_digits = 2 if abs(value) >= Fraction(1, 10) else 4
    return f"{text} ≈ {float(value):.{decimal_digits}f}".replace("-", MINUS)


def format_list(values: Iterable[Fraction]) -> str:
    return ", ".join(map(format_number, values))


def format_sum(terms: Iterable[Fraction]) -> str:
    """2 − 3 + 1"""
    return " + ".join(map(format_number, terms)).replace(f"+ {MINUS}", f"{MINUS} ")


def format_weighted_sum(terms: Iterable[tuple[Fraction, Fraction]]) -> str:
    """0.5·2 + 0.5·(−3), from (weight, value) pairs."""
    return " + ".join(f"{format_operand(weight)}·{format_operand(value)}" for weight, value in terms)


def format_mean(values: Sequence[Fraction]) -> str:
    """(2 − 3 + 1) / 3"""
    return f"({format_sum(values)}) / {len(values)}" if len(values) > 1 else format_number(values[0])


def build_return_sum(rewards: Sequence[Fraction], gamma: Fraction) -> Expression:
    """2 + 0.5·(−3) + 0.5²·1"""
    if gamma == 1:
        return format_sum(rewards)
    base = format_number(gamma)
    discounted_terms = [
        (" + ", build_power(base, index), f"·{format_operand(reward)}")
        for index, reward in enumerate(rewards[1:], 1)
    ]
    return format_number(rewards[0]), discounted_terms


def build_assignment(symbol: str, value: Fraction) -> Formula:
    """γ = 0.5"""
    return Formula(f"{symbol} = {format_number(value)}")


def build_equality(*sides: Expression) -> Formula:
    """A chain of equalities. A side that repeats an earlier one is omitted."""
    return Formula(join_expressions(" = ", dict.fromkeys(map(flatten_expression, sides))))
