"""The service host: all that stands between a transport and a service."""

import logging
import os
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import lru_cache, partial

from picmesh.blobs import Blobs
from picmesh.discovery import find_plugin
from picmesh.errors import BadInput, PicmeshError, TooLarge, Unavailable
from picmesh.limits import MAX_OUTPUT_BYTES
from picmesh.originals import local_copy
from picmesh.plugin import Call, Context, EmbedText, Service
from picmesh.settings import Settings
from picmesh.v1.crawl_pb2 import CrawlReply, CrawlRequest
from picmesh.v1.service_pb2 import (
    MATERIAL_ORIGINAL,
    Clause,
    Example,
    Failure,
    Fitted,
    Interpretation,
    Lesson,
    Output,
    Result,
    Scores,
    Shortlist,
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
    """Runs one service: loads it, fetches what its tasks refer to, and names its failures.

    Its methods are those of the Analyzer contract.
    """

    _untaught: Service

    def __init__(self, name: str, settings: Settings) -> None:
        self._settings = settings
        self._plugin = find_plugin(name, settings)
        self._blobs = Blobs(settings)
        self._service = lru_cache(maxsize=3)(self._with_model)
        self.description = self._plugin.describe()

    def load(
        self,
        calls: frozenset[Call],
        threads: int,
        report: Callable[[str], None],
        embed_text: EmbedText,
    ) -> None:
        """Raises `Unavailable`, whatever went wrong."""
        settings, store = self._settings, partial(self._blobs.put, "uploads")
        context = Context(
            settings.cache, settings.models, threads, calls, report, embed_text, store
        )
        try:
            self._untaught = self._plugin.load(context)
        except PicmeshError as error:
            raise Unavailable(str(error)) from error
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
        return self._service(clause.model).interpret(clause)

    def rescore(self, shortlist: Shortlist) -> Scores:
        return Scores(scores=self._service(shortlist.clause.model).rescore(shortlist))

    def fit(self, lesson: Lesson) -> Fitted:
        """A trial on some of the examples gives an honest score. The model is fitted to all."""
        service = self._untaught
        fitted = Fitted(model=service.fit(lesson.examples))
        seen, unseen = hold_out(lesson.examples)
        if unseen:
            with suppress(BadInput):  # too few are left to learn from
                trial = service.taught(service.fit(seen))
                before, after = service.score(unseen), trial.score(unseen)
                fitted.MergeFrom(Fitted(held_out=len(unseen), before=before, after=after))
        return fitted

    def crawl(self, request: CrawlRequest) -> CrawlReply:
        return self._untaught.crawl(request)

    def _with_model(self, name: str) -> Service:
        if not name:
            return self._untaught
        try:
            return self._untaught.taught(self._blobs.get(name))
        except FileNotFoundError:
            raise Unavailable(
                f"the model {name} is not in the blob store; teach it again"
            ) from None
        except BadInput as error:
            # It was taught under another method or encoder. That must not fail every picture.
            log.warning(
                "%s runs untaught until it is taught again: %s", self.description.name, error
            )
            return self._untaught

    def _output(self, task: Task) -> Output:
        service = self._service(task.model)
        if MATERIAL_ORIGINAL not in self.description.reads:
            return service.analyze(task)
        with local_copy(task.original, self._blobs) as path:
            task.original.path = os.fsencode(path)
            return service.analyze(task)


def hold_out(examples: Sequence[Example]) -> tuple[list[Example], list[Example]]:
    """Four fifths to learn from, and a fifth to test on, with each label in proportion."""

    def order(example: Example) -> tuple[list[str], str]:
        return sorted(name for label in example.labels for name in label.names), example.subject.id

    ordered = sorted(examples, key=order)
    return [example for n, example in enumerate(ordered) if n % 5 != 4], ordered[4::5]
