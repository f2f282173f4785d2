"""`embed_text` for services: texts as vectors, made by whichever service gives the pictures'."""

import hashlib
from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path

from picmesh.cache import Report, built_once
from picmesh.errors import Unavailable
from picmesh.v1.service_pb2 import Clause, Description, Interpretation, Vector

Interpret = Callable[[Clause], Interpretation]

KEPT_FROM = 16  # texts; a longer list is a vocabulary, which every worker will want at every start
_FILE = "half-floats"


class TextVectors:
    def __init__(
        self,
        cache: Path,
        find: Callable[[], Description | None],
        connect: Callable[[str], Interpret],
    ) -> None:
        """`find` gives the service that has a space, and `connect` a way to call it by its name."""
        self._folder = cache / "vocabularies"
        self._find, self._connect = find, connect
        self._remembered = lru_cache(maxsize=256)(self._make)

    def __call__(self, texts: Sequence[str]) -> list[Vector]:
        if (giver := self._find()) is None:
            raise Unavailable("no service that turns text into vectors is running")
        if len(texts) < KEPT_FROM:
            return self._remembered(giver.name, giver.version, tuple(texts))
        name = hashlib.sha256("\0".join([giver.name, giver.version, *texts]).encode()).hexdigest()

        def build(folder: Path, _: Report) -> None:
            vectors = self._make(giver.name, giver.version, texts)
            (folder / _FILE).write_bytes(b"".join(vector.values for vector in vectors))

        stored = (built_once(self._folder / name, build, lambda _: None) / _FILE).read_bytes()
        size = 2 * giver.space.dimensions
        starts = range(0, len(stored), size)
        return [Vector(space=giver.space.name, values=stored[at : at + size]) for at in starts]

    def _make(self, service: str, _version: str, texts: Sequence[str]) -> list[Vector]:
        """`_version` is only part of the key under which the answer is remembered."""
        interpret = self._connect(service)
        return [interpret(Clause(text=text)).vector for text in texts]
