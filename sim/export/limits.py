"""The two limits of an HTML export, frames and bytes, and the episode count that its error recommends."""

from bisect import bisect_right
from functools import partial

from sim.common.diagnostics import Diagnostic
from sim.common.errors import InputError
from sim.export.recording import Recording, TooManyFramesError
from sim.export.snapshot import MAX_FRAMES, Snapshot, has_more_frames
from sim.runtime.scene import Scene

SIZE_MARGIN = 0.75  # for the error of a size that is estimated from a sample of the frames


def record_within_limits(snapshot: Snapshot, max_bytes: int) -> Recording:
    """The recording at the snapshot's own query. Nothing else can make an export fail."""
    record = partial(Recording, snapshot.path, snapshot.query)
    try:
        may_fit = record(is_sample=True).byte_count * SIZE_MARGIN <= max_bytes
        if may_fit and (recording := record()).byte_count <= max_bytes:
            return recording
        cause = Diagnostic("file_too_large", "This scene is too large for an HTML file of 10 MB.")
    except TooManyFramesError as error:
        cause = error.diagnostic
    if episode_count := _find_episode_limit(snapshot, max_bytes * SIZE_MARGIN):
        raise InputError(
            cause.code,
            t"{cause} Its first {episode_count:,} episodes would fit: set episodes to {episode_count}.",
        )
    raise InputError(
        cause.code, t"{cause} Choose fewer or shorter episodes, fewer passes, or a smaller model."
    )


def _find_episode_limit(snapshot: Snapshot, max_bytes: float) -> int:
    """A lower episode count that meets both limits, or 0 if the episodes are not the cause."""
    path, query, max_frames = snapshot.path, snapshot.query, MAX_FRAMES

    def is_too_long(episode_count: int) -> bool:
        return has_more_frames(Scene(path, query | {"episodes": str(episode_count)}), max_frames)

    count = int(query.get("episodes", 0))
    while count := bisect_right(range(1, count), False, key=is_too_long):
        try:
            sample = Recording(path, query | {"episodes": str(count)}, is_sample=True)
        except TooManyFramesError:  # the frame count does not rise with the episode count
            return 0
        if sample.byte_count <= max_bytes:
            break
        max_frames = int(0.9 * sample.frame_count * max_bytes / sample.byte_count)
    return count
