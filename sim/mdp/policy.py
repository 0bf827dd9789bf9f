"""Policies as users give them."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from sim.common.arrays import FloatArray
from sim.common.errors import InputError, quote_value
from sim.mdp.pandas_input import convert_to_mapping
from sim.mdp.probabilities import parse_distribution

if TYPE_CHECKING:
    from sim.mdp.model import Model

type Policy = Mapping[str, Mapping[str, float] | str]
"""{state: {action: probability}} or {state: action}. It is uniform in the states that it omits."""


def parse_action_probabilities(model: Model, policy: Policy) -> FloatArray:
    """Validate `policy`, and return π(a|s) for each state-action pair of `model`."""
    policy = convert_to_mapping(policy)
    if not isinstance(policy, (dict, Mapping)):
        actual = quote_value(policy)
        raise InputError("invalid_policy", t"A policy is {{state: {{action: probability}}}}, not {actual}.")
    probabilities = np.zeros(len(model.state_action_states))
    state_actions_by_name = model.state_actions_by_name
    for state, distribution in policy.items():
        if not (state_actions := state_actions_by_name.get(state)):
            model.get_state_index(state)  # rejects an unknown state; a policy may list terminal ones
            if distribution and not model.actions:
                raise InputError(
                    "policy_without_actions", t"The policy names {state!r}, which has no actions."
                )
        elif isinstance(distribution, str) and distribution in state_actions:
            probabilities[state_actions[distribution]] = 1.0
        else:
            subject = f"The policy at {state!r}"
            parsed = parse_distribution(distribution, state_actions, subject, "action", model.actions)
            for state_action, probability in parsed.items():
                probabilities[state_action] = probability
    if state_actions_by_name and state_actions_by_name.keys() <= policy.keys():
        return probabilities
    is_specified = np.bincount(model.state_action_states, probabilities) > 0
    return np.where(
        is_specified[model.state_action_states], probabilities, model.compute_action_probabilities()
    )
