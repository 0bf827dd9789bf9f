"""The figures of the Python API, as `plotly.graph_objects.Figure`."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from sim.common.arrays import FloatArray
from sim.common.errors import InputError, validate_number
from sim.mdp import Model, Policy
from sim.mdp.model import validate_model
from sim.mdp.pandas_input import convert_to_mapping
from sim.planning import compute_state_values
from sim.rendering.figures.graph import (
    Keyframe,
    create_graph_figure,
    create_sweep_keyframes,
)
from sim.rendering.figures.style import PALETTES, Figure, format_exact
from sim.rendering.graph import BellmanOperator, GraphOverlay, build_graph, compute_color_scale
from sim.rendering.graph.network import NetworkGraph
from sim.rendering.graph.overlay import Numbers

CANVAS_WIDTH, CANVAS_HEIGHT = 760, 400
_MARGINS = 24 + 130j  # around the plot area: the title, and the legend
_SLIDER_HEIGHT = 70


def figure(
    model: Model,
    values: Mapping[str, float] | Numbers | None = None,
    *,
    gamma: float | None = None,
    policy: Policy | None = None,
) -> Any:
    """Draw a model as a Plotly figure: a network, or a heat map if it is a grid or is large.

    Parameters
    ----------
    model : Model
    values : {state: float} or array of shape (states,), optional
        The numbers to show on the states.
    gamma : float, optional
        The discount factor, in [0, 1]. Without `values`, the figure shows the exact values at `gamma`, and
        has animation frames that play the sweeps of policy evaluation from zero.
    policy : {state: action or {action: probability}}, optional
        The policy to show and to evaluate. The default is uniform.

    Returns
    -------
    plotly.graph_objects.Figure

    Raises
    ------
    InputError
        If an argument is invalid, or `values` does not match the model's states.
    """
    action_probabilities = validate_model(model).compute_action_probabilities(policy)
    numbers, operator, captions = None if values is None else _parse_values(model, values), None, []
    if gamma is not None:
        gamma = validate_number("gamma", gamma, 0, 1)
        captions.append(f"γ = {format_exact(gamma)}")
        if numbers is None:
            numbers = compute_state_values(model, gamma, action_probabilities)
            operator = BellmanOperator(gamma, action_probabilities)
    overlay = GraphOverlay(
        values=numbers,
        color_scale=1 if numbers is None else compute_color_scale(numbers),
        has_terminal_values=True,
        action_probabilities=action_probabilities if policy is not None and model.actions else None,
    )
    if operator:
        return create_model_figure(
            model, create_sweep_keyframes(model, operator, overlay, model.title, captions)
        )
    return create_model_figure(model, [Keyframe("", overlay, model.title, captions)])


def create_model_figure(model: Model, keyframes: Sequence[Keyframe]) -> Any:
    """A figure that opens on the last of `keyframes`, at the size for which its fonts and markers are set."""
    graph = build_graph(model, CANVAS_WIDTH, CANVAS_HEIGHT)
    result = create_graph_figure(graph, keyframes, len(keyframes) - 1, PALETTES["light"])
    size = _MARGINS + (graph.layout.size if isinstance(graph, NetworkGraph) else CANVAS_WIDTH + 440j)
    result["layout"] |= {"width": size.real, "height": size.imag + _SLIDER_HEIGHT * (len(keyframes) > 1)}
    return convert_to_plotly(result)


def convert_to_plotly(figure_json: Figure) -> Any:
    import plotly.graph_objects as go  # slow to import

    return go.Figure(figure_json)


def _parse_values(model: Model, values: Mapping[str, float] | Numbers) -> FloatArray:
    """[state]. A state that a mapping omits is undefined, or 0 if it is terminal."""
    values = convert_to_mapping(values)
    if isinstance(values, Mapping):
        by_index = {model.get_state_index(name): value for name, value in values.items()}
        defaults = np.where(model.terminal, 0, np.nan).tolist()
        values = [by_index.get(state, default) for state, default in enumerate(defaults)]
    try:
        numbers = np.asarray(values, float)
    except TypeError, ValueError:
        message = "The values must be numbers: {state: value}, or a list in the states' order."
        raise InputError("values_not_numbers", message) from None
    state_count, value_count = len(model.states), numbers.size
    if numbers.shape != (state_count,):
        raise InputError(
            "wrong_value_count",
            t"The model has {state_count:,} states, but {value_count:,} values were given.",
        )
    return numbers
