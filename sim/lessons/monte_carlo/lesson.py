"""The lesson at /monte_carlo."""

from sim.lessons.monte_carlo.parameters import Parameters, parse_parameters
from sim.lessons.monte_carlo.presets import PRESETS
from sim.lessons.monte_carlo.views import counts, formulas, step_sizes, weights
from sim.lessons.shared.episodes.source_parameters import format_source_name
from sim.lessons.shared.model_parameters import estimate_model_cost
from sim.lessons.shared.prediction.online_parameters import (
    render_online_controls,
    render_online_menus,
)
from sim.lessons.shared.prediction.step_size import render_schedule_select, render_step_size_control
from sim.rendering.controls import render_tabs
from sim.rendering.markup import Content
from sim.runtime.lesson import Lesson, get_view_labels

VIEWS = (counts.VIEW, weights.VIEW, step_sizes.VIEW, formulas.VIEW)


def render_menus(parameters: Parameters) -> Content:
    tabs = render_tabs("view", parameters.view_key, get_view_labels(VIEWS))
    return tabs, render_online_menus(parameters.online)


def render_controls(parameters: Parameters) -> Content:
    step_size = parameters.online.prediction.step_size
    slider = None if step_size.schedule == "mean" else render_step_size_control(step_size)
    return render_online_controls(parameters.online, (render_schedule_select(step_size), slider))


LESSON = Lesson(
    parse_parameters,
    views=VIEWS,
    idea=(
        "A state’s value is the average of its returns. "
        "First-visit counts a state once an episode; every-visit, each time."
    ),
    presets=PRESETS,
    render_menus=render_menus,
    render_controls=render_controls,
    estimate_cost=lambda parameters: estimate_model_cost(parameters.online.source_parameters.model),
    get_document_name=lambda parameters, kind: format_source_name(parameters.online.source_parameters),
)
