"""The name of the terminal state in which an episode ends, where the text gives a keyword or no name."""

from collections.abc import Container

from sim.mdp.gymnasium_input import END_STATE

_END_KEYWORDS = {"terminal", "terminate", "terminated", "end", "done", "t", "⊥"}


def is_end_keyword(name: str) -> bool:
    return name.rstrip("′").casefold() in _END_KEYWORDS


def choose_end_state_name(existing_names: Container[str]) -> str:
    """END, with as many primes as make it differ from `existing_names`."""
    name = END_STATE
    while name in existing_names:
        name += "′"
    return name
