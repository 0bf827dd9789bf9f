"""The playback speed of long timelines."""

from sim.runtime.lesson import Cursor

NORMAL_SPEED_STEP_COUNT = 8
MIN_DURATION = 0.08


def get_accelerating_duration(cursor: Cursor) -> float:
    """Playback accelerates after the first few steps, since the later ones repeat the same operation."""
    return max(min(NORMAL_SPEED_STEP_COUNT / (cursor.step + 1), 1), MIN_DURATION)
