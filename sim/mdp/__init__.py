"""Markov chains, reward processes and decision processes, as one validated type, and their episodes.

A model is a list of transitions (state, action, next state, probability, reward), which users give as
rows. The transitions of one state and one action belong to a *state-action pair*. In a model without
actions, each nonterminal state has a single pair. A comment such as `[state]` names an array's axes.
"""

from sim.mdp.model import Model, validate_model
from sim.mdp.notices import format_case_notices, format_name_list
from sim.mdp.policy import Policy
from sim.mdp.probabilities import ProbabilitySumError, parse_start_distribution
from sim.mdp.rows import MAX_REWARD, MAX_STATES, MAX_TRANSITIONS, NO_ACTION, Row, Rows

__all__ = [
    "MAX_REWARD",
    "MAX_STATES",
    "MAX_TRANSITIONS",
    "NO_ACTION",
    "Model",
    "Policy",
    "ProbabilitySumError",
    "Row",
    "Rows",
    "format_case_notices",
    "format_name_list",
    "parse_start_distribution",
    "validate_model",
]
