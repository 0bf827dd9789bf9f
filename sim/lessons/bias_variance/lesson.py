"""The bias and variance lesson. Every view is a time-sliced experiment, and none has a timeline."""

from sim.lessons.bias_variance.controls import render_method_menu, render_options_menu
from sim.lessons.bias_variance.limits import create_experiment
from sim.lessons.bias_variance.model_experiment import create_model_config
from sim.lessons.bias_variance.parameters import COMPARISON_VIEW_KEY, Parameters, parse_parameters
from sim.lessons.bias_variance.presets import PRESETS
from sim.lessons.bias_variance.textbook import TEXTBOOK_EXPERIMENTS
from sim.lessons.bias_variance.views import (
    all_states,
    comparison,
    example_6_2,
    figure_6_2,
    figure_7_2,
    one_state,
)
from sim.lessons.shared.model_parameters import render_model_select
from sim.lessons.shared.prediction.parameters import STATE_RESETS
from sim.rendering.controls import render_button, render_tabs
from sim.rendering.markup import Content
from sim.runtime.lesson import Cost, Lesson, get_view_labels

UPDATES_PER_COST_UNIT = 40_000  # these take as long as a small model's frame

MODEL_VIEWS = (one_state.VIEW, all_states.VIEW)
TEXTBOOK_VIEWS = (example_6_2.VIEW, figure_6_2.VIEW, figure_7_2.VIEW)
# The textbook's views share one tab, and have a second row of tabs among the controls.
TEXTBOOK_TAB_KEY = TEXTBOOK_VIEWS[0].key
TAB_LABELS = (
    get_view_labels(MODEL_VIEWS) | {TEXTBOOK_TAB_KEY: "Sutton & Barto"} | get_view_labels([comparison.VIEW])
)


def render_menus(parameters: Parameters) -> Content:
    if parameters.is_textbook_view:
        return render_tabs("view", TEXTBOOK_TAB_KEY, TAB_LABELS, tip="")
    return (
        render_tabs("view", parameters.view_key, TAB_LABELS, tip=""),
        render_model_select(parameters.model_parameters, STATE_RESETS | {"data": ""}),
        None if parameters.view_key == COMPARISON_VIEW_KEY else render_method_menu(parameters),
        render_options_menu(parameters),
    )


def render_controls(parameters: Parameters) -> Content:
    seed_button = render_button("New seed", title="Draw different episodes", data_add='{"seed": 1}')
    if not parameters.is_textbook_view:
        return seed_button
    return seed_button, render_tabs("view", parameters.view_key, get_view_labels(TEXTBOOK_VIEWS), tip="")


def estimate_cost(parameters: Parameters) -> Cost:
    if parameters.is_textbook_view:
        config = TEXTBOOK_EXPERIMENTS[parameters.view_key].create_config(parameters.sampling.seed)
    else:
        config = create_model_config(parameters)
    return Cost(setup=create_experiment(config).cost / UPDATES_PER_COST_UNIT, frame=10)


LESSON = Lesson(
    parse_parameters,
    views=(*MODEL_VIEWS, *TEXTBOOK_VIEWS, comparison.VIEW),
    idea=(
        "Each run learns from episodes of its own. "
        "Bias is the error that the runs share; variance is how they differ."
    ),
    presets=PRESETS,
    render_menus=render_menus,
    render_controls=render_controls,
    estimate_cost=estimate_cost,
)
