"""The Robbins–Monro conditions for each step size schedule, beside the followed state's estimates."""

from markupsafe import Markup

from sim.common.expressions import Superscript
from sim.lessons.monte_carlo.result import MonteCarloResult, create_view
from sim.lessons.shared.prediction.curves import render_curve_card
from sim.lessons.shared.prediction.step_size import StepSizeParameters
from sim.prediction.return_weights import compute_robbins_monro_conditions
from sim.rendering.cards import render_card
from sim.rendering.controls import create_click_attributes
from sim.rendering.fitted_table import Cell, create_answer_cell, create_fitted_row, render_fitted_table
from sim.rendering.markup import Content
from sim.rendering.numbers import format_compact


def render_cards(result: MonteCarloResult, step: int) -> Content:
    step_size = result.parameters.prediction.step_size
    return _render_conditions_card(step_size), render_curve_card(result.curves, step)


def _render_conditions_card(step_size: StepSizeParameters) -> Markup:
    """A click on a row selects its schedule."""
    schedules: dict[str, tuple[Cell, float, float]] = {
        "constant": (f"α = {format_compact(step_size.alpha)}", step_size.alpha, 0.0),
        "mean": ("α = 1/N", 1.0, 1.0),
        "power": (("α = 1/N", Superscript(format_compact(step_size.power))), 1.0, step_size.power),
    }
    rows = [
        create_fitted_row(
            label,
            *(
                create_answer_cell("✓ yes" if holds else "✗ no")
                for holds in compute_robbins_monro_conditions(alpha, power)
            ),
            create_answer_cell(_describe_convergence(alpha, power)),
            class_=schedule == step_size.schedule and "current",
            **create_click_attributes(rate=schedule),
        )
        for schedule, (label, alpha, power) in schedules.items()
    ]
    table = render_fitted_table(
        ("Rule", "Σα = ∞", "Σα² < ∞", "What follows"), rows, 1.15, "convergence-table"
    )
    return render_card("Step sizes", "for a state that keeps being visited in episodes that end", table)


def _describe_convergence(alpha: float, power: float) -> str:
    conditions = compute_robbins_monro_conditions(alpha, power)
    if not conditions.sum_diverges:
        return "Stops short: early returns stay for ever" if alpha else "Frozen at its initial value"
    if not conditions.squared_sum_converges:
        return "No guarantee: noise fades too slowly" if power else "Never settles, but tracks change"
    return "Converges to the expected return"


VIEW = create_view("steps", "Step sizes", render_cards)
