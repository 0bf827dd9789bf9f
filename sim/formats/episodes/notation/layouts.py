"""A layout is the fields of each time step in a line: a state, and optionally an action and a reward."""

import re
from collections.abc import Sequence
from itertools import chain, cycle

from sim.common.errors import InputError, quote_value
from sim.formats.end_state import is_end_keyword
from sim.formats.episodes.model_lookup import ModelLookup
from sim.formats.episodes.notation.tokenizer import Tokens
from sim.formats.text.cells import try_parse_number

LAYOUTS = ("state,reward", "state,action,reward", "state", "state,action")


def parse_layout(layout: object) -> str:
    """The member of `LAYOUTS` that `layout` names, in full or by its initials."""
    for name in LAYOUTS:
        initials = "".join(role[0] for role in name.split(","))
        if re.sub(r"[\s,]", "", str(layout).lower()) in (name.replace(",", ""), initials):
            return name
    layouts, value = ", ".join(map(repr, LAYOUTS)), quote_value(layout)
    raise InputError("unknown_layout", t"The layout must be one of {layouts}, not {value}.")


def is_layout_compatible(lines: Sequence[Tokens], layout: str, lookup: ModelLookup | None) -> bool:
    """Whether the rewards are numbers and the names are the model's.

    Without a model, the states must be all non-numeric or all integers.
    """
    roles = layout.split(",")

    def collect_tokens(role: str) -> set[str]:
        if role not in roles:
            return set()
        indices = slice(roles.index(role), None, len(roles))
        return set(chain.from_iterable(tokens[indices] for tokens in lines))

    if min(map(len, lines)) < len(roles) or None in map(try_parse_number, collect_tokens("reward")):
        return False
    states = {name for name in collect_tokens("state") if not is_end_keyword(name)}
    actions = collect_tokens("action")
    if lookup:
        allows_any_action = not lookup.actions and "reward" in roles  # a policy's episodes, read with its MRP
        has_valid_actions = allows_any_action or actions <= lookup.actions
        return states <= lookup.model.state_index_by_name.keys() and has_valid_actions
    return (
        layout != "state,action"
        and len({try_parse_number(name) is None for name in states}) < 2
        and all(name.isdigit() or try_parse_number(name) is None for name in states | actions)
    )


def count_mismatches(tokens: Tokens, layout: str, lookup: ModelLookup | None) -> int:
    """How many tokens are invalid for their role. The lowest count identifies an invalid line's layout."""
    if not lookup and "reward" not in layout:
        return len(tokens)
    names = {"state": lookup.model.state_index_by_name.keys(), "action": lookup.actions} if lookup else {}
    return sum(
        token not in names[role] if role in names else (try_parse_number(token) is None) == (role == "reward")
        for token, role in zip(tokens, cycle(layout.split(",")))
    )
