"""The default way to learn from marks: regression that starts from what the query said.

A relevant picture is a 1 and an irrelevant one a 0. The query gives every picture a first guess,
and kernel ridge regression fits how wrong that was on the marked ones. So a few marks of either
kind adjust the query, and many replace it.
"""

import numpy as np

from picmesh import kernels
from picmesh.kernels import Floats

COLOUR_WEIGHT = 0.35
SHARPNESS, PENALTY = 1.0, 0.3
# The first guess for an average candidate, and what one standard deviation of its score adds.
# That fades, since each relevant picture says as much about the wish as the query did.
BASE_RATE, QUERY_WEIGHT = 0.1, 0.08
# For retrieval: the first guess for the marked pictures, which the query had put at the top.
LEADERS_RATE, LINEAR_PENALTY = 0.5, 0.2


def describe(vectors: Floats, colours: Floats) -> Floats:
    """Vectors and colour histograms side by side. A histogram of zeros stands for a missing one."""
    return np.hstack([vectors, COLOUR_WEIGHT * kernels.unit(colours)])


def new_aim(marked: Floats, relevance: Floats, aim: Floats) -> Floats:
    """The one direction that best finds what is relevant, since an index can only follow one.

    `marked` holds unit vectors, shape (marks, dimensions). `aim` is zeros if the query had none.
    """
    # Words fit a picture by a cosine of 0.1, and an example by 0.8.
    start = LEADERS_RATE * aim / max(float(np.mean(marked @ aim)), 0.1)
    errors = relevance - marked @ start
    return start + kernels.ridge(marked @ marked.T, errors, LINEAR_PENALTY) @ marked


def predict(
    candidates: Floats, so_far: Floats, marked: Floats, relevance: Floats, marked_so_far: Floats
) -> Floats:
    """Each candidate's relevance, roughly from 0 to 1.

    Pictures are rows of features. `so_far` and `marked_so_far` are their scores for the query.
    """
    # What all the candidates share cannot tell them apart. Seen from their centre, they also act as
    # mild counter-examples, which is all there are when every mark is positive.
    centre = np.vstack([candidates, marked]).mean(axis=0)
    candidates, marked = kernels.centred(candidates, centre), kernels.centred(marked, centre)
    slope = QUERY_WEIGHT / (1 + relevance.sum()) / (float(so_far.std()) or np.inf)
    guess, marked_guess = (BASE_RATE + slope * (s - so_far.mean()) for s in (so_far, marked_so_far))
    kernel = kernels.similarity(marked, marked, SHARPNESS)
    weights = kernels.ridge(kernel, relevance - marked_guess, PENALTY)
    return np.asarray(guess + kernels.similarity(candidates, marked, SHARPNESS) @ weights)
