"""Messages that explain why a state's undiscounted value is infinite, undefined or from a closed class.

They are plain text, and contain the user's state names: escape them in markup.
"""

import math

import numpy as np
from scipy.sparse.csgraph import dijkstra

from sim.common.arrays import BoolArray, FloatArray, IntArray
from sim.common.diagnostics import Diagnostic
from sim.mdp import Model
from sim.mdp.reachability import NO_CLOSED_CLASS, build_adjacency_matrix, label_closed_classes
from sim.planning.end_components import find_end_components
from sim.planning.optimality import Optimum
from sim.planning.policy_evaluation import compute_average_rewards, compute_state_values

MAX_LISTED_STATES = 4


def explain_nontermination(model: Model, gamma: float, action_probabilities: FloatArray) -> dict[str, str]:
    """{state: message} for each state from which an episode may not terminate. Empty unless γ = 1."""
    action_mask = action_probabilities > 0
    if gamma < 1 or (labels := label_closed_classes(model, action_mask)).max() == NO_CLOSED_CLASS:
        return {}
    values = compute_state_values(model, 1.0, action_probabilities)
    average_rewards = compute_average_rewards(model, action_probabilities, labels).tolist()
    reversed_adjacency = build_adjacency_matrix(model, action_mask).T
    members = _format_class_members(model, labels)

    def find_nearest_classes(state_mask: BoolArray) -> list[int]:
        """[state]: a state of the nearest closed class in `state_mask`; negative if none is reachable."""
        sources = np.flatnonzero(state_mask & (labels != NO_CLOSED_CLASS))
        *_, nearest = dijkstra(reversed_adjacency, indices=sources, min_only=True, return_predecessors=True)
        return nearest.tolist()

    reasons: dict[str, str] = {}
    state_masks = (values == np.inf, values == -np.inf, np.isnan(values), values == 0)
    nearest_classes = zip(*map(find_nearest_classes, state_masks), strict=True)
    for index, (positive, negative, oscillating, zero) in enumerate(nearest_classes):
        state, is_closed = model.states[index], index in members
        if oscillating >= 0:
            reasons[state] = _explain_oscillation(state, is_closed, members[oscillating])
        elif positive >= 0 and negative >= 0:
            reasons[state] = _explain_opposite_infinities(state, members[positive], members[negative])
        elif (divergent := max(positive, negative)) >= 0:
            mean_reward = f"{average_rewards[divergent]:.3g}".replace("-", "−")
            total = "∞" if positive >= 0 else "−∞"
            reasons[state] = _explain_divergence(state, is_closed, members[divergent], mean_reward, total)
        elif zero >= 0:
            reasons[state] = _explain_zero_rewards(state, is_closed, members[zero])
    return reasons


def explain_optimal_nontermination(model: Model, gamma: float, optimum: Optimum) -> dict[str, str]:
    """{state: message} at γ = 1, where the optimal policy may not terminate, or a tied action can loop."""
    reasons = explain_nontermination(model, gamma, optimum.action_probabilities)
    if gamma < 1 or not model.actions:
        return reasons
    for state, reason in reasons.items():
        reasons[state] = _explain_optimal_value(optimum.values[model.state_index_by_name[state]], reason)
    is_finite = np.isfinite(optimum.values)[model.state_action_states]
    recurrent_actions = find_end_components(model, optimum.optimal_action_mask & is_finite)
    for state_action in np.flatnonzero(recurrent_actions & (optimum.action_probabilities == 0)):
        state = model.states[model.state_action_states[state_action]]
        if state not in reasons:
            action = model.actions[model.state_action_actions[state_action]]
            reasons[state] = Diagnostic(
                "tied_action_can_loop",
                t"At {state}, {action} ties for best only if the loop that it can start is left later: "
                t"a policy that stays in the loop never ends, and need not earn v*.",
            )
    return reasons


def _format_class_members(model: Model, class_labels: IntArray) -> dict[int, str]:
    """{index of a state in a closed class: the list of that class's state names}"""
    classes: dict[int, list[int]] = {}
    for index, label in enumerate(class_labels.tolist()):
        if label != NO_CLOSED_CLASS:
            classes.setdefault(label, []).append(index)
    members: dict[int, str] = {}
    for indices in classes.values():
        names = ", ".join(model.states[index] for index in indices[:MAX_LISTED_STATES])
        omitted_count = len(indices) - MAX_LISTED_STATES
        members |= dict.fromkeys(
            indices, f"{names} and {omitted_count:,} more" if omitted_count > 0 else names
        )
    return members


def _explain_oscillation(state: str, is_closed: bool, members: str) -> Diagnostic:
    if is_closed:
        return Diagnostic(
            "in_oscillating_class",
            t"From {state} the episode never ends: it stays in {members}, where gains and losses average 0 "
            t"but never stop, so the total never settles and is undefined.",
        )
    return Diagnostic(
        "reaches_oscillating_class",
        t"From {state} the episode can get stuck for ever in {members}, where gains and losses average 0 "
        t"but never stop, so the total never settles and is undefined.",
    )


def _explain_opposite_infinities(state: str, positive_members: str, negative_members: str) -> Diagnostic:
    return Diagnostic(
        "reaches_opposite_infinities",
        t"From {state} the episode can gain for ever in {positive_members} or lose for ever in "
        t"{negative_members}, and ∞ − ∞ is undefined.",
    )


def _explain_divergence(
    state: str, is_closed: bool, members: str, mean_reward: str, total: str
) -> Diagnostic:
    if is_closed:
        return Diagnostic(
            "in_divergent_class",
            t"From {state} the episode never ends: it stays in {members}, "
            t"where the mean reward is {mean_reward} a step, so the total is {total}.",
        )
    return Diagnostic(
        "reaches_divergent_class",
        t"From {state} the episode can get stuck for ever in {members}, "
        t"where the mean reward is {mean_reward} a step, so the total is {total}.",
    )


def _explain_zero_rewards(state: str, is_closed: bool, members: str) -> Diagnostic:
    if is_closed:
        return Diagnostic(
            "in_zero_reward_class",
            t"From {state} the episode never ends: it stays in {members}, "
            t"where every reward is 0, so that adds nothing to the total.",
        )
    return Diagnostic(
        "reaches_zero_reward_class",
        t"From {state} the episode can get stuck for ever in {members}, "
        t"where every reward is 0, so that adds nothing to the total.",
    )


def _explain_optimal_value(value: float, reason: str) -> Diagnostic:
    """`reason`, the message for the optimal policy, after what `value` implies about all policies."""
    if value == np.inf:
        return Diagnostic("optimal_value_unbounded_above", t"Some policy gains without limit. {reason}")
    if value == -np.inf:
        return Diagnostic("optimal_value_unbounded_below", t"Every policy can lose without limit. {reason}")
    if math.isnan(value):
        return Diagnostic("optimal_value_undefined", t"No policy has a finite total. {reason}")
    return Diagnostic("optimal_policy_nonterminating", t"Under the best policy: {reason}")
