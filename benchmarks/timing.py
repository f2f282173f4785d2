"""What a call costs in processor time, which other work on the machine hardly changes."""

import time
from collections.abc import Callable, Sequence
from typing import TypeVar

Given = TypeVar("Given")
Made = TypeVar("Made")


def timed(work: Callable[[Given], Made], inputs: Sequence[Given]) -> tuple[list[Made], float]:
    """What `work` makes of each input, and the mean milliseconds that one takes."""
    work(inputs[0])  # what is loaded on first use is no input's cost
    started = time.process_time()
    made = list(map(work, inputs))
    return made, 1000 * (time.process_time() - started) / len(inputs)
