"""A score for every picture from a query's words, whatever its filters or its meaning."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from picmesh_gateway.index.arrays import Floats, Mask, Rows, run_starts
from picmesh_gateway.index.snapshot import Snapshot

K1, B = 1.2, 0.75  # BM25's usual saturation, and its allowance for a text's length
MAX_WEIGHED_WORDS = 16


class WordScores(NamedTuple):
    """Each has a value for every row of the index."""

    bm25: Floats
    """Times the weights."""
    weights: Floats
    """How much the words count in the picture's texts."""
    holds_any: Mask
    holds_all: Mask


def score_words(index: Snapshot, stems: Sequence[str]) -> WordScores | None:
    """None if there are no words, or no pictures."""
    if not (stems and index.alive.any()):
        return None
    bm25, held = _bm25(index, stems)
    bm25 *= (weights := _mean_weights(index, stems))
    return WordScores(bm25, weights, held > 0, held == len(stems))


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
