"""Models derived from another. They keep its states, their order, the start and the positions."""

from dataclasses import replace

import numpy as np

from sim.common.arrays import FloatArray
from sim.common.errors import validate_integer, validate_number
from sim.mdp import NO_ACTION, Model
from sim.mdp.reachability import register_probability_edit
from sim.planning.markov_chain import compute_expected_rewards
from sim.planning.policy_evaluation import compute_transition_probabilities


def build_induced_model(
    model: Model,
    action_probabilities: FloatArray,
    *,
    average_rewards: bool = False,
    keep_zero_probabilities: bool = False,
) -> Model:
    """The MRP that a policy induces on an MDP.

    Transitions merge only if their rewards are equal, so returns keep their variance. With `average_rewards`,
    every transition has the reward R^π(s), as on the slides, and there is one for each element of P^π.
    With `keep_zero_probabilities` too, the list of transitions is the same for every policy.
    """
    probabilities = compute_transition_probabilities(model, action_probabilities)
    rewards = model.rewards
    if average_rewards:
        rewards = compute_expected_rewards(model, action_probabilities)[model.state_indices]
    order = np.lexsort((rewards, model.next_state_indices, model.state_indices))
    if not keep_zero_probabilities:
        order = order[probabilities[order] > 0]
    states, next_states, rewards = model.state_indices[order], model.next_state_indices[order], rewards[order]
    starts_group = (
        (states[1:] != states[:-1]) | (next_states[1:] != next_states[:-1]) | (rewards[1:] != rewards[:-1])
    )
    group_offsets = np.flatnonzero(np.append(True, starts_group))
    transition_counts = np.bincount(states[group_offsets], minlength=len(model.states))
    return replace(
        model,
        actions=(),
        state_indices=states[group_offsets],
        action_indices=np.full(len(group_offsets), NO_ACTION),
        next_state_indices=next_states[group_offsets],
        probabilities=np.minimum(np.add.reduceat(probabilities[order], group_offsets), 1),
        rewards=rewards[group_offsets],
        action_offsets=np.append(0, np.cumsum(transition_counts > 0)),
        transition_offsets=np.append(0, np.cumsum(transition_counts[transition_counts > 0])),
    )


def replace_probability(model: Model, transition_index: int, probability: float) -> Model:
    """The model with one transition's probability set, and its action's others rescaled to sum to 1.

    Transitions keep their indices, even at probability 0. If the others were all 0 they become equal.
    An action's only transition stays at 1.
    """
    transition_index = validate_integer("The row", transition_index, 0, len(model.state_indices) - 1)
    probability = validate_number("The probability", probability, 0, 1)
    transitions = model.get_transitions(model.transition_state_actions[transition_index])
    if len(transitions) == 1:
        return model
    probabilities = model.probabilities.copy()
    probabilities[transition_index] = 0
    distribution = probabilities[transitions.start : transitions.stop]  # a view
    if not distribution.any():
        distribution[:] = np.array(transitions) != transition_index
    distribution /= distribution.sum()
    distribution *= 1 - probability
    probabilities[transition_index] = probability
    edited_model = replace(model, probabilities=probabilities)
    register_probability_edit(model, edited_model)
    return edited_model
