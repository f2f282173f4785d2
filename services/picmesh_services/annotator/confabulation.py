"""The confabulation model of Izawa, Motohashi and Takagi (ImageCLEF 2011), section 4.1.

A concept is cogent if all the attributes of a picture are usual for it. Attributes (tags, visual
words, colours) are numbered. Scores have shape (concepts,), with 0 for a concept that is not found.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from picmesh.kernels import Floats

Indices = NDArray[np.intp] | list[int]

TAG_COMBINATIONS = (3, 2, 1)
TAG_CUT = 0.3
WORDS_KEPT = 50  # of each training picture
WORDS_MATCHED = (18, 15, 7)
WORD_CUT = 0.2
COLOURS_KEPT = 10
COLOURS_MATCHED = 15
CONCEPTS_KEPT = 20
DOUBT = 0.5  # the share of each source's belief that is spread over all the concepts


@dataclass(frozen=True)
class Cases:
    """A case base: one pattern of attributes for each concept."""

    counts: Floats
    """How many of a concept's pictures have each attribute. Shape (attributes, concepts)."""
    sizes: Floats
    """How many pictures each concept has."""

    def probabilities(self, attributes: Indices) -> Floats:
        """Equation 5. Shape (attributes, concepts)."""
        return self.counts[attributes].astype(np.float64) / self.sizes


def count_cases(pictures: Sequence[Indices], truth: NDArray[np.bool_], attributes: int) -> Floats:
    """`Cases.counts`, from each picture's distinct attributes and `truth` (pictures, concepts)."""
    counts = np.zeros((attributes, truth.shape[1]), np.float32)
    for present, concepts in zip(pictures, truth, strict=True):
        counts[np.ix_(present, concepts)] += 1
    return counts


def count_holders(pictures: Sequence[Indices], attributes: int) -> Floats:
    """How many pictures have each attribute."""
    return count_cases(pictures, np.ones((len(pictures), 1), bool), attributes)[:, 0]


def inverse_frequencies(pictures: Sequence[Indices], attributes: int) -> Floats:
    """Each attribute's IDF."""
    return np.log((1 + len(pictures)) / np.maximum(count_holders(pictures, attributes), 1))


def strongest(weights: NDArray[np.number], count: int) -> NDArray[np.intp]:
    """The `count` attributes that weigh most, in that order. Absent ones are left out."""
    order = np.argsort(-weights.astype(float), kind="stable")[:count]
    return order[weights[order] > 0]


def tag_scores(cases: Cases, tags: Indices, idf: Floats, *, recurrent: bool) -> Floats:
    """Equation 3. Without recurrence, tags match one by one."""
    matches = idf[tags, None] ** 2 * cases.probabilities(tags)
    sums = combination_sums(matches, max(TAG_COMBINATIONS))
    return relax([sums[size] for size in TAG_COMBINATIONS], TAG_CUT) if recurrent else sums[1]


def combination_sums(matches: Floats, longest: int) -> list[Floats]:
    """For each size from 0, the sum over all combinations of that many rows of their product.

    These are the elementary symmetric polynomials, so the combinations need not be listed.
    """
    sums: list[Floats] = [np.ones(matches.shape[1]), *np.zeros((longest, matches.shape[1]))]
    for row in matches:
        for size in range(longest, 0, -1):
            sums[size] = sums[size] + row * sums[size - 1]
    return sums


def word_scores(cases: Cases, weights: Floats, *, recurrent: bool) -> Floats:
    """Equations 6 and 7, from the TF-IDF of each of the picture's visual words."""
    words = strongest(weights, max(WORDS_MATCHED))
    if not len(words):
        return np.zeros_like(cases.sizes)
    cogencies = cases.probabilities(words) * np.log(cases.sizes)
    runs = [cogencies[:count].prod(axis=0) for count in WORDS_MATCHED]
    return relax(runs, WORD_CUT) if recurrent else runs[0]


def colour_scores(cases: Cases, histogram: NDArray[np.number]) -> Floats:
    """Equation 8, with 1 added to each frequency so that its logarithm exists."""
    scores: Floats = np.log1p(cases.counts[strongest(histogram, COLOURS_MATCHED)]).sum(axis=0)
    return scores


def relax(runs: Sequence[Floats], cut: float) -> Floats:
    """The recurrent model (equation 4), over runs from the strictest condition to the loosest.

    A looser run adds only the concepts that no stricter one found. Its best is given the score
    that ends the top `cut` of those found so far, and its others keep their proportions.
    """
    joined = runs[0]
    for run in runs[1:]:
        added = np.where(joined > 0, 0, run)
        found = np.sort(joined[joined > 0])[::-1]
        if len(found) and added.any():
            # Just under it, so that the stricter result wins the tie.
            added *= 0.999 * found[int(np.ceil(cut * len(found))) - 1] / added.max()
        joined = joined + added
    return joined


def integrate(sources: Sequence[Floats], doubt: float = DOUBT) -> Floats:
    """The product of the sources' scores, as shares of the whole; 0 where no source has any.

    With no `doubt` this is the paper's product, in which one zero erases what the other sources
    found. With it, a source can only weaken a concept, and a silent source changes nothing.
    """
    beliefs = np.array([_shares(source) for source in sources])
    product = ((1 - doubt) * beliefs + doubt / beliefs.shape[1]).prod(axis=0)
    return np.where(beliefs.any(axis=0), _shares(product), 0)


def _shares(scores: Floats) -> Floats:
    return scores / (float(scores.sum()) or 1)
