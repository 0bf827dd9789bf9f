"""The decisions lesson's tabs, menus and controls."""

from dataclasses import replace
from typing import Any

from sim.lessons.mdp.parameters import EPISODES_VIEW_KEY, Parameters, parse_parameters
from sim.lessons.mdp.presets import PRESETS
from sim.lessons.mdp.views import episodes
from sim.lessons.shared.episodes.sampling import render_sampling_options
from sim.lessons.shared.model_parameters import estimate_model_cost
from sim.lessons.shared.planning.controls import (
    render_gamma_controls,
    render_planning_menus,
    render_policy_bar,
)
from sim.lessons.shared.planning.panels import NO_ACTIONS_NOTE
from sim.lessons.shared.planning.views.matrix_form import create_matrix_view
from sim.lessons.shared.planning.views.values import create_values_view
from sim.rendering.controls import render_sample_button
from sim.rendering.markup import Content
from sim.runtime.lesson import Lesson, View

BACKUP_NOTES = {
    "v_from_q": "A state is worth the average of its actions, weighted by the policy.",
    "q_from_v": "An action is worth its reward plus the discounted average of the states that it leads to.",
    "v_from_v": "Two averages in a row: over the policy’s actions, then over the model’s next states.",
    "q_from_q": "Two averages in a row: over the model’s next states, then over the policy’s actions there.",
}


def explain_values(parameters: Parameters) -> str:
    return BACKUP_NOTES[parameters.backup_key] if parameters.planning.model.actions else NO_ACTIONS_NOTE


def add_policy_bar(view: View[Parameters, Any], button: Content = None) -> View[Parameters, Any]:
    """`view` with `button` and the policy's sliders after its controls. The sliders take a whole row."""

    def render_controls(parameters: Parameters) -> Content:
        policy_bar = render_policy_bar(parameters.planning.policy, parameters.planning.selection)
        return view.render_controls(parameters), button, policy_bar

    return replace(view, render_controls=render_controls)


VIEWS = (
    add_policy_bar(
        create_values_view(explain_values, lambda parameters: parameters.backup_key),
        render_sample_button(view=EPISODES_VIEW_KEY, tip=""),
    ),
    add_policy_bar(create_matrix_view("Induced MRP")),
    add_policy_bar(episodes.VIEW),
)


def render_menus(parameters: Parameters) -> Content:
    planning, view_key = parameters.planning, parameters.view_key
    is_sampled = view_key == EPISODES_VIEW_KEY
    options = render_sampling_options(planning.policy, parameters.sampling) if is_sampled else None
    return render_planning_menus(planning, VIEWS, view_key, options, tab_step="end")


LESSON = Lesson(
    parse_parameters,
    VIEWS,
    idea=(
        "A policy gives each action a probability; v values a state under it, and q values an action. "
        "Fix the policy and the decisions average out, leaving a reward process."
    ),
    presets=PRESETS,
    render_menus=render_menus,
    render_controls=lambda parameters: render_gamma_controls(parameters.planning.gamma),
    estimate_cost=lambda parameters: estimate_model_cost(parameters.planning.model),
)
