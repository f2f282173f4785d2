"""The rows whose vectors are nearest to one: found in the sketches, then scored exactly."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np

from picmesh.settings import usable_cores
from picmesh_gateway.index.arrays import Floats, Mask, Rows, least
from picmesh_gateway.index.segment import Leaders, Segment
from picmesh_gateway.index.snapshot import Snapshot

# An estimate is off by about 0.01, within which a million pictures have hundreds of rivals.
SPARE_CANDIDATES = 400
# A bonus can lift a row from far down. Below this share, only a large one can.
LIFTABLE_SHARE = 0.02

_scanners = ThreadPoolExecutor(usable_cores(), "scan")


def nearest(
    index: Snapshot, vector: Floats, where: Mask, count: int, bonuses: Floats | None = None
) -> tuple[Rows, Floats]:
    """The `count` rows `where` whose dot product with `vector`, plus their bonus, is highest.

    Returns them from the best down, and their dot products.
    """
    where = where & index.has_vector
    if np.count_nonzero(where) <= (pool := SPARE_CANDIDATES + 2 * count):
        candidates = np.flatnonzero(where)
    elif not vector.any():  # wishes may cancel out, and Faiss then finds nothing
        candidates = np.flatnonzero(where)
        candidates = (
            candidates[:count] if bonuses is None else candidates[least(-bonuses[where], count)]
        )
    else:
        candidates = _candidates(index, vector, where, count, pool, bonuses)
    shares = np.array_split(candidates, min(usable_cores(), 1 + len(candidates) // 256))
    products = np.concatenate(list(_scanners.map(partial(index.dot_products, vector), shares)))
    scores = products if bonuses is None else products + bonuses[candidates]
    best = np.argsort(-scores, kind="stable")[:count]
    return candidates[best], products[best]


def _candidates(
    index: Snapshot, vector: Floats, where: Mask, count: int, pool: int, bonuses: Floats | None
) -> Rows:
    def scan(part: tuple[Segment, slice]) -> Leaders:
        segment, span = part
        depth = pool if bonuses is None else max(pool, int(LIFTABLE_SHARE * len(segment)))
        leaders = segment.leaders(vector, left[span], depth)
        return leaders._replace(rows=leaders.rows + span.start)

    left, rows, hopes = where.copy(), np.arange(0), np.empty(0, np.float32)
    while True:
        found = list(_scanners.map(scan, index.parts))
        more = np.concatenate([each.rows for each in found])
        estimates = np.concatenate([each.estimates for each in found])
        rows = np.concatenate([rows, more])
        hopes = np.concatenate([hopes, estimates if bonuses is None else estimates + bonuses[more]])
        best = least(-hopes, pool)
        rows, hopes = rows[best], hopes[best]
        if bonuses is None:
            return np.sort(rows)
        # Of the rows that the scan left out, only those with such a bonus could still get in.
        bar = hopes[least(-hopes, count)].min()
        left &= bonuses > bar - max(each.ceiling for each in found)
        left[more] = False
        if np.count_nonzero(left) <= 3 * pool:
            return np.union1d(rows, np.flatnonzero(left))
