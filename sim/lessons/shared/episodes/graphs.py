"""The graph of an episode source's model."""

from dataclasses import replace

import numpy as np

from sim.common.cache import memoize
from sim.lessons.shared.episodes.sources import EpisodeSource
from sim.mdp import NO_ACTION, Model
from sim.rendering.graph import Graph, build_graph
from sim.rendering.graph.text import build_labels

MAX_ZOOMED_STATES = 4
SMALL_MODEL_ZOOM = 1.8
MAX_LABELED_TRANSITIONS = 199


def build_episode_graph(model: Model, width: int, height: int, has_notes: bool) -> Graph:
    """A small model is laid out on a smaller canvas, so that it is displayed larger."""
    zoom = SMALL_MODEL_ZOOM if len(model.states) <= MAX_ZOOMED_STATES else 1
    size = round(width / zoom), round(height / zoom)
    return build_graph(remove_forced_actions(model), *size, has_notes=has_notes)


@memoize
def remove_forced_actions(model: Model) -> Model:
    """If no state has two actions, drop the actions, whose nodes add nothing. Transition indices stay."""
    if not model.actions or np.diff(model.action_offsets).max() > 1:
        return model
    return replace(model, actions=(), action_indices=np.full_like(model.action_indices, NO_ACTION))


@memoize
def build_transition_labels(source: EpisodeSource) -> dict[int, str]:
    """Hide an empirical model's probabilities. A partial graph omits states' rewards, so edges show them."""
    if source.is_model_known:
        return {}
    states = source.model.state_indices.tolist()
    has_labels = source.observed_transitions and len(states) <= MAX_LABELED_TRANSITIONS
    labels = build_labels(remove_forced_actions(source.model)) if has_labels else {}
    return {transition: labels.get(f"s{state}", "") for transition, state in enumerate(states)}
