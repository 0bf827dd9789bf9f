"""The views, menus and controls of /returns."""

from sim.lessons.returns.parameters import LOOP_LABELS, Parameters, parse_parameters
from sim.lessons.returns.presets import PRESETS
from sim.lessons.returns.views import infinite_horizon, return_histogram, single_return
from sim.lessons.shared.model_parameters import estimate_model_cost, render_model_select
from sim.lessons.shared.trajectories.controls import (
    TRAJECTORY_RESETS,
    render_episode_controls,
    render_options_menu,
    render_view_tabs,
)
from sim.rendering.controls import render_gamma_slider, render_playback_controls, render_select
from sim.rendering.markup import Content
from sim.runtime.lesson import Lesson

VIEWS = (single_return.VIEW, return_histogram.VIEW, infinite_horizon.VIEW)
MIN_EPISODE_COUNTS = {return_histogram.VIEW.key: 200}


def render_menus(parameters: Parameters) -> Content:
    """The infinite-horizon view has its own models, so it offers those in place of the link's."""
    trajectories = parameters.trajectories
    tabs = render_view_tabs(trajectories, VIEWS, MIN_EPISODE_COUNTS)
    if trajectories.view_key == infinite_horizon.VIEW.key:
        loop_select = render_select("loop", parameters.loop, LOOP_LABELS, "Loop", tip="")
        return tabs, loop_select, render_options_menu(trajectories, has_policy=False)
    model_select = render_model_select(trajectories.model_parameters, TRAJECTORY_RESETS)
    return tabs, model_select, render_options_menu(trajectories)


def render_controls(parameters: Parameters) -> Content:
    trajectories = parameters.trajectories
    buttons = (
        render_episode_controls(trajectories) if trajectories.has_episodes else render_playback_controls()
    )
    return buttons, render_gamma_slider(trajectories.gamma)


LESSON = Lesson(
    parse_parameters,
    VIEWS,
    idea=(
        "The return adds up the rewards, each times γ for every step of delay. "
        "A return is one sample; a state’s value is their expectation."
    ),
    presets=PRESETS,
    render_menus=render_menus,
    render_controls=render_controls,
    estimate_cost=lambda parameters: estimate_model_cost(parameters.trajectories.model),
)
