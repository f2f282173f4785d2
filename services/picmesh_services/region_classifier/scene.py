"""All that other services have found in one picture, as arrays with a row for each region."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np

from picmesh.regions import DERIVED, Basic, Floats, Labels, overlaps, unpack_labels, unpack_vectors
from picmesh.v1.caption_pb2 import ParsedCaption, Thing
from picmesh.v1.regions_pb2 import RegionVectors, Segmentation
from picmesh.v1.service_pb2 import Output
from picmesh.vectors import unpack

_LIKENESS = 1.6  # how fast, in `smooth`, a region's say falls as it looks less alike


class Scene:
    """Each part is unpacked when it is first asked for."""

    def __init__(self, outputs: Mapping[str, Output]) -> None:
        self._outputs = outputs

    def _output(self, service: str) -> Output:
        return self._outputs.get(service) or Output()

    @cached_property
    def segmentation(self) -> Segmentation:
        return Segmentation.FromString(self._output("segmenter").details)

    @cached_property
    def labels(self) -> Labels:
        return unpack_labels(self.segmentation)

    @cached_property
    def basic(self) -> Basic:
        return Basic(*np.array([region.basic[:] for region in self.segmentation.regions]).T)

    @cached_property
    def derived(self) -> Floats:
        """Shape (regions, len(DERIVED))."""
        return np.array([region.derived[:] for region in self.segmentation.regions])

    @cached_property
    def colors(self) -> Floats:
        """The share of the whole picture that each colour has in each region."""
        counts = np.array([region.colors[:] for region in self.segmentation.regions], np.float64)
        return np.asarray(counts / counts.sum())

    @cached_property
    def areas(self) -> Floats:
        """Shares of the picture."""
        return np.asarray(self.basic.area / self.basic.area.sum())

    @cached_property
    def marginality(self) -> Floats:
        """The share of each region's outline that is the picture's border."""
        return self.derived[:, DERIVED.index("marginality")]

    @cached_property
    def seams(self) -> Labels:
        """How many pairs of pixels join each two regions, shape (regions, regions)."""
        labels, counts = self.labels, (len(self.areas),) * 2
        pairs = overlaps(labels[1:], labels[:-1], counts)
        pairs += overlaps(labels[:, 1:], labels[:, :-1], counts)
        np.fill_diagonal(pairs, 0)
        return pairs + pairs.T

    @cached_property
    def appearance(self) -> Floats:
        """Colour, texture, size and place, each scaled so that 1 is a plain difference."""
        basic = self.basic
        spread = (basic.red_deviation + basic.green_deviation + basic.blue_deviation) / 3
        columns = [
            np.sqrt(self.colors / self.areas[:, None]),
            *(channel / 128 for channel in (basic.red, basic.green, basic.blue)),
            *(np.log1p(spread) / 2, np.log1p(basic.variation) / 1.5),
            *(np.log1p(basic.boundary_strength) / 2, np.log(20 * self.areas) / 2),
            *(basic.y_skew, basic.y_skew**2, np.abs(basic.x_skew), 2 * self.marginality),
        ]
        return np.column_stack(columns).astype(np.float32)

    def smooth(self, scores: Floats, borrowed: float) -> Floats:
        """Take that share of each region's row of `scores` from the regions that look like it."""
        unlike = np.square(self.appearance[:, None] - self.appearance).sum(axis=2)
        weights = np.exp(-_LIKENESS * unlike)
        shared = weights @ scores / weights.sum(axis=1, keepdims=True)
        return np.asarray((1 - borrowed) * scores + borrowed * shared)

    @cached_property
    def _embedded(self) -> RegionVectors:
        return RegionVectors.FromString(self._output("embedder").details)

    @property
    def space(self) -> str:
        """That of the regions' vectors. Empty if there are none."""
        return self._embedded.space

    @cached_property
    def vectors(self) -> Floats:
        return unpack_vectors(self._embedded)

    @cached_property
    def picture_vector(self) -> Floats:
        return unpack(self._output("embedder").vector)

    @cached_property
    def depicted(self) -> list[Thing]:
        things = ParsedCaption.FromString(self._output("caption-parser").details).things
        return [thing for thing in things if thing.depicted]
