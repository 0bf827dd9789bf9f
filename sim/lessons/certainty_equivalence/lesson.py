"""The lesson at /certainty_equivalence."""

from sim.lessons.certainty_equivalence.parameters import Parameters, parse_parameters
from sim.lessons.certainty_equivalence.presets import PRESETS
from sim.lessons.certainty_equivalence.views import other_methods, true_model
from sim.lessons.shared.episodes.source_parameters import format_source_name
from sim.lessons.shared.model_parameters import estimate_model_cost
from sim.lessons.shared.prediction.parameters import (
    render_prediction_controls,
    render_prediction_menus,
    render_prediction_options,
)
from sim.lessons.shared.prediction.step_size import render_step_size_control
from sim.rendering.controls import render_field, render_tabs, render_text_input
from sim.rendering.markup import Content
from sim.runtime.lesson import Lesson, get_view_labels

VIEWS = (true_model.VIEW, other_methods.VIEW)


def render_menus(parameters: Parameters) -> Content:
    tabs = (
        render_tabs("view", parameters.view_key, get_view_labels(VIEWS))
        if parameters.is_model_known
        else None
    )
    state_input = render_text_input(
        "state", parameters.state_name, "State to explain", placeholder="the one just left", size=18
    )
    options = render_field("State to explain", state_input), render_prediction_options(parameters.prediction)
    return tabs, render_prediction_menus(parameters.prediction, options)


def render_controls(parameters: Parameters) -> Content:
    """Only the other methods have a step size."""
    prediction = parameters.prediction
    shows_true_model = parameters.is_model_known and parameters.view_key == true_model.VIEW.key
    step_size_control = None if shows_true_model else render_step_size_control(prediction.step_size)
    return render_prediction_controls(prediction, step_size_control)


LESSON = Lesson(
    parse_parameters,
    views=VIEWS,
    idea=(
        "Count where each state led and what it paid: that is the most likely model. "
        "Solve it as if it were true, again after every tuple."
    ),
    presets=PRESETS,
    render_menus=render_menus,
    render_controls=render_controls,
    estimate_cost=lambda parameters: estimate_model_cost(parameters.prediction.source_parameters.model),
    get_document_name=lambda parameters, kind: format_source_name(parameters.prediction.source_parameters),
)
