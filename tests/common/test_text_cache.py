"""The cache of short strings is bounded in entry count and in entry length."""

from sim.common.cache.text import MAX_CACHED_LENGTH, TextCache


def test_only_a_short_result_is_stored():
    cache, long_text = TextCache(str.upper), "a" * MAX_CACHED_LENGTH
    assert (cache["ab"], cache[long_text]) == ("AB", long_text.upper())
    assert list(cache) == ["ab"]


def test_the_entry_count_is_bounded():
    cache = TextCache(str)
    assert [cache[number] for number in range(50_000)] == list(map(str, range(50_000)))
    assert 0 < len(cache) < 10_000
