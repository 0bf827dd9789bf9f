"""The figure of a graph, animated over a sequence of overlays."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sim.mdp import Model
from sim.planning import run_policy_evaluation
from sim.rendering.figures.animation import create_animation, select_steps
from sim.rendering.figures.heat_map import HeatMapFigureBuilder
from sim.rendering.figures.network import NetworkFigureBuilder
from sim.rendering.figures.style import Figure, Palette, create_layout, create_title
from sim.rendering.graph import BellmanOperator, Graph, GraphOverlay
from sim.rendering.graph.network import NetworkGraph

MAX_SWEEPS = 1000
MAX_SWEEP_VALUES = 2_000_000  # sweeps × states


class Keyframe(NamedTuple):
    label: str  # on the slider; unique within a figure
    overlay: GraphOverlay
    title: str
    captions: Sequence[str]


def create_graph_figure(
    graph: Graph, keyframes: Sequence[Keyframe], initial_index: int, palette: Palette
) -> Figure:
    """A figure that opens on `keyframes[initial_index]`, and is animated if there are several."""
    overlays = [keyframe.overlay for keyframe in keyframes]
    builder = (
        NetworkFigureBuilder(graph, overlays, palette)
        if isinstance(graph, NetworkGraph)
        else HeatMapFigureBuilder(graph.model, overlays, palette)
    )
    traces_by_keyframe = [builder.create_traces(overlay) for overlay in overlays]
    used_indices = [  # a trace that is always empty would only clutter the legend
        index
        for index, versions in enumerate(zip(*traces_by_keyframe, strict=True))
        if any(trace.get("x") or trace.get("z") for trace in versions)
    ]
    figures = [
        {
            "data": [traces[index] for index in used_indices],
            "layout": create_layout(palette, create_title(keyframe.title, keyframe.captions))
            | builder.layout
            | {"showlegend": True},
        }
        for traces, keyframe in zip(traces_by_keyframe, keyframes, strict=True)
    ]
    if len(figures) == 1:
        return figures[0]
    return create_animation(figures, [keyframe.label for keyframe in keyframes], initial_index, palette)


def create_sweep_keyframes(
    model: Model, operator: BellmanOperator, overlay: GraphOverlay, title: str, captions: Sequence[str]
) -> list[Keyframe]:
    """Synchronous sweeps of `operator` from V = 0, followed by `overlay`, which holds its fixed point."""
    model = operator.model or model
    policy, state_count = operator.action_probabilities, len(model.states)
    if policy is None and not operator.is_optimal:
        policy = model.compute_action_probabilities()
    if operator.step_reward is not None:
        model = replace(model, rewards=np.full(len(model.rewards), operator.step_reward, float))
    max_sweeps = min(MAX_SWEEPS, MAX_SWEEP_VALUES // state_count + 1)
    history = run_policy_evaluation(model, operator.gamma, policy, max_sweeps=max_sweeps)
    # Action values and highlighted actions belong to the fixed point, as does an optimal policy.
    sweep_overlay = overlay._replace(action_values=None, state_action_colors={})
    if operator.is_optimal:
        sweep_overlay = sweep_overlay._replace(action_probabilities=None)
    keyframes = []
    for sweep in select_steps(history.sweep_count, state_count):
        label = f"sweep {sweep:,}"
        keyframes.append(
            Keyframe(label, sweep_overlay._replace(values=history.values[sweep]), title, [*captions, label])
        )
    return [*keyframes, Keyframe("exact", overlay, title, captions)]
