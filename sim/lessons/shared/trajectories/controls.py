"""The tabs, menus and controls of `TrajectoryParameters`."""

from collections.abc import Iterable, Mapping
from typing import Any

from markupsafe import Markup

from sim.lessons.shared.episodes.sampling import render_sampling_options
from sim.lessons.shared.policy import render_policy_options
from sim.lessons.shared.trajectories.parameters import (
    DATASET_LABELS,
    TrajectoryParameters,
    supports_slide_episodes,
)
from sim.mdp import Model
from sim.rendering.controls import (
    create_click_attributes,
    render_button,
    render_field,
    render_menu,
    render_playback_controls,
    render_sampling_buttons,
    render_select,
    render_text_input,
)
from sim.rendering.markup import AttributeValue, Content, render_element
from sim.runtime.lesson import View

MAX_LISTED_STATES = 60  # a larger model gets a text input in place of the list of start states
TRAJECTORY_RESETS = {"data": "", "start": ""}  # what a new model clears


def render_view_tabs(
    trajectories: TrajectoryParameters,
    views: Iterable[View[Any, Any]],
    min_episode_counts: Mapping[str, int],
    initial_steps: Mapping[str, int] | None = None,
) -> Markup:
    """A tab raises `episodes` to its minimum and seeks to its initial step or the end. Both are by key."""
    buttons = []
    for view in views:
        changes = {"view": view.key, "tip": "", "step": str((initial_steps or {}).get(view.key, "end"))}
        if (episode_count := min_episode_counts.get(view.key, 0)) > trajectories.sampling.episode_count:
            changes |= {"episodes": str(episode_count), "data": ""}
        is_pressed = str(view.key == trajectories.view_key).lower()
        buttons.append(
            render_button(view.label, aria_pressed=is_pressed, **create_click_attributes(**changes))
        )
    return render_element("div", buttons, class_="tabs")


def render_options_menu(trajectories: TrajectoryParameters, has_policy: bool = True) -> Markup:
    """With no options it is an invisible placeholder, so that the tabs keep their position."""
    policy = trajectories.model_parameters.policy
    options: list[Content] = []
    if trajectories.has_episodes and supports_slide_episodes(trajectories.model):
        select = render_select(
            "data", trajectories.dataset, DATASET_LABELS, "Source of episodes", step="end", tip=""
        )
        options.append(render_field("Show", select))
    if trajectories.has_episodes and trajectories.is_sampled:
        options.append(
            render_sampling_options(policy, trajectories.sampling, trajectories.start_probabilities)
        )
    if has_policy:
        options.append(render_policy_options(policy))
    if not any(options):
        return render_element("span", "Options ▾", class_="button placeholder")
    return render_menu("Options", options)


def render_episode_controls(trajectories: TrajectoryParameters) -> Content:
    if trajectories.is_sampled:
        return render_sampling_buttons(), render_playback_controls(), render_start_field(trajectories)
    attributes = create_click_attributes(data="", tip="", step="end")
    return render_button("Sample your own", class_="primary", **attributes), render_playback_controls()


def render_start_field(trajectories: TrajectoryParameters) -> Markup:
    """The control of `start`, whose empty value stands for the model's start distribution."""
    model, start_state = trajectories.model, trajectories.start_state
    start_name = "" if start_state is None else model.states[start_state]
    default_label = model.states[model.start.argmax()] if model.start.max() == 1 else "a random state"
    if len(model.states) > MAX_LISTED_STATES:
        attributes = create_click_attributes(data="")
        text_input = render_text_input(
            "start", start_name, "Start state", placeholder=default_label, size=11, **attributes
        )
        return render_field("From", text_input)
    labels = [name for name, is_terminal in zip(model.states, model.terminal, strict=True) if not is_terminal]
    if default_label not in labels:
        labels.insert(0, default_label)
    options = {"" if label == default_label else label: label for label in labels}
    value = start_name if start_name in options else ""
    return render_field("From", render_select("start", value, options, "Start state", data=""))


def create_start_click_attributes(model: Model, state: int) -> dict[str, AttributeValue] | None:
    """Attributes that make a click start the episodes in `state`; None if it is terminal."""
    if model.terminal[state]:
        return None
    name = model.states[state]
    return create_click_attributes(start=name, data="", step="end") | {"aria_description": f"Start at {name}"}
