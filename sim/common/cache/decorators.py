"""Variants of `memoize`: for array arguments, for hot calls on text, and for costly concurrent calls."""

from collections.abc import Callable, Hashable
from functools import lru_cache, partial, wraps
from threading import Lock
from types import MethodType
from typing import Any, cast
from weakref import WeakValueDictionary, proxy

import numpy as np

from sim.common.cache import memoize
from sim.common.cache.text import MAX_CACHED_LENGTH


def memoize_by_content[Function: Callable[..., Any]](function: Function) -> Function:
    """As `memoize`, for `function(owner, *arrays)`: a hashable `owner`, then one-dimensional arrays.

    An array's key is its dtype and bytes. Results are shared between calls, so callers must not modify them.
    """

    @memoize
    @wraps(function)
    def call_with_keys(owner: Hashable, type_codes: str, *contents: bytes) -> Any:
        # A read-only view would make numba compile a second signature of each kernel that receives it.
        views = map(np.frombuffer, contents, type_codes, strict=True)
        return function(owner, *[view.copy() for view in views])

    @wraps(function)
    def call_with_arrays(owner: Hashable, *arrays: np.ndarray) -> Any:
        type_codes = "".join([array.dtype.char for array in arrays])
        return call_with_keys(owner, type_codes, *[array.tobytes() for array in arrays])

    return cast(Function, call_with_arrays)


def memoize_by_text[Function: Callable[..., Any]](function: Function) -> Function:
    """As `memoize`, for `function(text, *scalars)`. A short `text` uses an `lru_cache`, which is faster."""
    call_with_short_text, call_with_long_text = lru_cache(8192)(function), memoize(function)

    @wraps(function)
    def call_with_text(*arguments: Any) -> Any:
        is_short = len(arguments[0]) < MAX_CACHED_LENGTH
        return (call_with_short_text if is_short else call_with_long_text)(*arguments)

    return cast(Function, call_with_text)


def memoize_single_flight[Result](function: Callable[..., Result]) -> Callable[..., Result]:
    """As `memoize`, but concurrent calls with equal arguments wait for one computation."""
    memoized = memoize(function)
    locks, locks_lock = WeakValueDictionary[Hashable, Lock](), Lock()

    @wraps(function)
    def call_once(*arguments: Hashable) -> Result:
        with locks_lock:
            lock = locks.setdefault(arguments, Lock())
        with lock:
            return memoized(*arguments)

    return call_once


def cache_method[Result](method: Callable[..., Result], max_size: int | None = 1024) -> Callable[..., Result]:
    """An LRU cache of a bound `method`, which its instance can store without forming a reference cycle."""
    bound_method = cast(MethodType, method)
    return lru_cache(max_size)(partial(bound_method.__func__, proxy(bound_method.__self__)))
