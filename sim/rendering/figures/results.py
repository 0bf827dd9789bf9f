"""The figures behind `to_figure` on the results of `sim.evaluate` and `sim.experiment`."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np

from sim.common.arrays import FloatArray
from sim.common.errors import InputError, create_unknown_name_error
from sim.experiments import Statistics
from sim.mdp import NO_ACTION, Model
from sim.mdp.episodes import Episodes
from sim.mdp.model import validate_model
from sim.prediction.history import LearningHistory
from sim.prediction.methods import MethodConfig
from sim.rendering.chart_marks import BandMark, ChartMark, LineMark
from sim.rendering.charts import Chart, ChartData, compute_range
from sim.rendering.figures.animation import select_steps
from sim.rendering.figures.chart import create_chart_figure
from sim.rendering.figures.graph import Keyframe
from sim.rendering.figures.notebook import convert_to_plotly, create_model_figure
from sim.rendering.figures.style import PALETTES, format_exact
from sim.rendering.graph import GraphOverlay, compute_color_scale

FALLBACK_COLORS = ("positive", "amber", "neutral", "negative", "muted", "crimson", "teal", "purple")
MAX_PLOTTED_ERROR = 1e12  # a larger one has diverged, and is left outside the initial range


def create_evaluation_figure(history: LearningHistory, model: Model | None) -> Any:
    """The estimates on `model`, or on the transitions in the data, animated over the time steps."""
    data, visible_transitions = history.data, None
    if model is None:
        model, visible_transitions = _build_observed_model(data)
    elif missing := sorted(set(data.states) - set(validate_model(model).states)):
        raise create_unknown_name_error("state", missing[0], model.states)
    state_indices = [model.get_state_index(name) for name in data.states]
    steps = select_steps(len(data.transition_indices), len(model.states))
    series = np.full((len(steps), len(model.states)), np.nan)
    series[:, state_indices] = history.compute_value_series(steps)
    color_scale, keyframes = compute_color_scale(series[-1]), []
    parameters = [f"γ = {format_exact(history.gamma)}", *_format_step_size(history.config)]
    for step, values in zip(steps, series, strict=True):
        overlay = GraphOverlay(
            values=values, color_scale=color_scale, visible_transitions=visible_transitions
        )
        episode_number, label = max(int(data.episode_offsets.searchsorted(step)), 1), f"step {step:,}"
        episode = f"episode {episode_number:,} of {len(data):,}"
        captions = [*parameters, episode, f"timeline step {step:,}"]
        keyframes.append(Keyframe(label, overlay, history.method.label, captions))
    return create_model_figure(model, keyframes)


def _build_observed_model(data: Episodes) -> tuple[Model, set[int] | None]:
    """A model with the data's frequencies as probabilities, and its observed transitions if some are not.

    A nonterminal state that was never left gets an unobserved self-loop, so that it is not drawn as terminal.
    """
    if not len(data):
        raise InputError("no_episodes", "There are no episodes to draw. Pass a model to draw it instead.")
    has_actions = NO_ACTION not in data.action_indices
    counts: Counter[tuple[str, str | None, str, float]] = Counter()
    for transition, count in zip(*np.unique(data.transition_indices, return_counts=True), strict=True):
        state, action, reward, next_state = data.get_transition(int(transition))
        counts[state, action if has_actions else None, next_state, reward] += int(count)
    left_states = {state for state, *_ in counts}
    for state, is_terminal in zip(data.states, data.terminal, strict=True):
        if not is_terminal and state not in left_states:
            counts[state, data.actions[0] if has_actions else None, state, 0.0] = 1
    totals: Counter[tuple[str, str | None]] = Counter()
    for key, count in counts.items():
        totals[key[:2]] += count
    rows = [(*key[:3], count / totals[key[:2]], key[3]) for key, count in counts.items()]
    model = Model.from_rows(rows, states=data.states, title=data.title)
    observed = {
        index for index, state in enumerate(model.state_indices) if model.states[state] in left_states
    }
    return model, observed if len(observed) < len(model.state_indices) else None


def _format_step_size(config: MethodConfig) -> list[str]:
    """A caption, or none for a method without a step size."""
    if not config.method.has_step_size:
        return []
    divisor = "" if not config.power else "/N" if config.power == 1 else f"/N^{format_exact(config.power)}"
    return [f"α = {format_exact(config.alpha)}{divisor}"]


def _assign_colors(results: Mapping[str, Statistics]) -> list[str]:
    """The first method of each family gets the family's color on the pages; others the least used one."""
    colors: list[str] = []
    for statistics in results.values():
        method = statistics.config.method
        family_color = "crimson" if method.requires_returns else "purple" if method.refits_model else "teal"
        colors.append(min((family_color, *FALLBACK_COLORS), key=colors.count))
    return colors


@np.errstate(all="ignore")  # diverged estimates give infinite errors
def create_experiment_figure(results: Mapping[str, Statistics], state: str | None) -> Any:
    """Each method's RMS error by episode or, for one `state`, its MSE, squared bias and variance."""
    first = next(iter(results.values()))
    if state is not None and state not in first.states:
        raise create_unknown_name_error("state", state, first.states)
    episodes = np.arange(1, len(first.rms) + 1)
    marks: list[ChartMark] = []
    errors: list[FloatArray] = []
    for (label, statistics), color in zip(results.items(), _assign_colors(results), strict=True):
        name, error, standard_error, components = label, statistics.rms, statistics.rms_se, []
        if state is not None:
            index = first.states.index(state)
            name, error, standard_error = (
                f"{label}: MSE",
                statistics.mse[:, index],
                statistics.mse_se[:, index],
            )
            components = [
                LineMark(episodes, statistics.bias[:, index] ** 2, color, "thin dashed", f"{label}: bias²"),
                LineMark(episodes, statistics.variance[:, index], color, "thin", f"{label}: variance"),
            ]
        margin = 2 * np.nan_to_num(standard_error)
        band = BandMark(episodes, np.maximum(error - margin, 0), error + margin, color, name)
        marks += [band, LineMark(episodes, error, color, "", name), *components]
        errors.append(error[error < MAX_PLOTTED_ERROR])

    title = "RMS error" if state is None else f"Mean squared error of V({state})"
    axis_titles = "episodes", "RMS error" if state is None else "squared error"
    chart = Chart((1, len(episodes)), compute_range(0, *errors), figure_axis_titles=axis_titles)
    step_sizes = dict.fromkeys(text for each in results.values() for text in _format_step_size(each.config))
    size = f"runs: {first.run_count:,} · episodes: {len(episodes):,}"
    captions = [f"γ = {format_exact(first.gamma)}", *step_sizes, size]
    figure = create_chart_figure(ChartData(chart, title, marks), title, captions, PALETTES["light"])
    if len(episodes) == 1:  # a line of one point is invisible
        figure["data"] = [trace | {"mode": "markers"} for trace in figure["data"] if "fill" not in trace]
    return convert_to_plotly(figure)
