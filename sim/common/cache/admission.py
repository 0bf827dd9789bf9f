"""An admission window in front of the store, as in W-TinyLFU.

Measuring a result can cost a third of a frame, and a drag computes many results that are never used again.
So the new entries of a fast frame wait here unmeasured, and enter the store only if a later frame uses them,
or computes them again after they were dropped, as when a class drags through the same ticks.
They are small, since allocating much memory takes time. A slow frame's entries enter the store as it ends.
"""

from collections import deque
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from threading import RLock
from time import process_time
from typing import Any

from sim.common.cache.store import CacheStore

SLOW_SCOPE_SECONDS = 0.025  # of CPU time
WINDOW_SCOPE_COUNT = 8  # the window keeps the entries of this many fast scopes
MAX_DROPPED_KEYS = 16_384


@dataclass(eq=False, slots=True)
class _Candidate:
    function: Callable[..., object]
    arguments: tuple[object, ...]
    value: Any


@dataclass(slots=True)
class _Scope:
    new_keys: dict[Hashable, None] = field(default_factory=dict)
    reused_keys: list[Hashable] = field(default_factory=list)
    grown_key_factories: list[Callable[[], Hashable]] = field(default_factory=list)


_SCOPE: ContextVar[_Scope | None] = ContextVar("cache_scope", default=None)


class AdmissionWindow:
    """Outside `open_scope`, every call goes straight to `store`."""

    def __init__(self, store: CacheStore) -> None:
        self.store = store
        self._lock = RLock()
        self._candidates: dict[Hashable, _Candidate] = {}
        self._recent_scopes: deque[_Scope] = deque()
        self._dropped_key_hashes: set[int] = set()  # TinyLFU's doorkeeper

    def get_candidate(self, key: Hashable) -> _Candidate | None:
        candidate = self._candidates.get(key)
        if candidate and (scope := _SCOPE.get()) and key not in scope.new_keys:
            scope.reused_keys.append(key)
        return candidate

    def insert_entry[T](
        self, key: Hashable, function: Callable[..., T], arguments: tuple[object, ...], value: T
    ) -> T:
        """Returns `value`, or the value that another thread inserted first."""
        if (scope := _SCOPE.get()) is None:
            return self.store.insert_entry(key, function, arguments, value)
        scope.new_keys[key] = None
        if hash(key) in self._dropped_key_hashes:
            scope.reused_keys.append(key)
        return self._candidates.setdefault(key, _Candidate(function, arguments, value)).value

    def update_sizes(self, create_key: Callable[[], Hashable]) -> None:
        """A fast scope measures nothing, so it never calls `create_key`."""
        if scope := _SCOPE.get():
            scope.grown_key_factories.append(create_key)
        else:
            self._admit_entry(key := create_key())
            self.store.update_sizes(key)

    @contextmanager
    def open_scope(self) -> Iterator[None]:
        scope, start_time = _Scope(), process_time()
        try:
            with _SCOPE.set(scope):
                yield
        finally:
            self._close_scope(scope, is_slow=process_time() - start_time >= SLOW_SCOPE_SECONDS)

    def clear(self) -> None:
        with self._lock:
            self._candidates.clear()
            self._recent_scopes.clear()
            self._dropped_key_hashes.clear()
            self.store.clear()

    def _close_scope(self, scope: _Scope, is_slow: bool) -> None:
        with self._lock:
            for key in scope.reused_keys:
                self._admit_entry(key)
            if is_slow:
                grown_keys = [create_key() for create_key in scope.grown_key_factories]
                for key in grown_keys:
                    self.store.update_sizes(key)
                for key in (*scope.new_keys, *grown_keys):
                    self._admit_entry(key)
            elif scope.new_keys:
                self._recent_scopes.append(_Scope(scope.new_keys))
                if len(self._recent_scopes) > WINDOW_SCOPE_COUNT:
                    self._drop_candidates(self._recent_scopes.popleft())

    def _drop_candidates(self, scope: _Scope) -> None:
        if len(self._dropped_key_hashes) > MAX_DROPPED_KEYS:
            self._dropped_key_hashes.clear()
        for key in scope.new_keys:
            if self._candidates.pop(key, None):
                self._dropped_key_hashes.add(hash(key))

    def _admit_entry(self, key: Hashable) -> None:
        if candidate := self._candidates.get(key):
            self.store.insert_entry(key, candidate.function, candidate.arguments, candidate.value)
            self._candidates.pop(key, None)
