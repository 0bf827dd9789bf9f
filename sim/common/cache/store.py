"""A thread-safe LRU store that charges each entry for everything that it keeps alive.

An object that several entries can reach, such as a model, is an `_Allocation`. It is charged once, from
the insertion of the first entry that reaches it to the eviction of the last.
"""

import math
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field
from operator import attrgetter
from sys import getsizeof
from threading import RLock
from types import FunctionType, NoneType
from typing import Any

import numpy as np
from cachetools import LRUCache

from sim.common.cache.keys import SCALAR_TYPES
from sim.common.cache.sizing import MIN_SHARED_BYTES, measure_object

_ENTRY_BYTES = 1024  # an entry, its key, and its slots in the store's tables
_ALLOCATION_BYTES = 512
_LINK_BYTES = 128  # one entry's membership in one allocation, recorded on both sides


@dataclass(eq=False, slots=True)
class _Allocation:
    value: object
    size: int = 0  # excludes `references`
    item_count: int | None = None  # `_count_items(value)` when it was measured
    references: frozenset[_Allocation] = frozenset()
    entries: set[Entry] = field(default_factory=set)  # every entry that reaches it, directly or not


@dataclass(eq=False, slots=True)
class Entry:
    key: Hashable
    key_objects: tuple[object, ...]
    value: Any
    size: int = 0  # excludes `allocations`
    references: frozenset[_Allocation] = frozenset()
    allocations: frozenset[_Allocation] = frozenset()  # the transitive closure of `references`


class CacheStore:
    """Entries by key, evicted in least recently used order while `size` exceeds `max_size` bytes."""

    def __init__(self, max_size: int) -> None:
        self.max_size = max_size
        self._lock = RLock()
        self._entries: dict[Hashable, Entry] = {}
        # The LRU is keyed by entry, so that a hit hashes its key only once. It has no limit of its own,
        # since the budget also covers the allocations.
        self._lru: LRUCache[Entry, Entry] = LRUCache(math.inf, attrgetter("size"))
        # Hits reach the LRU at the next write, so that a read takes no lock.
        self._read_buffer: dict[Entry, None] = {}
        self._new_entries: dict[Entry, None] = {}  # since `update_sizes`, in order of insertion
        self._allocations: dict[int, _Allocation] = {}  # by the id of their value
        self._allocated_size = 0

    def clear(self) -> None:
        with self._lock:
            for allocation in self._allocations.values():
                allocation.entries.clear()  # break the cycles, so that memory is freed at once
                allocation.references = frozenset()
            for table in (self._entries, self._lru, self._read_buffer, self._new_entries, self._allocations):
                table.clear()
            self._allocated_size = 0

    @property
    def size(self) -> int:
        with self._lock:
            return int(self._lru.currsize) + self._allocated_size

    def get_entry(self, key: Hashable) -> Entry | None:
        """The entry for `key`, which counts as recently used."""
        if (entry := self._entries.get(key)) is not None:
            self._read_buffer[entry] = None
        return entry

    def insert_entry[T](
        self, key: Hashable, function: Callable[..., T], arguments: tuple[object, ...], value: T
    ) -> T:
        """Store `value` if it fits. Returns it, or the value that another thread stored first."""
        is_static = type(function) is FunctionType and function.__closure__ is None
        entry = Entry(key, arguments if is_static else (function, *arguments), value)
        with self._lock:
            if (stored := self._entries.setdefault(key, entry)) is not entry:
                return stored.value
            if not isinstance(value, (str, bytes, int, float, NoneType, np.ndarray)):
                self._new_entries[entry] = None
            self._charge_entries([entry], has_grown=False)
        return value

    def update_sizes(self, key: Hashable) -> None:
        """Measure the entry for `key` again, and the entries inserted since the previous call."""
        with self._lock:
            entries, self._new_entries = self._new_entries, {}
            if entry := self._entries.get(key):
                entries[entry] = None
            self._charge_entries(list(entries), has_grown=True)

    def _charge_entries(self, entries: list[Entry], has_grown: bool) -> None:
        try:
            read_entries, self._read_buffer = self._read_buffer, {}
            for entry in list(read_entries):
                self._lru.get(entry)
            for entry in entries:
                if has_grown and (allocation := self._allocations.get(id(entry.value))):
                    self._update_allocation(allocation)
                self._measure_entry(entry)
            for allocation in {allocation for entry in entries for allocation in entry.allocations}:
                if allocation.item_count is not None and allocation.item_count != _count_items(
                    allocation.value
                ):
                    self._update_allocation(allocation)
            for entry in entries:
                self._lru[entry] = entry
            if self.size > self.max_size:
                self._evict_entries(entries)
        except BaseException:  # such as KeyboardInterrupt, which would leave the accounts inconsistent
            self.clear()
            raise

    def _evict_entries(self, changed_entries: list[Entry]) -> None:
        # An entry that cannot fit goes first, so that it does not flush the others.
        for entry in changed_entries:
            if entry.size + sum(allocation.size for allocation in entry.allocations) > self.max_size:
                self._release_entry(self._lru.pop(entry))
        while self.size > self.max_size:
            self._release_entry(self._lru.popitem()[1])

    def _release_entry(self, entry: Entry) -> None:
        del self._entries[entry.key]
        self._read_buffer.pop(entry, None)
        self._new_entries.pop(entry, None)
        entry.references = frozenset()
        self._link_entry(entry)

    def _measure_entry(self, entry: Entry) -> None:
        entry.size, references = _ENTRY_BYTES, set()
        for value in (*entry.key_objects, entry.value):
            if type(value) in SCALAR_TYPES and (size := getsizeof(value)) < MIN_SHARED_BYTES:
                entry.size += size
            elif allocation := self._allocations.get(id(value)):
                references.add(allocation)
            else:
                size, shared_objects = measure_object(value, self._allocations)
                if size >= MIN_SHARED_BYTES or _has_attributes(value):
                    allocation = self._allocations[id(value)] = _Allocation(value)
                    self._record_measurement(allocation, size, shared_objects)
                    references.add(allocation)
                else:
                    entry.size += size
                    references.update(map(self._get_allocation, shared_objects))
        if references or entry.references:
            entry.references = frozenset(references)
            self._link_entry(entry)
            entry.size += _LINK_BYTES * len(entry.allocations)

    def _get_allocation(self, value: object) -> _Allocation:
        if (allocation := self._allocations.get(id(value))) is None:
            allocation = self._allocations[id(value)] = _Allocation(value)
            self._record_measurement(allocation, *measure_object(value, self._allocations))
        return allocation

    def _update_allocation(self, allocation: _Allocation) -> None:
        if not allocation.entries:  # updating another allocation has released this one
            return
        previous_references = allocation.references
        self._record_measurement(allocation, *measure_object(allocation.value, self._allocations))
        if allocation.references != previous_references:
            for entry in list(allocation.entries):
                self._link_entry(entry)

    def _record_measurement(
        self, allocation: _Allocation, size: int, shared_objects: Iterable[object]
    ) -> None:
        self._allocated_size += size + _ALLOCATION_BYTES - allocation.size
        allocation.size = size + _ALLOCATION_BYTES
        allocation.item_count = _count_items(allocation.value) if _has_attributes(allocation.value) else None
        allocation.references = frozenset(map(self._get_allocation, shared_objects))

    def _link_entry(self, entry: Entry) -> None:
        """Record which allocations `entry` reaches, and release those that no entry reaches any more."""
        reachable, pending = set(entry.references), list(entry.references)
        while pending:
            if unvisited := pending.pop().references - reachable:
                reachable |= unvisited
                pending += unvisited
        for allocation in reachable - entry.allocations:
            allocation.entries.add(entry)
        for allocation in entry.allocations - reachable:
            allocation.entries.remove(entry)
            if not allocation.entries:
                del self._allocations[id(allocation.value)]
                self._allocated_size -= allocation.size
                allocation.references = frozenset()
        entry.allocations = frozenset(reachable)


def _has_attributes(value: object) -> bool:
    return type(value).__dictoffset__ != 0 and not isinstance(value, (str, type))


def _count_items(value: object) -> int:
    """A cheap count that changes when `value` gains a lazy attribute, or one of its containers grows."""
    attributes = list(vars(value).values())
    return len(attributes) + sum([len(item) for item in attributes if type(item) in (dict, list, set)])
