"""Which positions of the sliders a file holds: the finest grid within its size and its cost budget.

Costs are counted, never timed, so that a link gives the same file on every machine.
"""

from collections.abc import Mapping, Sequence
from itertools import product
from math import prod
from typing import NamedTuple

from sim.export.limits import record_within_limits
from sim.export.recording import Recording, TooManyFramesError
from sim.export.snapshot import Snapshot
from sim.rendering.controls import Slider
from sim.rendering.numbers import format_link_number

MAX_SLIDERS = 2

type Position = tuple[str, ...]  # a tick of each slider


class Tier(NamedTuple):
    """Ticks to add while the whole grid costs at most `max_cost`, in the units of `Lesson.estimate_cost`."""

    batches: Sequence[Sequence[int]]  # percentages of a slider's range; a batch is added whole or not at all
    max_cost: int


# The most useful ticks first, for a slider that is set high, as γ is. One that is set low mirrors them.
ENDPOINTS = Tier([[100], [0]], 60_000)
TIERS = (
    Tier([[50], [90], [70], [20], [80]], 50_000),
    Tier([[40], [10], [60], [30]], 25_000),
    Tier([[95], [99], range(5, 100, 10), range(1, 100)], 6_000),
)


class SliderGrid:
    """A recording at every combination of `ticks`, within `max_bytes`. The first is the snapshot's own."""

    def __init__(self, snapshot: Snapshot, max_bytes: int) -> None:
        self.snapshot, self.max_bytes = snapshot, max_bytes
        self.sliders = snapshot.sliders[:MAX_SLIDERS]
        initial_position = tuple(snapshot.query[slider.key] for slider in self.sliders)
        self.ticks = [[tick] for tick in initial_position]
        self.recordings = {initial_position: record_within_limits(snapshot, max_bytes)}
        self._refine_ticks()
        self._drop_frozen_sliders()

    def _refine_ticks(self) -> None:
        for tier in (ENDPOINTS, *TIERS):
            for batch, axis in product(tier.batches, range(len(self.sliders))):
                if not self._try_adding_ticks(axis, batch, tier):
                    return

    def _drop_frozen_sliders(self) -> None:
        """A slider with only one tick is disabled, like the other controls."""
        axes = [axis for axis, ticks in enumerate(self.ticks) if len(ticks) > 1]
        self.sliders = [self.sliders[axis] for axis in axes]
        self.ticks = [self.ticks[axis] for axis in axes]
        self.recordings = {
            tuple(position[axis] for axis in axes): recording
            for position, recording in self.recordings.items()
        }

    def _try_adding_ticks(self, axis: int, percentages: Sequence[int], tier: Tier) -> bool:
        """Return False if the ticks exceed a budget, which ends the refinement."""
        candidates = [_format_tick(self.sliders[axis], percentage) for percentage in percentages]
        new_ticks = [tick for tick in candidates if tick not in self.ticks[axis]]
        new_grid = [new_ticks if index == axis else ticks for index, ticks in enumerate(self.ticks)]
        cost, byte_count = self._estimate_totals(len(self.recordings) + prod(map(len, new_grid)))
        if cost > tier.max_cost or byte_count > self.max_bytes:
            return False
        try:
            recordings = self.recordings | {x: self._record_position(x) for x in product(*new_grid)}
        except TooManyFramesError:  # a timeline's length may depend on γ
            return True
        if _count_bytes(recordings) > self.max_bytes:
            return False
        self.recordings = recordings
        self.ticks[axis] += new_ticks
        return True

    def _record_position(self, position: Position) -> Recording:
        changes = {slider.key: tick for slider, tick in zip(self.sliders, position, strict=True)}
        reference = next(iter(self.recordings.values()))
        return Recording(self.snapshot.path, self.snapshot.query | changes, reference)

    def _estimate_totals(self, recording_count: int) -> tuple[float, float]:
        """The cost and the bytes of `recording_count` recordings, extrapolated from the existing ones."""
        reference, *others = recordings = self.recordings.values()
        mean_byte_count = sum(recording.byte_count for recording in others) / max(len(others), 1)
        mean_frame_count = sum(recording.frame_count for recording in recordings) / len(recordings)
        scene = self.snapshot.scene
        cost = scene.lesson.estimate_cost(scene.parameters)
        return (
            recording_count * (cost.setup + cost.frame * mean_frame_count),
            reference.byte_count + (recording_count - 1) * mean_byte_count,
        )


def _format_tick(slider: Slider, percentage: int) -> str:
    """100 is the end of the range that is nearer to the slider's value."""
    is_low = 2 * slider.value <= slider.low + slider.high
    return format_link_number(
        slider.low + (slider.high - slider.low) * (100 - percentage if is_low else percentage) / 100
    )


def _count_bytes(recordings: Mapping[Position, Recording]) -> int:
    return sum(recording.byte_count for recording in recordings.values())
