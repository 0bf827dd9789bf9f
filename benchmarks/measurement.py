"""The result type, and the time and memory measurements that the benchmarks share."""

import time
import tracemalloc
from collections.abc import Callable
from typing import NamedTuple

type Workload = Callable[[], object]


class Result(NamedTuple):
    """One measurement, with a peer's from the same run if there is one."""

    task: str
    value: float
    unit: str
    peer: str = ""
    peer_value: float | None = None
    is_higher_better: bool = False

    @property
    def ratio(self) -> float | None:
        """Above 1 is better than the peer."""
        if not self.peer_value or not self.value:
            return None
        return self.value / self.peer_value if self.is_higher_better else self.peer_value / self.value


def measure_seconds(workload: Workload, min_total_seconds: float = 0.5) -> float:
    """The minimum of at least three runs, after a warm-up run that compiles and fills caches."""
    workload()
    durations: list[float] = []
    while len(durations) < 3 or sum(durations) < min_total_seconds:
        start = time.perf_counter()
        workload()
        durations.append(time.perf_counter() - start)
    return min(durations)


def measure_milliseconds(workload: Workload, min_total_seconds: float = 0.5) -> float:
    return 1000 * measure_seconds(workload, min_total_seconds)


def measure_peak_megabytes(workload: Workload) -> float:
    """The peak allocation of Python, numpy and numba during `workload`."""
    tracemalloc.start()
    try:
        workload()
        return tracemalloc.get_traced_memory()[1] / 1e6
    finally:
        tracemalloc.stop()
