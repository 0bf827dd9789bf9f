"""Why a method has no data on a state, and which episodes Monte Carlo cannot use."""

from enum import Enum, auto

from sim.experiments import Statistics
from sim.lessons.shared.policy import Policy
from sim.mdp.reachability import find_reachable_states
from sim.mdp.truncation import classify_termination, explain_truncation, find_nonterminating_states


class MissingDataCause(Enum):
    UNREACHABLE = auto()  # the policy cannot reach the state
    UNVISITED = auto()  # no sampled transition starts from it
    NONTERMINATING = auto()  # no episode from it can terminate, and the method requires returns
    NO_RETURNS = auto()  # no sampled episode through it has terminated, and the method requires returns


def find_missing_data_cause(statistics: Statistics, policy: Policy, state: int) -> MissingDataCause | None:
    """None if any run has data on `state`."""
    if statistics.visited[-1, state]:
        return None
    model, action_probabilities = policy.model, policy.action_probabilities
    if not find_reachable_states(model, action_probabilities > 0, model.start > 0)[state]:
        return MissingDataCause.UNREACHABLE
    if not statistics.config.method.requires_returns:
        return MissingDataCause.UNVISITED
    if find_nonterminating_states(model, action_probabilities)[state]:
        return MissingDataCause.NONTERMINATING
    return MissingDataCause.NO_RETURNS


def explain_skipped_episodes(policy: Policy, max_steps: int | None) -> str:
    """How truncation affects Monte Carlo, or "" if every episode terminates."""
    model, action_probabilities = policy.model, policy.action_probabilities
    if not (cause := explain_truncation(model, action_probabilities, model.start, max_steps)):
        return ""
    if classify_termination(model, action_probabilities, model.start) == "never":
        return f"{cause} Monte Carlo therefore has no returns, and stays at its initial values."
    return f"{cause} Monte Carlo has returns only from those that end, which can bias it."
