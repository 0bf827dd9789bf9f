"""Properties of a model's transition graph: reachability, closed classes and periods.

They depend only on which transitions are possible. `action_mask` [state_action] selects the actions whose
transitions are the graph's edges; for a policy it is `action_probabilities > 0`.
"""

from collections.abc import Callable
from functools import wraps
from typing import Any, cast
from weakref import WeakKeyDictionary

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components, dijkstra

from sim.common.arrays import BoolArray, FloatArray, IntArray
from sim.common.cache.decorators import memoize_by_content
from sim.mdp.model import Model

NO_CLOSED_CLASS = -1  # the label of a transient or terminal state

# {edited model: the model that it derives from}, where both have the same possible transitions.
_ORIGINAL_MODELS: WeakKeyDictionary[Model, Model] = WeakKeyDictionary()


def memoize_by_graph[Function: Callable[..., Any]](function: Function) -> Function:
    """As `memoize_by_content`, but a model shares its entries with its registered probability edits."""
    memoized = memoize_by_content(function)

    @wraps(function)
    def call_with_original(model: Model, *arrays: np.ndarray) -> Any:
        return memoized(_ORIGINAL_MODELS.get(model, model), *arrays)

    return cast(Function, call_with_original)


def register_probability_edit(model: Model, edited_model: Model) -> None:
    """Record that two models differ only in their probabilities, so that a slider reuses graph results."""
    if ((model.probabilities > 0) == (edited_model.probabilities > 0)).all():
        _ORIGINAL_MODELS[edited_model] = _ORIGINAL_MODELS.get(model, model)


def find_possible_transitions(model: Model, action_mask: BoolArray) -> BoolArray:
    """[transition]: whether its action is in `action_mask` and its probability is positive."""
    return action_mask[model.transition_state_actions] & (model.probabilities > 0)


def find_states_with_actions(model: Model, action_mask: BoolArray) -> BoolArray:
    """[state]: whether it has an action in `action_mask`."""
    return np.bincount(model.state_action_states[action_mask], minlength=len(model.states)) > 0


def find_actions_with_transitions(model: Model, transition_mask: BoolArray) -> BoolArray:
    """[state_action]: whether it has a transition of positive probability in `transition_mask`."""
    return np.logical_or.reduceat(transition_mask & (model.probabilities > 0), model.transition_offsets[:-1])


def build_adjacency_matrix(model: Model, action_mask: BoolArray) -> sparse.csr_array:
    """[state, next state]: the number of possible transitions."""
    possible, state_count = find_possible_transitions(model, action_mask), len(model.states)
    coordinates = model.state_indices[possible], model.next_state_indices[possible]
    return sparse.csr_array((np.ones(possible.sum()), coordinates), shape=(state_count, state_count))


def label_strong_components(model: Model, action_mask: BoolArray) -> IntArray:
    """[state]: the label of its strongly connected component."""
    _, labels = connected_components(build_adjacency_matrix(model, action_mask), connection="strong")
    return labels.astype(np.int64)


def compute_distances(adjacency: sparse.sparray, source_states: BoolArray) -> FloatArray:
    """[state]: the length of the shortest path from any of `source_states`; inf if there is none."""
    return dijkstra(adjacency, indices=np.flatnonzero(source_states), unweighted=True, min_only=True)


@memoize_by_graph
def find_states_reaching(model: Model, action_mask: BoolArray, target_states: BoolArray) -> BoolArray:
    """[state]: whether a path leads from it to one of `target_states`."""
    return np.isfinite(compute_distances(build_adjacency_matrix(model, action_mask).T, target_states))


@memoize_by_graph
def find_reachable_states(model: Model, action_mask: BoolArray, source_states: BoolArray) -> BoolArray:
    """[state]: whether a path leads to it from one of `source_states`."""
    return np.isfinite(compute_distances(build_adjacency_matrix(model, action_mask), source_states))


@memoize_by_graph
def label_closed_classes(model: Model, action_mask: BoolArray) -> IntArray:
    """[state]: the lowest state index in its closed class, or NO_CLOSED_CLASS.

    A state with no action in `action_mask` counts as terminal, and is in no class.
    """
    components = label_strong_components(model, action_mask)
    source_components = components[model.state_indices]
    is_exit = source_components != components[model.next_state_indices]
    is_exit &= find_possible_transitions(model, action_mask)
    is_closed = find_states_with_actions(model, action_mask)
    is_closed &= ~np.isin(components, source_components[is_exit])
    _, first_states = np.unique(components, return_index=True)
    return np.where(is_closed, first_states[components], NO_CLOSED_CLASS)


@memoize_by_graph
def compute_periods(model: Model, action_mask: BoolArray) -> IntArray:
    """[state]: the greatest common divisor of the cycle lengths in its closed class; 0 outside a class."""
    labels = label_closed_classes(model, action_mask)
    depths = compute_distances(build_adjacency_matrix(model, action_mask), labels == np.arange(len(labels)))
    in_class = labels[model.state_indices] != NO_CLOSED_CLASS
    in_class &= find_possible_transitions(model, action_mask)
    states, next_states = model.state_indices[in_class], model.next_state_indices[in_class]
    periods = np.zeros(len(labels) + 1, dtype=np.int64)  # NO_CLOSED_CLASS indexes the extra element
    np.gcd.at(periods, labels[states], (depths[states] + 1 - depths[next_states]).astype(np.int64))
    return periods[labels]
