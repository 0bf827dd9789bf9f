"""How time and memory scale when the input is ten times as large."""

import gc
from statistics import median
from time import perf_counter

from benchmarks.measurement import Result, Workload, measure_peak_megabytes

ROUND_COUNT = 5


def measure_scaling(task: str, small: Workload, large: Workload) -> Result:
    """The time of `large`. The task's name gains its peak memory, and both as ratios to those of `small`.

    Each round times one large run and ten small ones, so that both are equally exposed to bursts of noise.
    """
    small()
    gc.collect()
    gc.freeze()  # otherwise only `large` triggers a full collection, which scans the peers' libraries
    megabytes = measure_peak_megabytes(large)
    rounds = [(_measure_mean_seconds(large, 1), _measure_mean_seconds(small, 10)) for _ in range(ROUND_COUNT)]
    time_ratio = median(large_seconds / small_seconds for large_seconds, small_seconds in rounds)
    memory_ratio = megabytes / measure_peak_megabytes(small)
    ratios = f"{time_ratio:.1f}× the time, {memory_ratio:.1f}× the memory"
    return Result(f"{task} (peak {megabytes:.3g} MB; {ratios} of a tenth of it)", 1000 * min(rounds)[0], "ms")


def _measure_mean_seconds(workload: Workload, run_count: int) -> float:
    start = perf_counter()
    for _ in range(run_count):
        workload()
    return (perf_counter() - start) / run_count
