"""The little graph theory that grouping needs. SciPy's would add much to every worker's memory."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

Edge = Sequence[int]
"""Its two vertices."""


class _Partition:
    """Disjoint sets of vertices."""

    def __init__(self) -> None:
        self.parents: dict[int, int] = {}

    def root(self, vertex: int) -> int:
        parents = self.parents
        while (parent := parents.setdefault(vertex, vertex)) != vertex:
            parents[vertex] = vertex = parents[parent]
        return vertex

    def join(self, first: int, second: int) -> bool:
        """False if they were in one set already."""
        first, second = self.root(first), self.root(second)
        self.parents[second] = first
        return first != second


def components(edges: Iterable[Edge]) -> list[list[int]]:
    """The vertices of each connected component that has an edge."""
    partition = _Partition()
    for first, second in edges:
        partition.join(first, second)
    members: dict[int, list[int]] = {}
    for vertex in sorted(partition.parents):
        members.setdefault(partition.root(vertex), []).append(vertex)
    return list(members.values())


def fundamental_circuits(edges: Sequence[Edge]) -> Iterator[list[int]]:
    """The vertices, in order, of the circuit that each chord closes in the maximal spanning forest.

    An edge weighs the sum of its vertices' degrees. That grows the tree around its busiest
    vertices, which keeps it shallow and the circuits short.
    """
    degrees = Counter(vertex for edge in edges for vertex in edge)
    partition, chords = _Partition(), []
    branches: dict[int, list[int]] = {vertex: [] for vertex in degrees}
    for first, second in sorted(edges, key=lambda edge: -degrees[edge[0]] - degrees[edge[1]]):
        if partition.join(first, second):
            branches[first].append(second)
            branches[second].append(first)
        else:
            chords.append((first, second))
    return (_path(branches, *chord) for chord in chords)


def _path(branches: dict[int, list[int]], start: int, goal: int) -> list[int]:
    """The one way through a tree."""
    paths = [[start]]
    while (path := paths.pop())[-1] != goal:
        paths += [[*path, vertex] for vertex in branches[path[-1]] if vertex not in path[-2:]]
    return path
