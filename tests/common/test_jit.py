"""The disk cache of compiled kernels is optional."""

from typing import NamedTuple

import pytest
from numba.core import caching

from sim.common.jit import compile_kernel


def add_one(value):
    return value + 1


def raise_os_error(*arguments):
    raise OSError("read-only or full")


@pytest.mark.parametrize(
    ("owner", "method"),
    [(caching._CacheLocator, "ensure_cache_path"), (caching.IndexDataCacheFile, "save")],
    ids=["no writable directory", "full disk"],
)
def test_a_kernel_runs_without_its_disk_cache(monkeypatch, owner, method):
    monkeypatch.setattr(owner, method, raise_os_error)
    assert compile_kernel(add_one)(1) == 2


def subtract_one(value):
    return value - 1


def test_a_kernel_is_cached_on_disk(monkeypatch, tmp_path):
    monkeypatch.setattr(caching.config, "CACHE_DIR", str(tmp_path))
    first, second = compile_kernel(subtract_one), compile_kernel(subtract_one)
    assert (first(1), second(1)) == (0, 0)
    assert sum(second.stats.cache_hits.values()) == 1


class OldArguments(NamedTuple):
    value: int


class NewArguments(NamedTuple):
    value: int


def get_value(arguments):
    return arguments.value


def test_an_index_that_names_a_removed_class_is_replaced(monkeypatch, tmp_path):
    monkeypatch.setattr(caching.config, "CACHE_DIR", str(tmp_path))
    assert compile_kernel(get_value)(OldArguments(1)) == 1
    monkeypatch.delitem(globals(), "OldArguments")
    first, second = compile_kernel(get_value), compile_kernel(get_value)
    assert (first(NewArguments(2)), second(NewArguments(3))) == (2, 3)
    assert sum(second.stats.cache_hits.values()) == 1
