"""The memoization cache: its keys, its byte budget and its thread safety."""

import gc
import sys
import tracemalloc
import weakref
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from threading import Barrier
from typing import NamedTuple

import numpy as np
import pytest
from markupsafe import Markup
from numba import njit
from scipy import sparse
from scipy.sparse.linalg import splu

import sim
from sim.common import cache
from sim.common.cache import admission, clear_cache, get_cache_size, memoize, store, update_cached_size

MEGABYTE = 2**20
BUDGET = 4 * MEGABYTE


@pytest.fixture(autouse=True)
def use_small_store(monkeypatch):
    monkeypatch.setattr(cache, "_CACHE", admission.AdmissionWindow(store.CacheStore(BUDGET)))


@memoize
def create_token(*arguments, **keywords):
    """A new object on each miss."""
    return object()


@memoize
def create_array(size, key=None):
    return np.zeros(size, np.uint8)


@memoize
def call_factory(factory, key=None):
    return factory()


def create_chain(state_count=1000):
    return sim.Model.from_rows([(f"s{i}", None, f"s{i + 1}", 1, i) for i in range(state_count)], start="s0")


def create_chain_with_lazy_attributes():
    model = create_chain()
    assert model.rows and model.state_index_by_name
    return model


def measure_retained_bytes(action):
    gc.collect()
    tracemalloc.start()
    try:
        action()
        gc.collect()
        return tracemalloc.get_traced_memory()[0]
    finally:
        tracemalloc.stop()


class Pair(NamedTuple):
    first: object
    second: object = None


@dataclass(frozen=True)
class Parameters:
    value: object


class LazyResult:
    def __init__(self, parent=None):
        self.parent = parent

    @cached_property
    def array(self):
        return np.zeros(MEGABYTE, np.uint8)


class CachingRenderer:
    def __init__(self):
        self.render = lru_cache(256)(self._render_label)
        for index in range(200):
            self.render(index)

    def _render_label(self, index):
        return f"{index:1000}"


def test_equal_arguments_share_a_result():
    assert create_token("a", (1, 2), n=3) is create_token("a", (1, 2), n=3)
    assert create_token.__name__ == "create_token"


def test_types_keywords_and_functions_distinguish_keys():
    tokens = [create_token(value) for value in (1, 1.0, True, "<", Markup("<"))]
    tokens += [create_token(a=1), create_token(b=1), create_token(a=1.0), create_token(1, a=1)]
    tokens += [create_token("a", 1), create_token(1, "a"), memoize(lambda value: object())(1)]
    assert len(set(tokens)) == len(tokens)


def test_none_is_cached_and_an_exception_is_not():
    calls = []

    @memoize
    def raise_on_first_call():
        calls.append(None)
        if len(calls) == 1:
            raise KeyError

    with pytest.raises(KeyError):
        raise_on_first_call()
    assert (raise_on_first_call(), raise_on_first_call(), len(calls)) == (None, None, 2)


def test_an_unhashable_argument_is_rejected():
    with pytest.raises(TypeError, match="unhashable"):
        create_token([])


@pytest.mark.parametrize(
    "wrap", [lambda x: x, lambda x: (1, (x,)), Pair, Parameters, lambda x: Parameters(frozenset([Pair(x)]))]
)
def test_equal_episodes_and_copied_models_are_different_keys(wrap):
    create_token = memoize(lambda value: object())
    model = create_chain(2)
    episodes = sim.sample(model, 2)
    values = [None, episodes, replace(episodes, title="Other"), model, replace(model)]
    assert values[1] == values[2]
    tokens = [create_token(wrap(value)) for value in values]
    assert len(set(tokens)) == len(values)
    assert [create_token(wrap(value)) for value in values] == tokens


def test_the_least_recently_used_entry_is_evicted():
    first, second, third = (create_array(MEGABYTE, key) for key in range(3))
    create_array(MEGABYTE, 0)
    create_array(MEGABYTE, 3)
    assert create_array(MEGABYTE, 0) is first and create_array(MEGABYTE, 2) is third
    assert create_array(MEGABYTE, 1) is not second


def test_an_entry_above_the_budget_is_not_stored_and_evicts_nothing():
    token, size = create_token(), get_cache_size()
    assert create_array(BUDGET) is not create_array(BUDGET)
    assert get_cache_size() == size and create_token() is token


FACTORIES = {
    "array": lambda: np.zeros(50_000),
    "view": lambda: np.zeros(50_000)[:1],
    "buffer": lambda: np.frombuffer(bytes(400_000)),
    "object array": lambda: np.array([f"{i:100}" for i in range(2000)], dtype=object),
    "sparse matrix": lambda: sparse.eye_array(20_000, format="csr"),
    "markup": lambda: Markup("γ" * 100_000),
    "floats": lambda: np.arange(10_000.0).tolist(),
    "list of arrays": lambda: [np.zeros(3000) for _ in range(100)],
    "nested dict": lambda: {f"s{i}": {"a": i / 2, "b": i / 3} for i in range(1000)},
    "nested lists": lambda: [[i / 2 for i in range(100)] for _ in range(100)],
    "dataclasses": lambda: [Parameters(f"{i:100}") for i in range(1000)],
    "two indexes": lambda: (names := [f"{i:200}" for i in range(1000)], set(names), names[:]),
    "common referent": lambda: [Pair(i / 2, array) for array in [np.zeros(50_000)] for i in range(1000)],
    "closure": lambda: (lambda array: lambda: array)(np.zeros(50_000)),
    "cycle with an lru_cache": CachingRenderer,
    "model": create_chain,
    "model with lazy attributes": create_chain_with_lazy_attributes,
}


@pytest.mark.parametrize("factory", FACTORIES.values(), ids=FACTORIES)
def test_the_estimate_is_close_to_the_retained_memory(factory):
    factory()  # imports modules and fills their caches
    retained_bytes = measure_retained_bytes(lambda: call_factory(factory))
    assert 0.75 < get_cache_size() / retained_bytes < 1.5


def test_memory_allocated_by_native_code_is_charged():
    @njit
    def allocate_array():
        return np.zeros(MEGABYTE, np.uint8)

    array = allocate_array()[:1]
    call_factory(lambda: array)
    assert MEGABYTE < get_cache_size() < 1.1 * MEGABYTE
    clear_cache()
    call_factory(lambda: splu(sparse.eye_array(10_000, format="csc")))
    assert get_cache_size() > 10_000 * 12


@pytest.mark.parametrize(
    ("insert", "count"),
    [
        (create_token, 8000),
        (lambda index: create_token(f"{index:100000}"), 100),
        (lambda index: create_token(Parameters(create_chain(500))), 80),
        (lambda index: call_factory(FACTORIES["nested dict"], index), 30),
    ],
    ids=["small entries", "large keys", "models in keys", "large values"],
)
def test_retained_memory_stays_within_the_budget(insert, count):
    def fill_cache():
        for index in range(count):
            insert(index)

    assert 0.3 * BUDGET < measure_retained_bytes(fill_cache) < 1.1 * BUDGET
    assert 0.8 * BUDGET < get_cache_size() <= BUDGET


def test_a_model_is_charged_once_until_its_last_entry_is_evicted():
    model = create_chain(10_000)
    first_token, model_size = create_token(model), get_cache_size()
    for index in range(100):
        create_token(Parameters(model), index)
    assert get_cache_size() < 1.5 * model_size and create_token(model) is first_token

    reference = weakref.ref(model)
    del model
    create_array(BUDGET - model_size - 20_000)  # evicts all but the last few entries
    assert reference() is not None and get_cache_size() > BUDGET - 20_000
    create_array(MEGABYTE)
    assert reference() is None


def test_episodes_are_not_charged_for_the_arrays_of_their_model():
    model = create_chain(10_000)
    create_token(model)
    model_size = get_cache_size()
    empty = np.zeros(0, np.int64)
    columns = (model.state_indices, model.action_indices, model.rewards, model.next_state_indices)
    create_token(
        sim.Episodes(model.states, (), model.terminal, *columns, empty, np.zeros(1, np.int64), empty)
    )
    assert get_cache_size() < 1.1 * model_size


def test_a_cached_value_inside_other_values_is_charged_once():
    renderer = call_factory(CachingRenderer)
    size = get_cache_size()
    for index in range(10):
        memoize(Pair)(Pair(renderer), index)
    assert get_cache_size() < 1.5 * size


def test_a_model_is_measured_again_when_it_gains_lazy_attributes():
    model = create_chain(5000)
    create_token(model, 0)
    size = get_cache_size()
    rows_size = measure_retained_bytes(lambda: model.rows)
    create_token(model, 1)
    assert 0.75 < (get_cache_size() - size) / rows_size < 1.5


@pytest.mark.parametrize("wrap", [lambda x: x, Pair, lambda x: LazyResult(LazyResult(x))])
def test_an_update_charges_lazy_attributes(wrap):
    results = []

    @memoize
    def compute_result(key):
        results.append(LazyResult())
        return wrap(results[-1])

    compute_result(key=1)
    update_cached_size(compute_result, key=1)
    assert get_cache_size() < results[0].array.size
    update_cached_size(compute_result, key=1)
    assert MEGABYTE < get_cache_size() < 1.1 * MEGABYTE


def test_an_update_also_measures_new_entries_and_evicts():
    for key in range(6):
        assert call_factory(LazyResult, key).array.size
    update_cached_size(create_token, "no such entry")
    assert 3 * MEGABYTE < get_cache_size() <= BUDGET


def test_an_entry_that_grows_above_the_budget_is_removed():
    token, result = create_token(), call_factory(LazyResult)
    result.array = np.zeros(BUDGET, np.uint8)
    update_cached_size(call_factory, LazyResult)
    assert call_factory(LazyResult) is not result and create_token() is token


def test_growth_stays_charged_to_every_entry_that_reaches_it():
    result = call_factory(LazyResult)
    assert result.array.size
    update_cached_size(call_factory, LazyResult)
    token = create_token(result)
    result.other_array = np.zeros(MEGABYTE, np.uint8)
    update_cached_size(call_factory, LazyResult)
    assert create_token(result) is token
    create_array(BUDGET - get_cache_size() - 1000)  # evicts the older entry alone
    assert create_token(result) is token and get_cache_size() > BUDGET - 5000


def test_cached_values_that_refer_to_each_other_are_released():
    first, second = call_factory(LazyResult, 1), call_factory(LazyResult, 2)
    first.parent, second.parent = second, first
    assert first.array.size
    update_cached_size(call_factory, LazyResult, 1)
    reference = weakref.ref(first)
    del first, second
    create_array(BUDGET - 10_000)
    gc.collect()
    assert reference() is None


def test_clearing_frees_everything():
    reference = weakref.ref(call_factory(create_chain))
    clear_cache()
    assert reference() is None and get_cache_size() == 0


def test_an_interrupted_insertion_leaves_no_charge(monkeypatch):
    def raise_interrupt(*arguments):
        raise KeyboardInterrupt

    monkeypatch.setattr(store, "_count_items", raise_interrupt)
    with pytest.raises(KeyboardInterrupt):
        call_factory(LazyResult)
    assert get_cache_size() == 0


def test_concurrent_misses_run_outside_the_lock_and_return_one_result():
    barrier = Barrier(4, timeout=30)

    @memoize
    def wait_for_threads():
        barrier.wait()
        return object()

    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(lambda _: wait_for_threads(), range(4)))) == 1


def test_the_accounts_stay_consistent_under_threads():
    models = [create_chain(3000) for _ in range(4)]

    @memoize
    def compute_result(model, key):
        return LazyResult((model, key, np.zeros(20_000)))

    def make_calls(seed):
        for model_index, key in np.random.default_rng(seed).integers([4, 10], size=(200, 2)).tolist():
            result = compute_result(models[model_index], key)
            assert result.parent[:2] == (models[model_index], key)
            if key == 0 and result.array.size:
                update_cached_size(compute_result, models[model_index], key)
            assert get_cache_size() <= BUDGET

    switch_interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(6) as pool:
            list(pool.map(make_calls, range(6)))
    finally:
        sys.setswitchinterval(switch_interval)
    create_array(BUDGET - 3000)  # evicts every other entry
    size = get_cache_size()
    clear_cache()
    create_array(BUDGET - 3000)
    assert size == get_cache_size() > 0
