"""Lines of equations, built from the expression tree of `sim.common.expressions`."""

from collections.abc import Sequence
from dataclasses import dataclass

from markupsafe import Markup

from sim.common.expressions import (
    Expression,
    FlatExpression,
    Number,
    build_power,
    build_signed_sum,
    flatten_expression,
)
from sim.rendering.expression_html import append_expression_html
from sim.rendering.markup import annotate_html, join_lines, render_element
from sim.rendering.numbers import format_compact


@dataclass(frozen=True, slots=True)
class Equation:
    """The annotation of each rendered equation."""

    expression: FlatExpression


def render_equation_list(*equations: Markup) -> Markup:
    """The block of equations at the bottom of a card."""
    return render_element("div", join_lines(equations), class_="equations")


def render_equation(*parts: Expression, muted: bool = False) -> Markup:
    """One line, which shrinks to fit its card."""
    expression = flatten_expression(parts)
    fragments: list[str] = []
    length = append_expression_html(expression, fragments)
    css_class = "equation dimmed" if muted else "equation"
    html = f'<p class="{css_class}" data-equation="" style="--text-length:{length}">{"".join(fragments)}</p>'
    return annotate_html(html, (Equation(expression),))


def build_discounted_sum(rewards: Sequence[float], gamma: float, max_terms: int = 6) -> FlatExpression:
    """r₀ + γ·r₁ + γ²·r₂ … with the numbers substituted. The middle of a longer sum is elided."""
    discount = Number(format_compact(gamma))

    def build_term(index: int) -> tuple[float, Expression]:
        weight = (build_power(discount, index), "·") if index and gamma != 1 else None
        return rewards[index], (weight, Number(format_compact(abs(rewards[index]))))

    if len(rewards) <= max_terms:
        return build_signed_sum(map(build_term, range(len(rewards))))
    return build_signed_sum([*map(build_term, range(max_terms - 2)), (1, "…"), build_term(len(rewards) - 1)])
