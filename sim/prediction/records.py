"""Everything that a view shows about one update, so that no view recomputes a target."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from sim.common.arrays import FloatArray, IntArray

if TYPE_CHECKING:
    from sim.prediction.history import LearningHistory


@dataclass(frozen=True, eq=False)
class UpdateRecord:
    """One update: value_after = value_before + step_size · error, where error = target − value_before.

    TD(λ) also multiplies by the state's eligibility trace, and a refitted model has a step size of 1.
    For the built-in methods that have a kernel, target = reward_sum + discount · bootstrap_value.
    The properties whose cost grows with the data are computed when they are read.
    """

    history: LearningHistory = field(repr=False)
    index: int
    step: int  # the number of time steps observed when the update is applied
    time_step: int  # the visit to `state`; the target uses the time steps in range(time_step, step)
    episode_index: int
    transition_index: int  # of `time_step`
    state: int
    reward: float  # of `time_step`
    next_state: int  # of `time_step`
    terminated: bool  # whether the episode terminated at `step`
    bootstrap_state: int | None  # the state reached at `step`; None for a complete return or a refitted model
    bootstrap_value: float  # its estimate before the update; 0 if `terminated` or with no `bootstrap_state`
    discount: float  # γ^(step − time_step)
    target: float
    step_size: float
    value_before: float
    value_after: float

    @property
    def error(self) -> float:
        """The TD error δ, or its Monte Carlo counterpart."""
        return self.target - self.value_before

    @property
    def transition_indices(self) -> IntArray:
        """The transitions whose rewards the target uses, in time order."""
        return self.history.data.transition_indices[self.time_step : self.step]

    @cached_property
    def rewards(self) -> FloatArray:
        """The rewards that the target uses, in time order."""
        return self.history.data.rewards[self.transition_indices]

    @cached_property
    def reward_sum(self) -> float:
        """Σ γ^k rewards[k]."""
        return float(self.rewards @ self.history.gamma ** np.arange(len(self.rewards)))

    @cached_property
    def eligibility_traces(self) -> FloatArray | None:
        """[state]: the traces e(s) that the update used, if the method has traces."""
        if not self.history.method.has_eligibility_traces:
            return None
        return self.history.compute_eligibility_traces(self.step)
