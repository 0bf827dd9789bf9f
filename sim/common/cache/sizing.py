"""Fast estimates of the memory that an object keeps alive."""

import gc
from collections.abc import Container, Sequence
from sys import getrefcount, getsizeof
from types import BuiltinFunctionType, CodeType, FunctionType, ModuleType, NoneType
from typing import Any

import numpy as np

from sim.common.cache.keys import SharedObject

MIN_SHARED_BYTES = 16_384  # a smaller object is charged to everything that refers to it

_MAX_EXACT_LENGTH = 64  # a longer container is sampled
_MAX_NESTED_EXACT_LENGTH = 16  # the same, inside a sampled element
_RUN_COUNT = 4
_NESTED_RUN_COUNT = 2
_RUN_LENGTH = 3  # consecutive elements; an lru_cache refers to three objects for each item
_NUMBER_BYTES = 32
_SLOT_BYTES = 8
_FACTOR_ENTRY_BYTES = 12  # a float64 and an int32 index
_SINGLE_OWNER_REFCOUNT = next(map(getrefcount, [object()])) + 1  # the owner, and a list of referents


class StaticObject:
    """Base class of objects that live as long as the process. The cache does not measure them."""


_STATIC_TYPES = (NoneType, bool, type, ModuleType, CodeType, BuiltinFunctionType, StaticObject)


def measure_object(root: object, shared_ids: Container[int]) -> tuple[int, list[object]]:
    """The bytes that `root` keeps alive, and the shared objects that it refers to, which they exclude.

    An object is shared if its id is in `shared_ids`, or if it is a `SharedObject`, a large array or
    string, or a long tuple.
    """
    if isinstance(root, _STATIC_TYPES):
        return 0, []
    size, shared_objects = 0.0, []
    pending, visited_ids = [root], {id(root)}
    while pending:
        value = pending.pop()
        size += _get_shallow_size(value)
        referents, scale = _sample_referents(value, _MAX_EXACT_LENGTH, _RUN_COUNT)
        if scale > 1:
            sampled_size, referents = _extrapolate_sample(referents, scale, visited_ids)
            size += sampled_size
        for referent in referents:
            referent_type = type(referent)
            if referent_type is float or referent_type is int:
                size += _NUMBER_BYTES
            elif (referent_id := id(referent)) not in visited_ids:
                visited_ids.add(referent_id)
                if referent_type is str and len(referent) < MIN_SHARED_BYTES:
                    size += getsizeof(referent)
                elif referent_id in shared_ids or _is_shared(referent):
                    shared_objects.append(referent)
                elif not isinstance(referent, _STATIC_TYPES):
                    pending.append(referent)
    return int(size), shared_objects


def _extrapolate_sample(sample: list[Any], scale: float, visited_ids: set[int]) -> tuple[float, list[Any]]:
    """The bytes of all elements of a container, from a `sample` of one element in `scale`.

    An object's weight is divided by its reference count, so that what the elements have in common is not
    multiplied. Objects whose weight falls to 1 are returned, to be measured exactly and once.
    """
    size, common_objects = 0.0, []
    pending, sampled_ids = [(sample, scale)], set()
    while pending:
        values, parent_weight = pending.pop()
        for refcount, value in zip(list(map(getrefcount, values)), values, strict=True):
            weight = parent_weight / max(refcount - _SINGLE_OWNER_REFCOUNT + 1, 1)
            if weight <= 1:
                common_objects.append(value)
            elif not (
                id(value) in sampled_ids or id(value) in visited_ids or isinstance(value, _STATIC_TYPES)
            ):
                sampled_ids.add(id(value))
                size += weight * _get_shallow_size(value)
                referents, scale = _sample_referents(value, _MAX_NESTED_EXACT_LENGTH, _NESTED_RUN_COUNT)
                if referents:
                    pending.append((referents, weight * scale))
    return size, common_objects


def _is_shared(value: object) -> bool:
    if type(value) is tuple:
        return len(value) > _MAX_EXACT_LENGTH
    if isinstance(value, (np.ndarray, str, bytes)):
        return _get_shallow_size(value) >= MIN_SHARED_BYTES
    return isinstance(value, SharedObject)


def _get_shallow_size(value: Any) -> int:
    size = getsizeof(value) + _SLOT_BYTES  # the allocator rounds up by this much on average
    if isinstance(value, np.ndarray):
        # getsizeof omits a buffer that the array does not own. numba's arrays have an opaque owner.
        if value.base is not None and not isinstance(value.base, (np.ndarray, bytes)):
            return size + value.nbytes
    elif type(value).__name__ == "SuperLU":  # scipy's sparse factors are opaque too
        return size + _FACTOR_ENTRY_BYTES * value.nnz
    return size


def _sample_referents(value: Any, max_length: int, run_count: int) -> tuple[list[Any], float]:
    """The objects that `value` refers to, and how many each one stands for.

    Above `max_length` they are sampled in `run_count` evenly spaced runs.
    """
    referents = _get_referents(value)
    if (length := len(referents)) <= max_length:
        return list(referents), 1
    starts = [length * (2 * run + 1) // (2 * run_count) - 1 for run in range(run_count)]
    sample = [referent for start in starts for referent in referents[start : start + _RUN_LENGTH]]
    return sample, length / (run_count * _RUN_LENGTH)


def _get_referents(value: Any) -> Sequence[Any]:
    value_type = type(value)
    if value_type is tuple or value_type is list:
        return value
    if isinstance(value, dict):  # gc.get_referents omits string keys
        return [*value, *dict.values(value)]
    if isinstance(value, np.ndarray):
        if value.base is not None:
            return [value.base]
        return value.ravel().tolist() if value.dtype == object else ()
    if value_type is FunctionType:  # its globals are not the cache's to free
        return [value.__closure__, value.__defaults__]
    return gc.get_referents(value)
