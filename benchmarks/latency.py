"""How long users wait, and what memory that takes."""

import statistics
import time
from collections.abc import Callable, Sequence
from contextlib import suppress

import psutil

WARM_UPS = 3


def summary(milliseconds: Sequence[float]) -> str:
    slow = statistics.quantiles(milliseconds, n=20, method="inclusive")[-1]
    return f"median {statistics.median(milliseconds):5.0f} ms, 95th percentile {slow:5.0f} ms"


def measure(label: str, ask: Callable[[int], object], rounds: int, pause: float = 0) -> float:
    """Print how long `ask` takes, given each round's number, and return the median in ms."""
    times = []
    for number in range(WARM_UPS + rounds):
        time.sleep(pause)
        started = time.perf_counter()
        ask(number)
        times.append(1e3 * (time.perf_counter() - started))
    print(f"{label:<44} {summary(times[WARM_UPS:])}", flush=True)
    return statistics.median(times[WARM_UPS:])


def memory(process: psutil.Process) -> float:
    """The summed PSS of it and its descendants, in MB. Mapped files count."""
    total = 0
    for each in (process, *process.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            total += each.memory_full_info().pss
    return total / 1e6
