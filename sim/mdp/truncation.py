"""Whether sampled episodes terminate, and why those that do not are truncated."""

from typing import Literal

import numpy as np

from sim.common.arrays import BoolArray, FloatArray
from sim.common.diagnostics import Diagnostic, select_plural
from sim.common.errors import quote_value
from sim.mdp.model import Model
from sim.mdp.reachability import (
    NO_CLOSED_CLASS,
    find_reachable_states,
    find_states_reaching,
    label_closed_classes,
)
from sim.mdp.sampling import NONTERMINATING_HORIZON

type Termination = Literal["always", "sometimes", "never"]


def find_nonterminating_states(model: Model, action_probabilities: FloatArray) -> BoolArray:
    """[state]: whether no terminal state is reachable from it under the policy."""
    return ~find_states_reaching(model, action_probabilities > 0, model.terminal)


def classify_termination(
    model: Model, action_probabilities: FloatArray, start_probabilities: FloatArray
) -> Termination:
    """Whether episodes from `start_probabilities` terminate under the policy."""
    nonterminating = find_nonterminating_states(model, action_probabilities)
    if not nonterminating.any():
        return "always"
    reachable = find_reachable_states(model, action_probabilities > 0, start_probabilities > 0)
    if nonterminating[reachable].all():
        return "never"
    return "sometimes" if nonterminating[reachable].any() else "always"


def explain_truncation(
    model: Model, action_probabilities: FloatArray, start_probabilities: FloatArray, max_steps: int | None
) -> str:
    """A `Diagnostic` that says why and when episodes are truncated, or "" if none is."""
    termination = classify_termination(model, action_probabilities, start_probabilities)
    step_count = max_steps or NONTERMINATING_HORIZON
    steps = select_plural(step_count, "1 step", f"{step_count:,} steps")
    if termination == "always":
        return (
            Diagnostic("truncated_at_max_steps", t"Episodes are cut off after {steps}.") if max_steps else ""
        )
    if termination == "never":
        if not model.terminal.any():
            message = t"The model has no terminal state, so no episode ends: each is cut off after {steps}."
        elif model.actions:
            message = (
                t"This policy reaches no terminal state from the start, so no episode ends: "
                t"each is cut off after {steps}."
            )
        else:
            message = (
                t"The chain reaches no terminal state from the start, so no episode ends: "
                t"each is cut off after {steps}."
            )
        return Diagnostic("no_episode_terminates", message)
    action_mask = action_probabilities > 0
    is_recurrent = label_closed_classes(model, action_mask) != NO_CLOSED_CLASS
    is_reachable = find_reachable_states(model, action_mask, start_probabilities > 0)
    state = quote_value(model.states[np.argmax(is_recurrent & is_reachable)])
    return Diagnostic(
        "some_episodes_never_terminate",
        t"Episodes that reach {state} never end. All are cut off after {steps}."
        if max_steps
        else t"Episodes that reach {state} never end. They are cut off {steps} after they can no longer end.",
    )
