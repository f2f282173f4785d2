"""Plug-ins that do next to nothing, in ways that put the mesh to the test."""

import io
import os
import signal
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from picmesh.errors import BadInput, Unavailable
from picmesh.plugin import Context, Plugin, Service
from picmesh.v1.service_pb2 import (
    MATERIAL_PREVIEW,
    MATERIAL_TEXTS,
    Clause,
    Description,
    Field,
    Interpretation,
    Need,
    Output,
    Space,
    Tag,
    Task,
    Vector,
)

COLOURS = ("red", "green", "blue")


@dataclass
class _Function(Service):
    function: Callable[[Task], Output]

    def analyze(self, task: Task) -> Output:
        return self.function(task)


def _wait_at(gate: Path | None) -> None:
    """A gate is shut while its file exists. Whoever arrives leaves a mark beside it."""
    if gate and gate.exists():
        gate.with_suffix(".reached").touch()
        while gate.exists():
            time.sleep(0.02)


class Waiter(Plugin):
    """Only waits, and reports its own edition."""

    edition: int = 1
    seconds: float = 0
    load_gate: Path | None = None
    task_gate: Path | None = None

    def describe(self) -> Description:
        field = Field(name="edition", kind=Field.KIND_NUMBER)
        return Description(
            name="waiter", version=str(self.edition), reads=[MATERIAL_PREVIEW], fields=[field]
        )

    def load(self, context: Context) -> Service:
        _wait_at(self.load_gate)
        return _Function(self._wait)

    def _wait(self, task: Task) -> Output:
        _wait_at(self.task_gate)
        time.sleep(self.seconds)
        return Output(numbers={"edition": self.edition})


class Follower(Plugin):
    """Cannot do without the waiter."""

    def describe(self) -> Description:
        return Description(name="follower", version="1", needs=[Need(service="waiter")])

    def load(self, context: Context) -> Service:
        return _Function(lambda task: Output(numbers=task.needs["waiter"].numbers))


class Fickle(Plugin):
    """Does what a picture's caption says: crash, hang, or fail while `outage` exists."""

    outage: Path | None = None

    def describe(self) -> Description:
        return Description(name="fickle", version="1", reads=[MATERIAL_TEXTS])

    def load(self, context: Context) -> Service:
        return _Function(self._obey)

    def _obey(self, task: Task) -> Output:
        orders = {text.value for text in task.texts}
        if "crash" in orders:
            os.kill(os.getpid(), signal.SIGKILL)
        if "hang" in orders:
            time.sleep(3600)
        if "fail" in orders and self.outage and self.outage.exists():
            raise Unavailable("there is an outage")
        return Output()


class Lacking(Plugin):
    def describe(self) -> Description:
        return Description(name="lacking", version="1", lacks="install picmesh[nothing]")

    def load(self, context: Context) -> Service:
        raise AssertionError("it must never be loaded")


class Palette(Plugin):
    """An encoder whose space has an axis for each of `COLOURS`."""

    def describe(self) -> Description:
        space = Space(name="palette", dimensions=8, alike=0.9)
        return Description(
            name="palette", version="1", reads=[MATERIAL_PREVIEW], space=space, interprets=True
        )

    def load(self, context: Context) -> Service:
        return _Palette()


class _Palette(Service):
    def analyze(self, task: Task) -> Output:
        from PIL import Image, ImageStat

        means = ImageStat.Stat(Image.open(io.BytesIO(task.preview))).mean
        return Output(vector=_axis(means.index(max(means))))

    def interpret(self, clause: Clause) -> Interpretation:
        if clause.field:
            raise BadInput("the palette has no filters")
        known = clause.text in COLOURS
        return Interpretation(vector=_axis(COLOURS.index(clause.text) if known else 3), good=0.5)


def _axis(number: int) -> Vector:
    one, zero = b"\x00\x3c", b"\x00\x00"  # as half floats
    return Vector(space="palette", values=zero * number + one + zero * (7 - number))


class Namer(Plugin):
    """Names a picture's colour by asking the palette for the vectors of words."""

    def describe(self) -> Description:
        field = Field(name="named", kind=Field.KIND_TAG)
        return Description(
            name="namer", version="1", needs=[Need(service="palette")], fields=[field]
        )

    def load(self, context: Context) -> Service:
        def name(task: Task) -> Output:
            position = context.embed_text(COLOURS).index(task.needs["palette"].vector)
            return Output(tags=[Tag(field="named", value=COLOURS[position])])

        return _Function(name)


def install_plugins(folder: Path, **targets: str) -> str:
    """Register each service as "module:Class". Returns the PYTHONPATH on which they are found."""
    (info := folder / "probes-0.dist-info").mkdir(parents=True, exist_ok=True)
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: probes\nVersion: 0\n")
    lines = [f"{name} = {target}" for name, target in targets.items()]
    (info / "entry_points.txt").write_text("\n".join(["[picmesh.services]", *lines]))
    return os.pathsep.join([str(folder), str(Path(__file__).parents[2])])


PROBES = {
    kind.__name__.lower(): f"{__name__}:{kind.__name__}"
    for kind in (Waiter, Follower, Fickle, Lacking, Palette, Namer)
}
