"""Working out what a query is after, with the help of whichever services are answering."""

from collections.abc import Sequence

import numpy as np

from picmesh.errors import Unavailable
from picmesh.v1.service_pb2 import Clause, Interpretation, Vector
from picmesh.vectors import unpack
from picmesh_gateway.catalog.services import Registry, State
from picmesh_gateway.combiner.on_demand import vector_giver
from picmesh_gateway.search.query import Query
from picmesh_gateway.search.ranking import Intent
from picmesh_gateway.search.terms import find_terms
from picmesh_gateway.transport.interface import Caller

# Cosines between two pictures spread about three times as far as those between words and a picture.
EXAMPLE_WEIGHT_BESIDE_WORDS = 0.3
# Most pictures have no caption that could hold a negated word, so it also steers the content.
AVOIDANCE = 0.4
# A picture that suits two wishes at once suits each a little less than its best matches do.
COMPROMISE = 0.8


def understand(
    query: Query, examples: Sequence[Vector], space: str, registry: Registry, caller: Caller
) -> tuple[Intent, dict[str, str]]:
    """The intent, and the reason for each service that should have helped and could not."""
    missing: dict[str, str] = {}
    readings = _interpret(query.text(), registry, caller, missing)
    terms = find_terms(query.text(), [name for reading in readings for name in reading.names])
    wishes = [(unpack(r.vector), r.good) for r in readings if r.vector.space == space != ""]
    if examples and (giver := vector_giver(registry)):
        weight = EXAMPLE_WEIGHT_BESIDE_WORDS if wishes else 1
        mean = np.mean([unpack(example) for example in examples], axis=0)
        alike = giver.description.space.alike * float(np.linalg.norm(mean))
        wishes.append((weight * mean, weight * alike))
    if not wishes:
        return Intent(terms), missing
    for reading in _interpret(query.text(negated=True), registry, caller, missing):
        if reading.vector.space == space and not reading.names:
            wishes.append((-AVOIDANCE * unpack(reading.vector), 0))
    vectors, thresholds = zip(*wishes, strict=True)
    good = sum(thresholds) * (COMPROMISE if len(wishes) > 1 else 1)
    return Intent(terms, np.sum(vectors, axis=0, dtype=np.float32), good), missing


def _interpret(
    text: str, registry: Registry, caller: Caller, missing: dict[str, str]
) -> list[Interpretation]:
    readings = []
    for name, service in registry.items():
        if not (text and service.description.interprets) or service.state == State.OFF:
            continue
        try:
            if service.state == State.UNAVAILABLE:
                raise Unavailable(service.detail)
            if name not in missing:
                readings.append(caller.call(service, "interpret", Clause(text=text)))
        except Unavailable as error:
            missing[name] = str(error)
    return readings
