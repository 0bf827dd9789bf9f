"""Simulated write failures, and directory snapshots."""

import resource
import signal
from contextlib import contextmanager


@contextmanager
def limit_file_size(max_bytes):
    """A write past `max_bytes` fails part-way, as on a full disk."""
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    handler = signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (max_bytes, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)


def read_directory(directory):
    return {path.name: path.read_bytes() for path in directory.iterdir()}
