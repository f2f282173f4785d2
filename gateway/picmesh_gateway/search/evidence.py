"""What the pictures' texts say of a query's words."""

from collections.abc import Iterator, Sequence

import numpy as np

from picmesh_gateway.index.arrays import Floats, Mask, Rows, run_starts
from picmesh_gateway.index.snapshot import Snapshot
from picmesh_gateway.search.filters import all_of, any_of, holding
from picmesh_gateway.search.fusion import TextEvidence
from picmesh_gateway.search.terms import INDEFINITE, Terms

K1, B = 1.2, 0.75  # BM25's usual saturation, and its allowance for a text's length
MAX_WEIGHED_WORDS = 16


def gather_evidence(index: Snapshot, terms: Terms, where: Mask) -> TextEvidence | None:
    """None if no picture that passes `where` holds any of the words."""
    if not (terms.runs and where.any()):
        return None
    scores, held = _bm25(index, stems := terms.stems)
    if not (matched := where & (held > 0)).any():
        return None
    whole = where & (held == len(stems))
    if whole.any():
        in_order = (holding(index, run, exactly=False) for run in terms.runs if len(run) > 1)
        whole &= all_of(index, in_order)
    names = list(_name_holders(index, terms, where))
    return TextEvidence(scores, _mean_weights(index, stems), matched, whole, names)


def word_weights(index: Snapshot, stems: Sequence[str]) -> tuple[Mask, Floats]:
    """The rows that hold any of the words, and for each row their summed weight there."""
    sums, stems = np.zeros(len(index), np.int32), stems[:MAX_WEIGHED_WORDS]
    for stem, weighed in zip(stems, index.entries("weights", stems), strict=True):
        holds = index.holding("stems", [stem])
        sums += holds * np.int32(100)
        sums[weighed.rows] += holds[weighed.rows] * (weighed.values - 100)
    return index.holding("stems", stems), sums / 100


def _bm25(index: Snapshot, stems: Sequence[str]) -> tuple[Floats, Rows]:
    """Each row's score, and how many of `stems` it holds."""
    scores, held = np.zeros(len(index), np.float32), np.zeros(len(index), np.int16)
    total = np.count_nonzero(index.alive)
    for entries in index.entries("stems", stems):
        starts = run_starts(entries.rows)
        rows, times = entries.rows[starts], np.diff(starts, append=len(entries.rows))
        holders = np.count_nonzero(index.alive[rows])
        rarity = np.log(1 + (total - holders + 0.5) / (holders + 0.5))
        times = times.astype(np.float32)
        saturated = times / (times + K1 * (1 - B) + K1 * B * index.lengths[rows])
        scores[rows] += np.float32(rarity * (K1 + 1)) * saturated
        held[rows] += 1
    return scores, held


def _mean_weights(index: Snapshot, stems: Sequence[str]) -> Floats:
    """For each row, the mean weight of those of `stems` that a service has weighed, or 1."""
    excess, count = np.zeros(len(index), np.int16), np.zeros(len(index), np.int8)
    for entries in index.entries("weights", stems[:MAX_WEIGHED_WORDS]):
        excess[entries.rows] += entries.values - 100
        count[entries.rows] += 1
    means: Floats = np.divide(excess, np.maximum(count, 1), dtype=np.float32)
    means *= 0.01
    means += 1
    return means


def _name_holders(index: Snapshot, terms: Terms, where: Mask) -> Iterator[Rows]:
    for run in terms.rare:
        yield np.flatnonzero(where & _naming(index, run))
    wanted = list(terms.if_named | terms.if_only_named)
    for name, entries in zip(wanted, index.entries("names", wanted), strict=True):
        holders = entries.rows[where[entries.rows]]
        if len(holders) and (
            name in terms.if_named or _is_only_a_name(index, name, where, holders)
        ):
            yield holders


def _is_only_a_name(index: Snapshot, word: str, where: Mask, holders: Rows) -> bool:
    using = where & holding(index, [word], exactly=True)
    return np.count_nonzero(using) == len(holders) and not (using & _as_kind(index, [word])).any()


def _naming(index: Snapshot, run: list[str]) -> Mask:
    written = holding(index, run, exactly=True)
    return written & ~_as_kind(index, run) if written.any() else written


def _as_kind(index: Snapshot, run: list[str]) -> Mask:
    """The texts hold `run` as a kind of thing: "a greyhound"."""
    return any_of(index, (holding(index, [word, *run], exactly=True) for word in INDEFINITE))
