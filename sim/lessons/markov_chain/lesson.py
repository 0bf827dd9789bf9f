"""The views and menus of /markov_chain."""

from sim.lessons.markov_chain.parameters import Parameters, parse_parameters
from sim.lessons.markov_chain.presets import PRESETS
from sim.lessons.markov_chain.views import distribution, episodes, frequencies, long_run, markov_property
from sim.lessons.shared.model_parameters import estimate_model_cost, render_model_select
from sim.lessons.shared.trajectories.controls import TRAJECTORY_RESETS, render_options_menu, render_view_tabs
from sim.rendering.markup import Content
from sim.runtime.lesson import Lesson

VIEWS = (episodes.VIEW, frequencies.VIEW, markov_property.VIEW, distribution.VIEW, long_run.VIEW)
MIN_EPISODE_COUNTS = {frequencies.VIEW.key: 100, markov_property.VIEW.key: 500}
INITIAL_STEPS = {distribution.VIEW.key: 2}
MODEL_RESETS = TRAJECTORY_RESETS | dict.fromkeys(("edits", "state", "to", "past"), "")


def render_menus(parameters: Parameters) -> Content:
    trajectories = parameters.trajectories
    return (
        render_view_tabs(trajectories, VIEWS, MIN_EPISODE_COUNTS, INITIAL_STEPS),
        render_model_select(trajectories.model_parameters, MODEL_RESETS),
        render_options_menu(trajectories),
    )


LESSON = Lesson(
    parse_parameters,
    VIEWS,
    idea=(
        "Row s of the matrix P gives the chances of what follows state s, so it sums to 1. "
        "How the chain reached s makes no difference."
    ),
    presets=PRESETS,
    render_menus=render_menus,
    estimate_cost=lambda parameters: estimate_model_cost(parameters.trajectories.model),
)
