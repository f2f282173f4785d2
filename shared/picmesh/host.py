"""The service host: all that stands between a transport and a service."""

import logging
import os
import time
from collections.abc import Callable

from picmesh.blobs import Blobs
from picmesh.discovery import find_plugin
from picmesh.errors import BadInput, TooLarge, Unavailable
from picmesh.limits import MAX_OUTPUT_BYTES
from picmesh.originals import local_copy
from picmesh.plugin import Call, Context, Service
from picmesh.settings import Settings
from picmesh.v1.service_pb2 import (
    MATERIAL_ORIGINAL,
    Clause,
    Failure,
    Interpretation,
    Output,
    Result,
    Task,
)

log = logging.getLogger(__name__)

RELOAD_SECONDS = 120  # before a service that could not load is tried again


def failed(task: Task, kind: Failure.Kind.ValueType, cause: str) -> Result:
    cause = cause.encode(errors="backslashreplace").decode()
    return Result(
        service=task.service,
        image_id=task.image_id,
        key=task.key,
        failure=Failure(kind=kind, cause=cause),
    )


def timed_out(task: Task, seconds: float) -> Result:
    cause = f"{task.service} did not finish within {seconds:g} s (PICMESH_TASK_TIMEOUT)"
    return failed(task, Failure.KIND_PERMANENT, cause)


class ServiceHost:
    """Runs one service: loads it, fetches what its tasks refer to, and names its failures."""

    _service: Service

    def __init__(self, name: str, settings: Settings) -> None:
        self._settings = settings
        self._plugin = find_plugin(name, settings)
        self._blobs = Blobs(settings)
        self.description = self._plugin.describe()

    def load(self, calls: frozenset[Call], threads: int, report: Callable[[str], None]) -> None:
        """Raises `Unavailable`, whatever went wrong."""
        context = Context(self._settings.cache, self._settings.models, threads, calls, report)
        try:
            self._service = self._plugin.load(context)
        except Unavailable:
            raise
        except Exception as error:
            log.exception("%s could not load", self.description.name)
            raise Unavailable(f"it could not load: {error!r}") from error

    def analyze(self, task: Task) -> Result:
        """Never raises: whatever a service does wrong costs only this task."""
        if task.version != self.description.version:
            return failed(task, Failure.KIND_DECLINED, f"version {task.version} was asked for")
        started = time.perf_counter()
        try:
            output = self._output(task)
            if output.ByteSize() > MAX_OUTPUT_BYTES and not task.preview_side:
                raise TooLarge(f"its output is over the limit of {MAX_OUTPUT_BYTES:,} bytes")
            result = Result(service=task.service, image_id=task.image_id, key=task.key)
            result.output.CopyFrom(output)
        except BadInput as error:
            result = failed(task, Failure.KIND_PERMANENT, str(error))
        except Unavailable as error:
            result = failed(task, Failure.KIND_TRANSIENT, str(error))
        except Exception as error:
            log.exception("service=%s image=%s raised", task.service, task.image_id)
            result = failed(task, Failure.KIND_TRANSIENT, repr(error))
        result.seconds = time.perf_counter() - started
        return result

    def interpret(self, clause: Clause) -> Interpretation:
        return self._service.interpret(clause)

    def _output(self, task: Task) -> Output:
        if MATERIAL_ORIGINAL not in self.description.reads:
            return self._service.analyze(task)
        with local_copy(task.original, self._blobs) as path:
            task.original.path = os.fsencode(path)
            return self._service.analyze(task)
