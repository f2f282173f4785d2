"""A child process that hosts services, so that a crash or a hang costs only the call it was on."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import Any

from picmesh.discovery import describe_enabled
from picmesh.errors import PicmeshError, Unavailable
from picmesh.host import ServiceHost, failed, timed_out
from picmesh.plugin import Call
from picmesh.settings import Settings
from picmesh.text_vectors import Interpret, TextVectors
from picmesh.v1.service_pb2 import Description, Failure, Result, Task
from picmesh_gateway.transport.interface import Method, patience

SPAWNING = threading.Lock()
"""A child inherits `sys.path`. Hold this while importing a library that changes it meanwhile."""


class Crashed(Unavailable):
    pass


class Hung(Unavailable):
    pass


class Worker:
    """For one thread at a time, except `close`. The process starts, and restarts, on demand."""

    def __init__(
        self, settings: Settings, calls: frozenset[Call], threads: int, *, background: bool
    ) -> None:
        self._settings = settings
        self._arguments = (settings, calls, threads, background)
        self._child: tuple[BaseProcess, Connection] | None = None
        self._loaded: set[str] = set()
        self._lifecycle = threading.Lock()
        self._closed = False

    def load(self, service: str, report: Callable[[str], None] = lambda _: None) -> None:
        """Takes as long as it must, since it may download a model. Raises `Unavailable`."""
        if self._child and not self._child[0].is_alive():
            self._stop()
        if service not in self._loaded:
            self._exchange((service, "load", None), None, report)
            self._loaded.add(service)

    def call(self, service: str, method: Method, request: object) -> Any:
        """Call a method of the service's `ServiceHost`."""
        self.load(service)
        return self._exchange(
            (service, method, request), patience(method, self._settings), lambda _: None
        )

    def analyze(self, task: Task) -> Result:
        """A crash is blamed on the task only if it repeats: the kernel may have struck."""
        for _ in range(2):
            try:
                result: Result = self.call(task.service, "analyze", task)
            except Crashed as crash:
                result = failed(task, Failure.KIND_PERMANENT, f"{task.service} crashed: {crash}")
            except Hung:
                return timed_out(task, self._settings.task_timeout)
            else:
                break
        return result

    def rest(self) -> None:
        """End the process until it is next needed."""
        if self._child and not self._closed:
            self._stop()

    def close(self) -> None:
        with self._lifecycle:
            self._closed = True
            if self._child:
                self._child[0].kill()
                self._child[0].join()

    def _exchange(
        self, message: object, timeout: float | None, report: Callable[[str], None]
    ) -> Any:
        pipe = self._start()
        try:
            pipe.send(message)
            while pipe.poll(timeout):
                kind, body = pipe.recv()
                if kind == "answer":
                    return body
                if kind == "error":
                    raise body
                report(body)
        except (EOFError, OSError):
            raise Crashed(f"its process {_ending(self._stop())}") from None
        self._stop()
        raise Hung(f"it gave no answer within {timeout:g} s")

    def _start(self) -> Connection:
        with self._lifecycle:
            if self._closed:
                raise Unavailable("picmesh is shutting down")
            if self._child is None:
                # Spawned, because a fork would inherit locks that this process's threads hold.
                spawn = multiprocessing.get_context("spawn")
                ours, theirs = spawn.Pipe()
                process = spawn.Process(target=_serve, args=(theirs, *self._arguments), daemon=True)
                with SPAWNING:
                    process.start()
                theirs.close()
                self._child = process, ours
            return self._child[1]

    def _stop(self) -> int:
        with self._lifecycle:
            assert self._child
            (process, pipe), self._child = self._child, None
            self._loaded.clear()
            pipe.close()
            process.join(0.2)  # one that is dying anyway keeps its own exit code
            process.kill()
            process.join()
            return process.exitcode or 0


def _ending(exit_code: int) -> str:
    if exit_code < 0:
        return f"was ended by {signal.Signals(-exit_code).name}"
    return f"exited with status {exit_code}"


def _serve(
    pipe: Connection, settings: Settings, calls: frozenset[Call], threads: int, background: bool
) -> None:
    """The child's main loop."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    os.dup2(2, 1)  # the parent's standard output is for results
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    if background and hasattr(os, "nice"):
        os.nice(15)
    hosts = _Hosts(settings, calls, threads)
    with suppress(EOFError, BrokenPipeError):
        while True:
            service, method, request = pipe.recv()
            try:
                if method == "load":
                    hosts.load(service, lambda line: pipe.send(("report", line)))
                    pipe.send(("answer", None))
                else:
                    pipe.send(("answer", getattr(hosts.load(service), method)(request)))
            except PicmeshError as error:
                pipe.send(("error", error))


class _Hosts:
    """The services that one child has loaded."""

    def __init__(self, settings: Settings, calls: frozenset[Call], threads: int) -> None:
        self._settings, self._calls, self._threads = settings, calls, threads
        self._loaded: dict[str, ServiceHost] = {}
        self._text_vectors = TextVectors(settings.cache, cache(self._encoder), self._text_tower)

    def load(self, name: str, report: Callable[[str], None] = lambda _: None) -> ServiceHost:
        if name not in self._loaded:
            self._loaded[name] = self._start(name, self._calls, report)
        return self._loaded[name]

    def _start(
        self, name: str, calls: frozenset[Call], report: Callable[[str], None]
    ) -> ServiceHost:
        host = ServiceHost(name, self._settings)
        host.load(calls, self._threads, report, self._text_vectors)
        return host

    def _encoder(self) -> Description | None:
        described = describe_enabled(self._settings).values()
        return next((each for each in described if each.HasField("space")), None)

    def _text_tower(self, name: str) -> Interpret:
        """A worker for pictures loads it only for the moment, and then has its memory back."""
        if "interpret" in self._calls:
            return self.load(name).interpret
        return self._start(name, frozenset({"interpret"}), lambda _: None).interpret


def _exit_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    os._exit(1)
