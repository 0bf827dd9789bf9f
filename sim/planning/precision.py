"""The errors for a model whose undiscounted results floating point cannot determine."""

import numpy as np

from sim.common.arrays import BoolArray
from sim.common.errors import InputError, quote_value
from sim.mdp import Model
from sim.mdp.reachability import find_reachable_states

RARE_PROBABILITY = 1e-4  # a loop with only such exits can repeat often enough to accumulate roundoff


class PrecisionError(InputError):
    """A result overflows, or depends on a term that underflows or is lost in rounding."""


def create_rounding_error(model: Model, transition_mask: BoolArray) -> PrecisionError:
    """Names the smallest probability in `transition_mask` if it is rare, or else the smallest reward."""
    index = int(np.where(transition_mask, model.probabilities, np.inf).argmin())
    if (probability := model.probabilities[index]) < RARE_PROBABILITY:
        state, action, next_state = _quote_transition(model, index)
        return PrecisionError(
            "probability_lost_in_rounding",
            t"At γ = 1 the values depend on the probability {probability:.3g} from {state} under {action} "
            t"to {next_state}, which is lost in rounding beside the other terms of its loop. "
            t"Make it larger, or 0."
            if action
            else t"At γ = 1 the values depend on the probability {probability:.3g} from {state} "
            t"to {next_state}, which is lost in rounding beside the other terms of its loop. "
            t"Make it larger, or 0.",
        )
    index = int(np.where(transition_mask & (model.rewards != 0), np.abs(model.rewards), np.inf).argmin())
    reward = model.rewards[index]
    state, action, next_state = _quote_transition(model, index)
    return PrecisionError(
        "reward_lost_in_rounding",
        t"At γ = 1 the values depend on the reward {reward:.3g} from {state} under {action} to {next_state}, "
        t"which is lost in rounding beside the other terms of its loop. Make it larger, or 0."
        if action
        else t"At γ = 1 the values depend on the reward {reward:.3g} from {state} to {next_state}, "
        t"which is lost in rounding beside the other terms of its loop. Make it larger, or 0.",
    )


def create_range_error(model: Model, affected_states: BoolArray) -> PrecisionError:
    """Names the first of `affected_states` [state], and the smallest probability that it can reach."""
    affected_index = int(affected_states.argmax())
    all_actions = np.ones(len(model.state_action_states), dtype=np.bool_)
    is_reachable = find_reachable_states(model, all_actions, np.arange(len(model.states)) == affected_index)
    is_possible = is_reachable[model.state_indices] & (model.probabilities > 0)
    index = int(np.where(is_possible, model.probabilities, np.inf).argmin())
    affected_state, probability = quote_value(model.states[affected_index]), model.probabilities[index]
    state, action, next_state = _quote_transition(model, index)
    cause = (
        t"From {affected_state}, some transitions take so many steps to occur that undiscounted results "
        t"pass the range of floating point (about 1e308). "
    )
    location = (
        t"The smallest probability on the way is {probability:.3g}, "
        t"from {state} under {action} to {next_state}. "
        if action
        else t"The smallest probability on the way is {probability:.3g}, from {state} to {next_state}. "
    )
    remedy = t"Raise the smallest probabilities of the model or the policy."
    return PrecisionError("result_out_of_range", cause + location + remedy)


def _quote_transition(model: Model, index: int) -> tuple[str, str | None, str]:
    """The quoted names of its state, its action (None in a model without actions) and its next state."""
    return (
        quote_value(model.states[model.state_indices[index]]),
        quote_value(model.actions[model.action_indices[index]]) if model.actions else None,
        quote_value(model.states[model.next_state_indices[index]]),
    )
