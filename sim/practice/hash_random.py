"""A random number generator that is independent of library versions: draw n is a hash of the key and n."""

from collections.abc import Sequence
from fractions import Fraction
from hashlib import blake2b
from itertools import accumulate

_HASH_RANGE = 2**64


class HashRandom:
    def __init__(self, *key: str | int) -> None:
        self._key = "/".join(map(str, key))
        self._draw_count = 0

    def draw_integer(self, stop: int) -> int:
        """A uniform integer in [0, `stop`)."""
        self._draw_count += 1
        digest = blake2b(f"{self._key}/{self._draw_count}".encode(), digest_size=8).digest()
        return int.from_bytes(digest, "big") * stop // _HASH_RANGE

    def draw_item[T](self, items: Sequence[T]) -> T:
        return items[self.draw_integer(len(items))]

    def draw_weighted_item[T](self, items: Sequence[T], weights: Sequence[Fraction]) -> T:
        bounds = list(accumulate(weights))
        threshold = bounds[-1] * Fraction(self.draw_integer(_HASH_RANGE), _HASH_RANGE)
        return next(item for item, bound in zip(items, bounds, strict=True) if threshold < bound)

    def draw_permutation[T](self, items: Sequence[T]) -> list[T]:
        remaining = list(items)
        return [remaining.pop(self.draw_integer(len(remaining))) for _ in items]
