"""Which pictures' texts hold a query's words, all of it, or a name in it."""

from collections.abc import Iterator

import numpy as np

from picmesh_gateway.index.arrays import Mask, Rows
from picmesh_gateway.index.snapshot import Snapshot
from picmesh_gateway.search.filters import all_of, any_of, holding
from picmesh_gateway.search.fusion import TextEvidence
from picmesh_gateway.search.terms import INDEFINITE, Terms
from picmesh_gateway.search.word_scores import WordScores


def gather_evidence(
    index: Snapshot, terms: Terms, scores: WordScores | None, where: Mask
) -> TextEvidence | None:
    """None if no picture that passes `where` holds any of the words."""
    if scores is None or not (matched := where & scores.holds_any).any():
        return None
    whole = where & scores.holds_all
    if whole.any():
        in_order = (holding(index, run, exactly=False) for run in terms.runs if len(run) > 1)
        whole &= all_of(index, in_order)
    names = list(_name_holders(index, terms, where))
    return TextEvidence(scores, matched, whole, names)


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
