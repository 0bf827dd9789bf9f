"""The bias and variance lesson, with its experiment run to completion."""

from tests.support.frame_page import FramePage


def run_experiment(**query: object) -> FramePage:
    return FramePage("bias_variance", query).finish_time_slices()
