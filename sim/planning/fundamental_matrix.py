"""Columns of the fundamental matrix (I − γP)⁻¹, for display. Values are never computed from an inverse."""

from collections.abc import Sequence

import numpy as np

from sim.common.arrays import FloatArray
from sim.mdp import Model
from sim.mdp.reachability import NO_CLOSED_CLASS, label_closed_classes
from sim.planning.policy_evaluation import build_absorbing_chain, compute_transition_probabilities


def compute_inverse_columns(
    model: Model, gamma: float, action_probabilities: FloatArray, column_states: Sequence[int]
) -> FloatArray | None:
    """[state, column]: the expected discounted visits to each of `column_states`; None if I − γP is singular.

    A terminal state's row of P is 0, so only a closed class makes the matrix singular, and only at γ = 1.
    """
    if gamma == 1 and label_closed_classes(model, action_probabilities > 0).max() != NO_CLOSED_CLASS:
        return None
    unit_vectors = np.equal.outer(column_states, np.arange(len(model.states))).astype(float)
    chain = build_absorbing_chain(model, gamma, compute_transition_probabilities(model, action_probabilities))
    return chain.compute_totals(unit_vectors).T
