"""The optimality lesson's tabs, menus and controls."""

from typing import Any

from sim.lessons.optimality.parameters import (
    OPTIMAL_POLICY_TEXT,
    SECOND_POLICY_KEY,
    Parameters,
    parse_parameters,
)
from sim.lessons.optimality.presets import PRESETS
from sim.lessons.optimality.views import comparison, policy_iteration
from sim.lessons.shared.model_parameters import estimate_model_cost
from sim.lessons.shared.planning.controls import render_gamma_controls, render_planning_menus
from sim.lessons.shared.planning.panels import NO_ACTIONS_NOTE, render_conclusion
from sim.lessons.shared.planning.views.curves import create_curves_view
from sim.lessons.shared.planning.views.sweeps import create_sweeps_view
from sim.lessons.shared.planning.views.values import create_values_view
from sim.lessons.shared.policy import render_policy_options
from sim.rendering.markup import Content
from sim.runtime.lesson import Lesson, View

NONLINEARITY_NOTE = (
    "No linear solve applies: which action wins a max depends on the very values being sought, "
    "so there is no one matrix P to invert."
)
CURVES_NOTE = (
    "Each curve is the best of all policies’ curves, so it can have a corner where the best action changes."
)
ERRATUM = "The slides print q*(C3, Pub) as 8.4, leaving out the reward of +1: it is 9.4."


def explain_values(parameters: Parameters) -> Content:
    planning = parameters.planning
    if not planning.model.actions:
        return NO_ACTIONS_NOTE
    is_lecture_figure = planning.model_parameters.model_text == "student_mdp" and planning.gamma == 1
    return (render_conclusion(ERRATUM), " ", NONLINEARITY_NOTE) if is_lecture_figure else NONLINEARITY_NOTE


def explain_curves(parameters: Parameters) -> Content:
    return CURVES_NOTE if parameters.planning.model.actions else NO_ACTIONS_NOTE


VIEWS: tuple[View[Parameters, Any], ...] = (
    create_values_view(explain_values, lambda parameters: parameters.backup_key),
    create_curves_view(explain_curves),
    create_sweeps_view("value_iteration", "Value iteration"),
    policy_iteration.VIEW,
    comparison.VIEW,
)


def render_menus(parameters: Parameters) -> Content:
    planning, view_key = parameters.planning, parameters.view_key
    has_initial_policy = view_key == policy_iteration.VIEW.key
    options = render_policy_options(planning.policy) if has_initial_policy else None
    model_resets = {SECOND_POLICY_KEY: OPTIMAL_POLICY_TEXT}
    return render_planning_menus(planning, VIEWS, view_key, options, model_resets=model_resets)


LESSON = Lesson(
    parse_parameters,
    VIEWS,
    idea=(
        "The optimal value is the most that any policy can earn, so its backup takes the best action. "
        "Once q* is known, acting well needs no lookahead: take an action whose q* is highest."
    ),
    presets=PRESETS,
    render_menus=render_menus,
    render_controls=lambda parameters: render_gamma_controls(parameters.planning.gamma),
    estimate_cost=lambda parameters: estimate_model_cost(parameters.planning.model),
)
