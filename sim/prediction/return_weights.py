"""A Monte Carlo estimate as a weighted average of returns, and convergence conditions on its step sizes."""

from typing import NamedTuple

import numpy as np

from sim.common.arrays import FloatArray, IntArray
from sim.mdp.episodes import Episodes

MAX_DEGREE = 200


class RobbinsMonroConditions(NamedTuple):
    """The two conditions on the step sizes under which stochastic approximation converges."""

    sum_diverges: bool  # Σα = ∞: the effect of the initial value vanishes
    squared_sum_converges: bool  # Σα² < ∞: the variance vanishes


def compute_robbins_monro_conditions(alpha: float, power: float) -> RobbinsMonroConditions:
    """The conditions for the step sizes alpha / N^power."""
    return RobbinsMonroConditions(alpha > 0 and power <= 1, alpha == 0 or power > 0.5)


def compute_return_weights(step_sizes: FloatArray) -> FloatArray:
    """The weight of the initial value in the estimate, then that of each return. They sum to 1.

    Return i enters with weight α_i, and each later update multiplies that by 1 − α.
    """
    retained_fractions = np.append(np.cumprod(1 - step_sizes[::-1])[::-1], 1.0)
    return np.append(1.0, step_sizes) * retained_fractions


def compute_gamma_polynomial(
    data: Episodes, time_steps: IntArray, weights: FloatArray, max_terms: int
) -> tuple[dict[int, float], bool]:
    """Σ weight · G over `time_steps` as a polynomial in γ: {power: coefficient}, and whether it is complete.

    It holds the `max_terms` lowest powers with a nonzero coefficient.
    """
    time_steps, weights = time_steps[weights != 0], weights[weights != 0]
    episode_ends = data.episode_offsets[data.episode_offsets.searchsorted(time_steps, "right")]
    coefficients: dict[int, float] = {}
    for power in range(MAX_DEGREE):
        in_episode = time_steps + power < episode_ends
        time_steps, episode_ends, weights = (
            time_steps[in_episode],
            episode_ends[in_episode],
            weights[in_episode],
        )
        if not len(time_steps):
            return coefficients, True
        summands = weights * data.rewards[data.transition_indices[time_steps + power]]
        if abs(coefficient := float(summands.sum())) > 1e-12 * abs(summands).sum():
            if len(coefficients) == max_terms:
                break
            coefficients[power] = coefficient
    return coefficients, False
