"""The default method, untaught: each region takes the class whose description it is nearest to."""

from typing import NamedTuple

import numpy as np

from picmesh.regions import Floats
from picmesh_services.region_classifier import focus
from picmesh_services.region_classifier.prototypes import Prototypes
from picmesh_services.region_classifier.scene import Scene
from picmesh_services.region_classifier.vocabulary import Vocabulary

# All are in cosines, of which 0.01 doubles a class's odds.
SHARPNESS = 70
# A thing colours the vectors of all around it: the sky behind a bird also says "bird".
_BACKDROP = 0.025
_HABIT = 0.1  # times the chance that colour, texture and place alone give
_UNSEEN = 0.4  # of how far a thing lags behind the best name for the whole picture
_DEPICTED = 0.015
_SUBJECT = 0.015  # more for the linguistic focus, in the most prominent region

_BORROWED = 0.7  # see `Scene.smooth`
_DOUBT = 0.25  # see `Verdict.doubt`


class Verdict(NamedTuple):
    chances: Floats
    """Of each class of the vocabulary, shape (regions, classes)."""
    prominence: Floats
    """How likely each region is to be part of the visual focus, from 0 to 1."""
    doubt: float
    """The chance under which a region is left unknown."""
    bars: Floats | None = None
    """Shape (2, regions): see `picmesh.v1.Findings`."""


def softmax(scores: Floats) -> Floats:
    powers = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return np.asarray(powers / powers.sum(axis=-1, keepdims=True))


class Namer:
    def __init__(self, vocabulary: Vocabulary, prototypes: Prototypes, space: str) -> None:
        self._vocabulary = vocabulary
        looks = [vocabulary.looks(name) for name in vocabulary.names]
        self._texts = prototypes.vectors([look for own in looks for look in own], space)
        self._seen = np.flatnonzero(list(map(len, looks)))
        self._starts = np.cumsum([0, *map(len, looks)])[self._seen]
        # Any backdrop, a user's own too, gains from looking like one, and more from its own habits.
        self._habits = np.outer(np.sum([*prototypes.habits.values()], axis=0), vocabulary.backdrop)
        self._habits[-1] += (_BACKDROP / _HABIT - 0.5) * vocabulary.backdrop
        for name in prototypes.habits.keys() & vocabulary.index.keys():
            self._habits[:, vocabulary.index[name]] += prototypes.habits[name]

    def cosines(self, vectors: Floats) -> Floats:
        """To the nearest look of each class, shape (len(vectors), classes). -1 for a heading."""
        cosines = np.full((len(vectors), len(self._vocabulary.names)), -1, np.float32)
        cosines[:, self._seen] = np.maximum.reduceat(vectors @ self._texts.T, self._starts, axis=1)
        return cosines

    def __call__(self, scene: Scene) -> Verdict:
        backdrop = self._vocabulary.backdrop
        cosines = self.cosines(np.vstack([scene.vectors, scene.picture_vector]))
        own, whole = cosines[:-1], cosines[-1]
        scores = own + _HABIT * (scene.appearance @ self._habits[:-1] + self._habits[-1])
        bars = np.array([own.max(axis=1), scores.max(axis=1)])

        scores = scene.smooth(scores, _BORROWED) + _UNSEEN * (whole - whole.max()) * ~backdrop
        prominence = focus.prominence(scene)
        depicted, subject = focus.captioned(scene, self._vocabulary)
        scores += _DEPICTED * depicted + _SUBJECT * np.outer(prominence, subject)
        return Verdict(softmax(SHARPNESS * scores), prominence, _DOUBT, bars)
