"""The one cache for everything whose size grows with users' input: an LRU with a byte budget.

`keys` decides which calls are the same, `admission` which results are kept, `sizing` estimates
bytes, and `store` evicts. `decorators` has the variants of `memoize`, and `text` a cache of short strings.
"""

from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import wraps
from typing import Any

from sim.common.cache.admission import AdmissionWindow
from sim.common.cache.keys import SharedObject, create_key, find_shared_object_ids
from sim.common.cache.sizing import StaticObject
from sim.common.cache.store import CacheStore

__all__ = [
    "MAX_CACHE_BYTES",
    "SharedObject",
    "StaticObject",
    "clear_cache",
    "defer_measurement",
    "get_cache_size",
    "memoize",
    "update_cached_size",
]

MAX_CACHE_BYTES = 256 * 2**20

_CACHE = AdmissionWindow(CacheStore(MAX_CACHE_BYTES))


def memoize[**P, R](function: Callable[P, R]) -> Callable[P, R]:
    """Cache a pure function's results within the shared byte budget. Its arguments must be hashable.

    Arguments of different types, such as 1 and 1.0, are different keys. A `SharedObject` is matched by
    identity, also inside a tuple or a dataclass. Exceptions and results above the budget are not stored.
    Concurrent calls with one key may each run `function`, and all return the first stored result.
    """
    # Until a call has passed a SharedObject no stored key holds one, so a lookup need not search for any.
    takes_shared_objects = False

    @wraps(function)
    def call_memoized(*arguments: P.args, **keywords: P.kwargs) -> R:
        nonlocal takes_shared_objects
        values = (*arguments, *keywords.values()) if keywords else arguments
        was_searched = takes_shared_objects
        shared_ids = find_shared_object_ids(values) if was_searched else ()
        key = create_key(function, values, keywords, shared_ids)
        if entry := _CACHE.store.get_entry(key) or _CACHE.get_candidate(key):
            return entry.value
        result = function(*arguments, **keywords)
        if not was_searched and (shared_ids := find_shared_object_ids(values)):
            takes_shared_objects = True
            key = create_key(function, values, keywords, shared_ids)
        return _CACHE.insert_entry(key, function, values, result)

    return call_memoized


def defer_measurement() -> AbstractContextManager[None]:
    """A scope for one frame. Its new entries are measured once as it ends, or dropped soon if it was fast."""
    return _CACHE.open_scope()


def update_cached_size(function: Any, /, *arguments: object, **keywords: object) -> None:
    """Measure the entry for `function(*arguments)` again, after its lazy attributes have been computed.

    It also measures the entries inserted since the previous call, which have grown in the same way.
    Within a fast `defer_measurement` scope it does nothing.
    """
    values = (*arguments, *keywords.values())
    _CACHE.update_sizes(
        lambda: create_key(function.__wrapped__, values, keywords, find_shared_object_ids(values))
    )


def get_cache_size() -> int:
    """The estimated bytes that the cache keeps alive."""
    return _CACHE.store.size


def clear_cache() -> None:
    """Remove every entry of every memoized function."""
    _CACHE.clear()
