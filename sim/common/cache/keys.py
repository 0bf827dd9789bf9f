"""Cache keys: which calls of a memoized function share a result."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import fields, is_dataclass
from functools import cache
from operator import attrgetter
from typing import Any

SCALAR_TYPES = frozenset({str, bytes, int, float, bool, type(None)})


class SharedObject:
    """Base class of large immutable objects that many cache entries refer to.

    The cache charges each one once, and matches it by identity, since its `==` may ignore attributes
    that a cached result depends on.
    """


def create_key(
    function: Callable[..., object],
    values: tuple[object, ...],
    keyword_names: Iterable[str],
    shared_ids: tuple[int, ...],
) -> Hashable:
    """`values` holds the positional arguments and then the keyword arguments.

    The key keeps `values` alive, so no id in `shared_ids` can be reused while it is stored.
    """
    return (function, shared_ids, values, *map(type, values), *keyword_names)


def find_shared_object_ids(values: Iterable[Any]) -> tuple[int, ...]:
    """The id of each `SharedObject` that takes part in comparing `values`, at any depth."""
    ids: tuple[int, ...] = ()
    value_type: Any  # mypy does not accept a `type` as hashable
    for value in values:
        if (value_type := type(value)) in SCALAR_TYPES:
            continue
        if isinstance(value, SharedObject):
            ids += (id(value),)
        elif isinstance(value, (tuple, frozenset)):
            if not SCALAR_TYPES.issuperset(map(type, value)):  # skips a long tuple with no Python loop
                ids += find_shared_object_ids(value)
        elif get_fields := _create_field_getter(value_type):
            ids += find_shared_object_ids(get_fields(value))
    return ids


@cache
def _create_field_getter(value_type: Any) -> Callable[[object], tuple[object, ...]] | None:
    """For a dataclass, a function that returns the fields that `==` compares."""
    if not is_dataclass(value_type) or value_type.__eq__ is object.__eq__:
        return None
    # With two or more names, attrgetter returns a tuple.
    return attrgetter(*(field.name for field in fields(value_type) if field.compare), "__doc__", "__module__")
