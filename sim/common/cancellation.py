"""Cooperative cancellation of long work, such as an export, with no knowledge of who requested it."""

from collections.abc import Callable
from contextvars import ContextVar


class Cancelled(Exception):
    """No client is waiting for the result any more."""


CHECKPOINT: ContextVar[Callable[[], None]] = ContextVar("checkpoint", default=lambda: None)


def run_checkpoint() -> None:
    """Call between short units of work. The host may pause the thread here, or raise `Cancelled`."""
    CHECKPOINT.get()()
