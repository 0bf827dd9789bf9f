"""The Bellman equation lesson's tabs, menus and controls. Other lessons share all of its views."""

from typing import Any

from sim.lessons.bellman.parameters import Parameters, parse_parameters
from sim.lessons.bellman.presets import PRESETS
from sim.lessons.shared.model_parameters import estimate_model_cost
from sim.lessons.shared.planning.controls import render_gamma_controls, render_planning_menus
from sim.lessons.shared.planning.views.curves import create_curves_view
from sim.lessons.shared.planning.views.matrix_form import create_matrix_view
from sim.lessons.shared.planning.views.sweeps import create_sweeps_view
from sim.lessons.shared.planning.views.values import create_values_view
from sim.lessons.shared.policy import render_policy_options
from sim.rendering.markup import Content
from sim.runtime.lesson import Lesson, View


def explain_values(parameters: Parameters) -> str:
    if parameters.planning.model.kind == "chain":
        return "This chain pays no rewards, so every value is 0."
    return (
        "A value has two parts: the reward on leaving the state, and the discounted value of where it leads."
    )


VIEWS: tuple[View[Parameters, Any], ...] = (
    create_values_view(explain_values),
    create_curves_view(explain_values),
    create_matrix_view("Matrix form"),
    create_sweeps_view("iteration", "Iteration"),
)


def render_menus(parameters: Parameters) -> Content:
    options = render_policy_options(parameters.planning.policy)
    return render_planning_menus(parameters.planning, VIEWS, parameters.view_key, options)


LESSON = Lesson(
    parse_parameters,
    VIEWS,
    idea=(
        "A state’s value is its reward plus the discounted mean value of the next state. "
        "That is one linear equation a state: solve them together, or repeat them until they settle."
    ),
    presets=PRESETS,
    render_menus=render_menus,
    render_controls=lambda parameters: render_gamma_controls(parameters.planning.gamma),
    estimate_cost=lambda parameters: estimate_model_cost(parameters.planning.model),
)
