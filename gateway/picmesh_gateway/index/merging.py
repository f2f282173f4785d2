"""Which segments to merge. Pure.

Each segment costs every search a little, and merging rewrites rows. So a merge must multiply the
size of the segment that a row is in, which bounds both by a logarithm.
"""

from collections.abc import Sequence

FULL = 131_072  # rows; no merge has twice as many, which bounds its memory
SMALL = 256  # so few are rewritten in no time
GROWTH = 4
LEAST_ALIVE = 0.75


def plan_merges(sizes: Sequence[int], alive: Sequence[int]) -> list[list[int]]:
    """Given each segment's rows and living rows, the groups of segments to rewrite as one."""
    growing = sorted((n for n, size in enumerate(sizes) if size < FULL), key=alive.__getitem__)
    group: list[int] = []
    total = 0
    for count, number in enumerate(growing, 1):
        total += alive[number]
        if count > 1 and (total <= SMALL or total >= min(FULL, GROWTH * alive[number])):
            group = growing[:count]
        if total >= FULL:
            break
    worn = (n for n, size in enumerate(sizes) if alive[n] < LEAST_ALIVE * size and n not in group)
    return [*([sorted(group)] if group else []), *([number] for number in worn)]
