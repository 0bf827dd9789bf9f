"""The lesson at /mc_vs_td."""

from sim.lessons.mc_vs_td.parameters import Parameters, parse_parameters
from sim.lessons.mc_vs_td.presets import PRESETS
from sim.lessons.mc_vs_td.views import comparison
from sim.lessons.shared.episodes.source_parameters import format_source_name
from sim.lessons.shared.model_parameters import estimate_model_cost
from sim.lessons.shared.prediction.online_parameters import (
    render_online_controls,
    render_online_menus,
)
from sim.lessons.shared.prediction.step_size import render_step_size_control
from sim.rendering.markup import Content
from sim.runtime.lesson import Lesson


def render_controls(parameters: Parameters) -> Content:
    has_step_size = parameters.left_method.has_step_size or parameters.right_method.has_step_size
    step_size = parameters.online.prediction.step_size
    return render_online_controls(
        parameters.online, render_step_size_control(step_size) if has_step_size else None
    )


LESSON = Lesson(
    parse_parameters,
    views=[comparison.VIEW],
    idea=(
        "Monte Carlo waits for the episode to end, then moves each state towards the return that followed. "
        "TD moves after every tuple, towards one reward plus its own guess for the next state."
    ),
    presets=PRESETS,
    render_menus=lambda parameters: render_online_menus(parameters.online),
    render_controls=render_controls,
    estimate_cost=lambda parameters: estimate_model_cost(parameters.online.source_parameters.model),
    get_document_name=lambda parameters, kind: format_source_name(parameters.online.source_parameters),
)
