"""Notices that both episode formats give."""

from collections.abc import Sequence

from sim.common.diagnostics import Diagnostic
from sim.mdp import format_name_list


def format_ending_notices(
    terminal_states: Sequence[str], truncation_states: Sequence[str]
) -> list[Diagnostic]:
    """List the last states of the episodes that were inferred to be terminated, and to be truncated."""
    notices = []
    if terminal_states:
        states = format_name_list(terminal_states)
        notices.append(
            Diagnostic("inferred_terminal_states", t"Terminal, since no step leaves them: {states}.")
        )
    if truncation_states:
        states = format_name_list(truncation_states)
        notices.append(
            Diagnostic(
                "inferred_truncation",
                t"Episodes that stop at a state that is not terminal were read as cut off: {states}.",
            )
        )
    return notices
