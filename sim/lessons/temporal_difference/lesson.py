"""The lesson at /temporal_difference."""

from sim.lessons.shared.episodes.source_parameters import format_source_name
from sim.lessons.shared.model_parameters import estimate_model_cost
from sim.lessons.shared.prediction.online_parameters import (
    render_online_controls,
    render_online_menus,
)
from sim.lessons.shared.prediction.step_size import render_step_size_control
from sim.lessons.temporal_difference.parameters import METHOD_LABELS, Parameters, parse_parameters
from sim.lessons.temporal_difference.presets import PRESETS
from sim.lessons.temporal_difference.views import updates
from sim.rendering.controls import render_tabs
from sim.rendering.markup import Content
from sim.runtime.lesson import Lesson


def render_menus(parameters: Parameters) -> Content:
    tabs = render_tabs("method", parameters.method.name, METHOD_LABELS, beat=0)
    return tabs, render_online_menus(parameters.online)


def render_controls(parameters: Parameters) -> Content:
    online = parameters.online
    return render_online_controls(online, render_step_size_control(online.prediction.step_size))


LESSON = Lesson(
    parse_parameters,
    views=[updates.VIEW],
    idea="TD moves a state towards one reward plus its own guess for the next state. It never has to wait.",
    presets=PRESETS,
    render_menus=render_menus,
    render_controls=render_controls,
    estimate_cost=lambda parameters: estimate_model_cost(parameters.online.source_parameters.model),
    get_document_name=lambda parameters, kind: format_source_name(parameters.online.source_parameters),
)
