"""Operating-system setup of a server process: its open-file limit, its parent and its stop signals."""

import logging
import os
import signal
import sys
import threading
from contextlib import suppress
from multiprocessing import parent_process
from types import FrameType

CONNECTIONS_PER_VISITOR = 7
MIN_OPEN_FILES = 2048  # a hard limit below this is reported
# Tried in order, since macOS reports an unlimited hard limit and then refuses more than 10,240.
OPEN_FILE_LIMITS = (1_048_576, 10_240)

STOPPING = threading.Event()  # set by Ctrl+C or SIGTERM


def raise_open_file_limit() -> None:
    """Every connection is an open file, and past the limit the server accepts none."""
    if sys.platform == "win32":
        return
    import resource

    soft_limit, hard_limit = resource.getrlimit(resource.RLIMIT_NOFILE)
    for limit in OPEN_FILE_LIMITS:
        limit = limit if hard_limit == resource.RLIM_INFINITY else min(limit, hard_limit)
        if 0 <= soft_limit < limit:
            with suppress(ValueError, OSError):
                resource.setrlimit(resource.RLIMIT_NOFILE, (limit, hard_limit))
                soft_limit = limit
    if 0 <= soft_limit < MIN_OPEN_FILES:
        logging.getLogger(__name__).warning(
            "The open-file limit is %d, so this process can serve about %d visitors. "
            "Raise the hard limit (ulimit -Hn) for a larger class.",
            soft_limit,
            soft_limit // CONNECTIONS_PER_VISITOR,
        )


def exit_with_parent() -> None:
    """An orphaned worker would keep the port, with nothing left to stop it."""
    if parent := parent_process():

        def exit_after_parent() -> None:
            parent.join()
            os._exit(1)

        threading.Thread(target=exit_after_parent, daemon=True).start()


def watch_stop_signals() -> None:
    """uvicorn waits for open requests before it tells the app to stop, so downloads must learn it earlier."""
    if threading.current_thread() is not threading.main_thread():
        return
    handlers = {int(number): signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}

    def handle_signal(number: int, frame: FrameType | None) -> None:
        if STOPPING.is_set() and number == signal.SIGINT:  # uvicorn's forced exit prints a traceback
            os._exit(130)
        STOPPING.set()
        if callable(handler := handlers[number]):
            handler(number, frame)

    for number, handler in handlers.items():
        if callable(handler):
            signal.signal(number, handle_signal)
