"""The clocks that the benchmarks share."""

import math
import statistics
import time
from collections.abc import Callable

#: Freed memory stays with the allocator, so that no contender pays for page faults.
ENVIRONMENT = {
    "JAX_PLATFORMS": "cpu",
    "PANE_CACHE": "off",
    "MALLOC_ARENA_MAX": "1",
    "MALLOC_MMAP_MAX_": "0",
    "MALLOC_TRIM_THRESHOLD_": str(1 << 34),
}


def seconds(call: Callable[[], object]) -> float:
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def warm_up(
    call: Callable[[], object], most_calls: float = math.inf, most_seconds: float = math.inf
) -> None:
    calls, deadline = 0, time.perf_counter() + most_seconds
    while calls < most_calls and time.perf_counter() < deadline:
        call()
        calls += 1


def median_ms(
    call: Callable[[], object],
    least_calls: int,
    least_seconds: float = 0,
    most_calls: float = math.inf,
) -> float:
    times: list[float] = []
    while len(times) < least_calls or (sum(times) < least_seconds and len(times) < most_calls):
        times.append(seconds(call))
    return statistics.median(times) * 1e3


def settled_ms(call: Callable[[], object]) -> float:
    """The time that is reported for a reference workload."""
    # The heap grows, and faults pages in, over the first dozen calls or so.
    warm_up(call, most_calls=25, most_seconds=3)
    return median_ms(call, least_calls=3, least_seconds=1, most_calls=5000)
