"""Best-first merging of adjacent regions, whatever ranks the merges."""

import heapq
from collections.abc import Callable, Sequence
from typing import Protocol, Self, TypeVar

import numpy as np

from picmesh.regions import Floats, Labels
from picmesh_services.segmenter.grid import adjacent, largest_first

MOST_REGIONS = 30

Seam = tuple[float, float]
"""Where two regions meet: how many pairs of pixels, and the sum of the steps across them."""


class Mergeable(Protocol):
    """What is known of one region."""

    def rank(self, other: Self, seam: Seam) -> float:
        """The cost of merging with a neighbour. The lowest goes first."""

    def joined(self, other: Self) -> Self: ...


_Part = TypeVar("_Part", bound=Mergeable)


def seams(labels: Labels, steps: Floats, count: int) -> list[dict[int, Seam]]:
    """Each region's neighbours. `steps` has a value for each `adjacent` pair."""
    first, second = adjacent(labels)
    crossing = np.flatnonzero(first != second)
    first, second = first[crossing], second[crossing]
    keys = np.minimum(first, second) * count + np.maximum(first, second)
    pairs, which, lengths = np.unique(keys, return_inverse=True, return_counts=True)
    strengths = np.bincount(which, steps[crossing])
    found: list[dict[int, Seam]] = [{} for _ in range(count)]
    for pair, length, strength in zip(
        pairs.tolist(), lengths.tolist(), strengths.tolist(), strict=True
    ):
        one, other = divmod(pair, count)
        found[one][other] = found[other][one] = (length, strength)
    return found


def merge_best_first(
    labels: Labels, regions: Sequence[_Part], steps: Floats, enough: Callable[[float, int], bool]
) -> Labels:
    """Merge until `enough(the best rank, regions left)`. The largest region is numbered first.

    Plain Python suits this: each merge touches half a dozen neighbours, too few for numpy to pay.
    """
    parts = list(regions)
    neighbours = seams(labels, steps, len(parts))
    queue = [
        (parts[one].rank(parts[other], seam), one, other)
        for one, around in enumerate(neighbours)
        for other, seam in around.items()
        if one < other
    ]
    heapq.heapify(queue)
    # A merge makes a region with a new number, so queued ranks of its halves are known to be stale.
    became: dict[int, int] = {}
    while queue:
        rank, one, other = heapq.heappop(queue)
        if one in became or other in became:
            continue
        if enough(rank, len(parts) - len(became)):
            break
        new = became[one] = became[other] = len(parts)
        parts.append(parts[one].joined(parts[other]))
        neighbours.append(_hand_over(neighbours, one, other))
        for third, seam in neighbours[new].items():
            neighbours[third][new] = seam
            heapq.heappush(queue, (parts[new].rank(parts[third], seam), third, new))
    final = list(range(len(parts)))
    for old, new in reversed(became.items()):
        final[old] = final[new]
    return largest_first(np.array(final)[labels])


def _hand_over(neighbours: list[dict[int, Seam]], one: int, other: int) -> dict[int, Seam]:
    """Take two regions out of the graph, and return the seams of their union."""
    del neighbours[one][other], neighbours[other][one]
    union: dict[int, Seam] = {}
    for half in (one, other):
        for third, (length, strength) in neighbours[half].items():
            del neighbours[third][half]
            so_far = union.get(third, (0, 0))
            union[third] = (so_far[0] + length, so_far[1] + strength)
    return union
