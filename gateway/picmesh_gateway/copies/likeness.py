"""Finding the fingerprints that resemble one, in spite of a crop.

Cropping shifts everything, which ruins a hash of the whole picture. But the middle of a picture
survives any light crop. So each picture is filed under the coarse frequencies of its middle, and a
newcomer asks under those of every window in which another's middle could lie.
"""

from collections.abc import Iterable
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from picmesh.fingerprints import SIDE

MARGIN = 0.12  # the middle begins this far from each edge
_ORDER = 6  # frequencies along each axis
_BANDS, _BITS = 6, 22
_MIN_CONTRAST = 1.0  # grey levels; below it a picture has no shape to know it by
_MIN_CORRELATION = 0.88
_MIN_COARSE_CORRELATION = 0.6  # a pair that reaches the above has 0.7 in a window next to its best
_BUCKET_LIMIT = 64  # hundreds of copies of one picture need not all be looked at

Window = tuple[float, float, float, float]
"""Left, top, right and bottom, as fractions."""

_SPANS = [(low, 1 - high) for low, high in product(np.linspace(0, 2 * MARGIN, 7), repeat=2)]
_MIDDLE = len(_SPANS) ** 2 // 2
_COARSE = np.arange(len(_SPANS) ** 2).reshape(7, 7, 7, 7)[::2, ::2, ::2, ::2].ravel()
"""The windows with each edge at every second position."""


def _cosines(low: float, high: float) -> NDArray[np.float32]:
    """The DCT basis of one span, on the fingerprint's cells. Shape (_ORDER, SIDE)."""
    along = (np.arange(SIDE * 16) + 0.5) / (SIDE * 16)
    basis = np.cos(np.pi * np.arange(_ORDER)[:, None] * (along - low) / (high - low))
    basis *= (low <= along) & (along < high)
    basis[1:] -= basis[0] * basis[1:].sum(axis=1, keepdims=True) / basis[0].sum()
    cells: NDArray[np.float32] = basis.reshape(_ORDER, SIDE, 16).sum(axis=2, dtype=np.float32)
    return cells / np.float32(basis[0].sum())


_BASES = np.concatenate([_cosines(*span) for span in _SPANS])
# Photographs are mostly low frequencies, which would otherwise decide every comparison alone.
_WHITENING = np.hypot(*np.indices((_ORDER, _ORDER), np.float32)).ravel()[1:]
_PLANES = np.random.default_rng(0).standard_normal((_ORDER**2 - 1, _BANDS * _BITS), np.float32)


class Resemblance(NamedTuple):
    image_id: str
    correlation: float
    window: Window
    """Where the other picture's middle lies in this one."""


def describe(fingerprint: bytes) -> NDArray[np.float32] | None:
    """A unit vector for each window, shape (windows, 35), or None if the picture is plain."""
    if len(fingerprint) != SIDE**2:  # another decoder may give none
        return None
    grey = np.frombuffer(fingerprint, np.uint8).reshape(SIDE, SIDE).astype(np.float32)
    spectra = (_BASES @ grey @ _BASES.T).reshape(len(_SPANS), _ORDER, len(_SPANS), _ORDER)
    vectors = spectra.transpose(0, 2, 1, 3).reshape(-1, _ORDER**2)[:, 1:] * _WHITENING
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return vectors / np.maximum(lengths, 1e-6) if lengths[_MIDDLE] >= _MIN_CONTRAST else None


def middle_of(windows: NDArray[np.float32]) -> bytes:
    return bytes(np.round(127 * windows[_MIDDLE]).astype(np.int8))


def _codes(vectors: NDArray[np.floating] | NDArray[np.int8]) -> NDArray[np.int32]:
    """Locality-sensitive hashes, shape (vectors, _BANDS). Each holds its band's number."""
    signs = (vectors.astype(np.float32) @ _PLANES > 0).reshape(-1, _BITS).astype(np.float32)
    codes = (signs @ 2 ** np.arange(_BITS, dtype=np.float32)).astype(np.int32).reshape(-1, _BANDS)
    return codes + (np.arange(_BANDS, dtype=np.int32) << _BITS)


class _Run(NamedTuple):
    """Pictures, and their codes in sorted order."""

    ids: NDArray[np.bytes_]
    middles: NDArray[np.int8]
    codes: NDArray[np.int32]
    owners: NDArray[np.int32]

    @classmethod
    def of(cls, ids: NDArray[np.bytes_], middles: NDArray[np.int8]) -> "_Run":
        pieces = np.array_split(middles, len(middles) // 20_000 + 1)
        codes = np.concatenate([_codes(piece) for piece in pieces]).ravel()
        order = np.argsort(codes, kind="stable")
        return cls(ids, middles, codes[order], (order // _BANDS).astype(np.int32))

    def holding(self, codes: NDArray[np.int32]) -> NDArray[np.int32]:
        """The pictures that share at least one of `codes`, those that share most first."""
        starts = np.searchsorted(self.codes, codes)
        held = self.codes.take(starts, mode="clip") == codes
        starts, ends = starts[held], np.searchsorted(self.codes, codes[held], "right")
        counts = np.minimum(ends - starts, _BUCKET_LIMIT)
        offsets = np.repeat(starts - np.cumsum(counts) + counts, counts)
        owners, votes = np.unique(
            self.owners[offsets + np.arange(len(offsets))], return_counts=True
        )
        found: NDArray[np.int32] = owners[np.argsort(-votes, kind="stable")[:200]]
        return found


class Likenesses:
    """A few sorted runs, merged as they grow, so adding and asking both take logarithmic time."""

    def __init__(self) -> None:
        self._runs: list[_Run] = []

    def add(self, middles: Iterable[tuple[str, bytes]]) -> None:
        if not (pairs := list(middles)):
            return
        ids = np.array([image_id for image_id, _ in pairs], np.bytes_)
        vectors = np.frombuffer(b"".join(each for _, each in pairs), np.int8).reshape(len(ids), -1)
        while self._runs and len(self._runs[-1].ids) <= 8 * len(ids):
            last = self._runs.pop()
            ids, vectors = np.concatenate([last.ids, ids]), np.concatenate([last.middles, vectors])
        self._runs.append(_Run.of(ids, vectors))

    def resembling(self, windows: NDArray[np.float32]) -> list[Resemblance]:
        """The closest first."""
        codes, found = np.unique(_codes(windows)), []
        coarse = windows[_COARSE]
        for run in self._runs:
            owners = run.holding(codes)
            middles = run.middles[owners].astype(np.float32)
            likely = (middles @ coarse.T).max(axis=1) >= 127 * _MIN_COARSE_CORRELATION
            owners, products = owners[likely], middles[likely] @ windows.T
            for place in np.flatnonzero(products.max(axis=1) >= 127 * _MIN_CORRELATION):
                best = int(products[place].argmax())
                (top, bottom), (left, right) = (_SPANS[n] for n in divmod(best, len(_SPANS)))
                image_id, correlation = run.ids[owners[place]].decode(), products[place, best] / 127
                found.append(Resemblance(image_id, float(correlation), (left, top, right, bottom)))
        return sorted(found, key=lambda each: (-each.correlation, each.image_id))
