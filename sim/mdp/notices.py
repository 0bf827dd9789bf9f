"""Notices that report what was inferred from a table."""

from collections.abc import Sequence

from sim.common.arrays import BoolArray
from sim.common.diagnostics import Diagnostic
from sim.common.errors import quote_value

_MAX_LISTED_NAMES = 20
_MAX_CASE_NOTICES = 5


def format_name_list(names: Sequence[str]) -> str:
    """The first few `names`, quoted, and the number of the others."""
    listed_names = ", ".join(map(quote_value, names[:_MAX_LISTED_NAMES]))
    omitted_count = len(names) - _MAX_LISTED_NAMES
    return f"{listed_names} and {omitted_count:,} more" if omitted_count > 0 else listed_names


def format_terminal_notices(states: Sequence[str], terminal: BoolArray) -> list[Diagnostic]:
    """List the terminal states, because a misspelled next state appears as one."""
    terminal_states = [
        name for name, is_terminal in zip(states, terminal.tolist(), strict=True) if is_terminal
    ]
    if terminal_states:
        names = format_name_list(terminal_states)
        notice = Diagnostic("terminal_states", t"Terminal, with no way out: {names}.")
    else:
        notice = Diagnostic("no_terminal_state", "No state is terminal, so episodes never end.")
    return [notice, *format_case_notices(states)]


def format_case_notices(states: Sequence[str]) -> list[Diagnostic]:
    """List the first few pairs of states whose names differ only in letter case."""
    first_spellings: dict[str, str] = {}
    notices: list[Diagnostic] = []
    for name in states:
        first_spelling = first_spellings.setdefault(name.casefold(), name)
        if first_spelling != name and len(notices) < _MAX_CASE_NOTICES:
            state, other_state = quote_value(name), quote_value(first_spelling)
            message = t"{state} and {other_state} differ only in letter case, and are two states."
            notices.append(Diagnostic("states_differ_in_case", message))
    return notices
