"""The menus and sliders of the views that run an experiment on the link's model."""

from markupsafe import Markup

from sim.lessons.bias_variance.parameters import (
    EPISODE_COUNT,
    MAX_METHODS,
    SLIDER_TICKS,
    UNVISITED_LABELS,
    Parameters,
    get_selectable_methods,
)
from sim.lessons.shared.episodes.sampling import render_sampling_options
from sim.lessons.shared.policy import render_policy_options
from sim.lessons.shared.prediction.initial_values import render_initial_values_field
from sim.lessons.shared.prediction.step_size import render_schedule_field, render_step_size_control
from sim.mdp import Model
from sim.rendering.controls import (
    render_field,
    render_gamma_slider,
    render_menu,
    render_select,
    render_slider,
    render_text_input,
)
from sim.rendering.markup import Content
from sim.rendering.numbers import format_compact

MAX_LISTED_STATES = 200  # a larger model gets a text input


def render_method_menu(parameters: Parameters) -> Markup:
    """A select for each method and for one more, then the hyperparameters of the selected methods."""
    labels = {name: method.label for name, method in get_selectable_methods().items()}
    names = [*(method.name for method in parameters.methods), ""][:MAX_METHODS]
    selects = [
        render_select(
            f"method.{index}", name, {"": "None"} | labels if index else labels, f"Method {index + 1}", tip=""
        )
        for index, name in enumerate(names)
    ]
    hyperparameters = {name for method in parameters.methods for name in method.hyperparameters}
    fields = []
    if "n" in hyperparameters:
        fields.append(render_field("n", render_text_input("n", str(parameters.n), "Steps n", size=6)))
    if "lam" in hyperparameters:
        fields.append(render_slider("lam", parameters.lam, "λ", "Trace decay"))
    return render_menu("Methods", selects, fields)


def render_options_menu(parameters: Parameters) -> Markup:
    policy = parameters.model_parameters.policy
    unvisited_select = render_select("unvisited", parameters.unvisited, UNVISITED_LABELS, "Runs with no data")
    return render_menu(
        "Options",
        render_field("Runs", render_text_input("runs", str(parameters.run_count), "Runs", size=8)),
        render_field("Runs with no data", unvisited_select),
        render_initial_values_field(parameters.initial_values.text),
        render_schedule_field(parameters.step_size),
        render_sampling_options(policy, parameters.sampling),
        render_policy_options(policy),
    )


def render_experiment_sliders(parameters: Parameters) -> Content:
    has_step_size = any(method.has_step_size for method in parameters.methods)
    episode_count = parameters.sampling.episode_count
    return (
        render_gamma_slider(parameters.model_parameters.gamma),
        render_step_size_control(parameters.step_size) if has_step_size else None,
        render_tick_slider(EPISODE_COUNT.key, episode_count, "Episodes", "Episodes in each run:"),
    )


def render_tick_slider(key: str, value: float, symbol: str, accessible_name: str) -> Markup:
    """A slider over the indices of `SLIDER_TICKS[key]`, positioned at the tick nearest to `value`."""
    ticks = SLIDER_TICKS[key]
    tick_index = min(range(len(ticks)), key=lambda index: abs(ticks[index] - value))
    readout = format_compact(value)
    return render_slider(f"notch.{key}", tick_index, symbol, accessible_name, 0, len(ticks) - 1, 1, readout)


def render_state_field(model: Model, state: int) -> Markup:
    selected_name = model.states[state]
    if len(model.states) > MAX_LISTED_STATES:
        return render_field("State", render_text_input("state", selected_name, "State", size=10))
    labels = {name: name for name, terminal in zip(model.states, model.terminal, strict=True) if not terminal}
    return render_field("State", render_select("state", selected_name, labels, "State"))
