"""The services that one query consults. One that is away is noted, and the search goes on."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from picmesh.errors import Unavailable
from picmesh.v1.service_pb2 import Clause, Description, Interpretation, Shortlist
from picmesh.vectors import unpack
from picmesh_gateway.catalog.services import Known, Registry, State
from picmesh_gateway.transport.interface import Caller, Method

MAX_REMEMBERED = 2000


@dataclass(frozen=True)
class Reading:
    """What one service made of one clause."""

    service: Known
    clause: Clause
    meaning: Interpretation

    @property
    def narrows(self) -> bool:
        return bool(self.meaning.tags or self.meaning.ranges)

    @property
    def is_of_marks(self) -> bool:
        return bool(self.clause.relevant or self.clause.irrelevant)


@dataclass
class Panel:
    registry: Registry
    caller: Caller
    remembered: dict[tuple[str, ...], Interpretation]
    """What recent queries' words meant. It outlives the panel."""
    missing: dict[str, str] = field(default_factory=dict)
    """The reason, for each service that should have helped and could not."""

    def offering(self, offers: Callable[[Description], object]) -> Iterator[Known]:
        switched_on = (known for known in self.registry.values() if known.state != State.OFF)
        return (known for known in switched_on if offers(known.description))

    def interpret(self, service: Known, clause: Clause) -> Reading | None:
        clause.model = service.model
        # Pages, counts and rounds of marks all repeat a query's words, and encoding them is slow.
        key = service.description.name, service.description.version, clause.model, clause.text
        is_words = clause == Clause(text=clause.text, model=clause.model)
        if not (is_words and (meaning := self.remembered.get(key))):
            meaning = self._call(service, "interpret", clause)
            if meaning is not None and not self._is_sound(meaning):
                self.missing[service.description.name] = "it gave a vector or a weight of no use"
                return None
            if is_words and meaning is not None:
                if len(self.remembered) >= MAX_REMEMBERED:
                    self.remembered.clear()
                self.remembered[key] = meaning
        return None if meaning is None else Reading(service, clause, meaning)

    def rescore(self, reading: Reading, shortlist: Shortlist) -> list[float] | None:
        answer = self._call(reading.service, "rescore", shortlist)
        if answer is not None and len(answer.scores) != len(shortlist.candidates):
            self.missing[reading.service.description.name] = "it did not score every candidate"
            return None
        return None if answer is None else list(answer.scores)

    def _is_sound(self, meaning: Interpretation) -> bool:
        spaces = (known.description.space for known in self.registry.values())
        sizes = {space.name: 2 * space.dimensions for space in spaces}
        vectors = [v for v in (meaning.vector, *meaning.rescoring.retrieve_by) if v.values]
        return all(
            len(v.values) == sizes[v.space] and np.isfinite(unpack(v)).all()
            for v in vectors
            if v.space in sizes
        ) and all(map(math.isfinite, (meaning.good, *(boost.weight for boost in meaning.boosts))))

    def _call(self, service: Known, method: Method, request: object) -> Any:
        name = service.description.name
        try:
            if not service.active:
                raise Unavailable(service.detail or f"it is {service.state}")
            if name not in self.missing:
                return self.caller.call(service, method, request)
        except Unavailable as error:
            self.missing[name] = str(error)
        return None
