"""Progress on standard error: a live bar on a terminal, and a line now and then in a log."""

import time
from datetime import timedelta
from typing import Self

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn

from picmesh_gateway.cli.terminal import note, printable

LOG_SECONDS = 10


class Meter:
    def __init__(self, unit: str = "pictures") -> None:
        self._unit = unit
        console = Console(stderr=True)
        self._progress = Progress(
            BarColumn(bar_width=20),
            TextColumn("{task.description}", markup=False),
            console=console,
            transient=True,
            refresh_per_second=2,
            redirect_stdout=False,
            disable=not console.is_terminal,
        )
        self._task = self._progress.add_task("", total=None)
        self._label = ""
        self._log_at = time.monotonic() + LOG_SECONDS / 2

    def __enter__(self) -> Self:
        self._progress.start()
        return self

    def __exit__(self, *_: object) -> None:
        if not self._progress.disable:
            self._progress.stop()

    def show(self, label: str, done: int, total: int | None = None, detail: str = "") -> None:
        if label != self._label:  # the rate of one phase says nothing of the next
            self._label = label
            self._progress.reset(self._task, completed=done)
        self._progress.update(self._task, completed=done, total=total)
        (task,) = self._progress.tasks
        parts = [f"{label} {done:,}{f' of {total:,}' if total else ''} {self._unit}"]
        if task.speed:
            parts.append(f"{task.speed:,.1f}/s")
            if total:
                parts.append(f"{timedelta(seconds=round((total - done) / task.speed))} left")
        line = printable(", ".join(filter(None, [*parts, detail])))
        self._progress.update(self._task, description=line)
        if self._progress.disable and time.monotonic() > self._log_at:
            self._log_at = time.monotonic() + LOG_SECONDS
            note(line)
