"""The lesson at /batch."""

from sim.lessons.batch.parameters import PROCEDURE_LABELS, Parameters, parse_parameters
from sim.lessons.batch.presets import PRESETS
from sim.lessons.batch.views import convergence
from sim.lessons.shared.episodes.source_parameters import format_source_name
from sim.lessons.shared.model_parameters import estimate_model_cost
from sim.lessons.shared.prediction.parameters import (
    render_prediction_controls,
    render_prediction_menus,
    render_prediction_options,
)
from sim.lessons.shared.prediction.step_size import render_step_size_control
from sim.rendering.controls import (
    create_click_attributes,
    render_alpha_slider,
    render_button,
    render_field,
    render_tabs,
    render_text_input,
)
from sim.rendering.markup import Content
from sim.runtime.lesson import Lesson


def render_menus(parameters: Parameters) -> Content:
    pass_count_input = render_text_input(
        "passes", str(parameters.pass_count), "Passes", size=8, **create_click_attributes(step="end")
    )
    state_input = render_text_input("state", parameters.state_name, "State to explain", size=18)
    options = (
        render_field("Passes (0: automatic)", pass_count_input),
        render_field("State to explain", state_input),
        # A sweep has one constant α, so only a replay has a schedule.
        render_prediction_options(parameters.prediction, has_schedule=parameters.is_replay),
    )
    tabs = render_tabs("procedure", parameters.procedure, PROCEDURE_LABELS, step="end")
    return tabs, render_prediction_menus(parameters.prediction, options)


def render_controls(parameters: Parameters) -> Content:
    step_size, seed_button = parameters.prediction.step_size, None
    if parameters.procedure == "random":
        seed_button = render_button(
            "New seed", title="Replay in another random order", data_add='{"seed": 1}'
        )
    step_size_control = (
        render_step_size_control(step_size) if parameters.is_replay else render_alpha_slider(step_size.alpha)
    )
    return render_prediction_controls(parameters.prediction, step_size_control, seed_button)


LESSON = Lesson(
    parse_parameters,
    views=(convergence.VIEW,),
    idea=(
        "Given the same episodes for ever, the two methods settle on different answers. "
        "MC fits the returns; TD, the model."
    ),
    presets=PRESETS,
    render_menus=render_menus,
    render_controls=render_controls,
    estimate_cost=lambda parameters: estimate_model_cost(parameters.prediction.source_parameters.model),
    get_document_name=lambda parameters, kind: format_source_name(parameters.prediction.source_parameters),
)
