"""Which results of a frame enter the cache."""

import weakref
from itertools import count

import numpy as np
import pytest

from sim.common import cache
from sim.common.cache import admission, defer_measurement, get_cache_size, memoize, store, update_cached_size

MEGABYTE = 2**20


@pytest.fixture(autouse=True)
def use_empty_cache_and_stopped_clock(monkeypatch):
    monkeypatch.setattr(cache, "_CACHE", admission.AdmissionWindow(store.CacheStore(4 * MEGABYTE)))
    monkeypatch.setattr(admission, "process_time", lambda: 0)


def make_scopes_slow(monkeypatch):
    monkeypatch.setattr(admission, "process_time", count().__next__)


class Result:
    pass


@memoize
def compute_result(key):
    return Result()


def render_fast_frames(frame_count):
    for index in range(frame_count):
        with defer_measurement():
            compute_result(("other", index))


def test_a_fast_frames_result_is_never_measured_and_is_soon_freed():
    with defer_measurement():
        assert compute_result(1) is compute_result(1)
        reference = weakref.ref(compute_result(1))
    render_fast_frames(admission.WINDOW_SCOPE_COUNT - 1)
    assert reference() is not None
    with defer_measurement():
        compute_result(2)
    assert (reference(), get_cache_size()) == (None, 0)


def test_a_result_that_a_second_frame_uses_is_kept():
    with defer_measurement():
        result = compute_result(1)
    with defer_measurement():
        assert compute_result(1) is result
    render_fast_frames(3 * admission.WINDOW_SCOPE_COUNT)
    assert compute_result(1) is result and get_cache_size() > 0


def test_a_result_that_is_computed_again_after_it_was_dropped_is_kept():
    with defer_measurement():
        compute_result(1)
    render_fast_frames(admission.WINDOW_SCOPE_COUNT)
    with defer_measurement():
        result = compute_result(1)
    render_fast_frames(3 * admission.WINDOW_SCOPE_COUNT)
    assert compute_result(1) is result


def test_a_slow_frame_is_charged_for_its_lazy_attributes_within_the_budget(monkeypatch):
    make_scopes_slow(monkeypatch)
    references = []
    for key in range(10):
        with defer_measurement():
            compute_result(key).array = np.zeros(MEGABYTE, np.uint8)
            references.append(weakref.ref(compute_result(key)))
    assert 3 * MEGABYTE < get_cache_size() <= 4 * MEGABYTE
    assert [reference() is not None for reference in references] == [False] * 7 + [True] * 3


@pytest.mark.parametrize("is_admitted", [False, True])
def test_a_result_that_grows_in_a_later_slow_frame_is_charged(monkeypatch, is_admitted):
    for _ in range(1 + is_admitted):
        with defer_measurement():
            result = compute_result(1)
    make_scopes_slow(monkeypatch)
    with defer_measurement():
        result.array = np.zeros(MEGABYTE, np.uint8)
        update_cached_size(compute_result, 1)
    assert MEGABYTE < get_cache_size() < 1.1 * MEGABYTE


def test_a_frame_that_raises_leaves_nothing_unaccounted(monkeypatch):
    make_scopes_slow(monkeypatch)
    with pytest.raises(ZeroDivisionError), defer_measurement():
        compute_result(1)
        raise ZeroDivisionError
    assert get_cache_size() > 0
