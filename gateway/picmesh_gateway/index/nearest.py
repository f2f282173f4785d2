"""The rows whose vectors are nearest to one: found in the sketches, then scored exactly."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np

from picmesh.settings import usable_cores
from picmesh_gateway.index.arrays import Floats, Mask, Rows, least
from picmesh_gateway.index.segment import Leaders, Segment
from picmesh_gateway.index.snapshot import Snapshot

# An estimate is off by about 0.01, within which a million pictures have hundreds of rivals.
SPARE_CANDIDATES = 600
# A bonus can lift a row from far down. Below this share, only a large one can.
LIFTABLE_SHARE = 0.02

_scanners = ThreadPoolExecutor(usable_cores(), "scan")


def nearest(
    index: Snapshot, vector: Floats, where: Mask, count: int, bonuses: Floats | None = None
) -> Rows:
    """The `count` rows `where` whose dot product with `vector`, plus their bonus, is highest."""
    where = where & index.has_vector
    if np.count_nonzero(where) <= (pool := SPARE_CANDIDATES + 2 * count):
        candidates = np.flatnonzero(where)
    else:
        candidates = _candidates(index, vector, where, count, pool, bonuses)
    scores = index.dot_products(vector, candidates)
    if bonuses is not None:
        scores += bonuses[candidates]
    return candidates[np.argsort(-scores, kind="stable")[:count]]


def _candidates(
    index: Snapshot, vector: Floats, where: Mask, count: int, pool: int, bonuses: Floats | None
) -> Rows:
    def scan(part: tuple[Segment, slice]) -> Leaders:
        segment, span = part
        depth = pool if bonuses is None else max(pool, int(LIFTABLE_SHARE * len(segment)))
        leaders = segment.leaders(vector, where[span], depth)
        return leaders._replace(rows=leaders.rows + span.start)

    found = list(_scanners.map(scan, index.parts))
    rows = np.concatenate([each.rows for each in found])
    hopes = np.concatenate([each.estimates for each in found])
    if bonuses is None:
        return np.sort(rows[least(-hopes, pool)])
    hopes += bonuses[rows]
    bar = hopes[least(-hopes, count)].min()
    unseen = where & (bonuses > max(bar - max(each.ceiling for each in found), 0))
    unseen[rows] = False
    outsiders = np.flatnonzero(unseen)
    return np.union1d(rows[least(-hopes, pool)], outsiders[least(-bonuses[outsiders], pool)])
