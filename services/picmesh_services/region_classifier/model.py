"""A taught model, as `fitting` stores it, and what it says of a picture."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from picmesh import models
from picmesh.regions import Floats, Labels
from picmesh_services.region_classifier import cases, focus, kernel, neural
from picmesh_services.region_classifier.naming import Verdict, softmax
from picmesh_services.region_classifier.plugin import Method
from picmesh_services.region_classifier.scene import Scene
from picmesh_services.region_classifier.vocabulary import Vocabulary

_NEURAL_SHARPNESS = 20  # only turns outputs into confidences
_NEURAL_DOUBT = 0.1
HALVED = ("vectors", "pictures")  # stored as half floats

Arrays = Mapping[str, NDArray[Any]]


@dataclass(frozen=True)
class Model:
    method: Method
    space: str
    """Empty unless the method reads vectors."""
    vocabulary: Vocabulary
    """The configured one, with the labels that it lacked."""
    columns: Labels
    """The index in it of each class that was taught."""
    arrays: Arrays

    @classmethod
    def load(cls, model: bytes, method: Method, vocabulary: Vocabulary) -> "Model":
        arrays, about = models.load(model, setting=method)
        vocabulary, classes = vocabulary.taught(about["labels"])
        columns = np.array([vocabulary.index[classes[label]] for label in about["labels"]])
        # By columns, their product with a few regions is a quarter faster.
        arrays |= {name: arrays[name].astype(np.float32, "F") for name in HALVED if name in arrays}
        return cls(about["method"], about["space"], vocabulary, columns, arrays)

    def correct(self, scene: Scene, untaught: Verdict) -> Verdict:
        """The default method's verdict, as far as the lesson bears on it."""
        examples = kernel.Regions._make(self.arrays[name] for name in kernel.Regions._fields)
        before = untaught.chances[:, self.columns]
        taught = kernel.predict(scene, examples, self.arrays["coefficients"], before)
        rest = untaught.chances * (1 - taught.sum(axis=1, keepdims=True))
        return untaught._replace(chances=self._spread(taught) + rest)

    def by_statistics(self, scene: Scene) -> Verdict:
        """The verdict of one of the paper's methods."""
        arrays = self.arrays
        prominence = focus.prominence(scene)
        if self.method == "cases":
            closest = cases.nearest(scene.derived, arrays["cases"], arrays["weights"])
            chosen = arrays["classes"][closest, None] == np.arange(len(self.columns))
            return Verdict(self._spread(chosen), prominence, doubt=0)
        is_wide = len(arrays["weights"]) > scene.derived.shape[1] + 1
        inputs = neural.wide_inputs(scene) if is_wide else scene.derived
        outputs = neural.outputs(arrays["weights"], inputs)
        if "focus" in arrays:
            prominence = focus.neuron(arrays["focus"], scene.derived)
            covering = focus.superconcepts(scene, self.vocabulary)[self.columns]
            outputs = focus.caption_rule(outputs, prominence, covering)
        return Verdict(
            self._spread(softmax(_NEURAL_SHARPNESS * outputs)), prominence, _NEURAL_DOUBT
        )

    def _spread(self, taught: Floats) -> Floats:
        """From a column for each taught class to one for each class of the vocabulary."""
        chances = np.zeros((len(taught), len(self.vocabulary.names)))
        np.add.at(chances.T, self.columns, taught.T)
        return chances
