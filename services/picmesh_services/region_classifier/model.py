"""A taught model: fitting one by each method, and what it then says of a picture."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from picmesh import models
from picmesh.errors import BadInput
from picmesh.regions import Floats, Labels
from picmesh.v1.service_pb2 import Example
from picmesh_services.region_classifier import cases, focus, kernel, lessons, neural
from picmesh_services.region_classifier.naming import Verdict, softmax
from picmesh_services.region_classifier.plugin import Method
from picmesh_services.region_classifier.scene import Scene
from picmesh_services.region_classifier.vocabulary import Vocabulary, plain

MOST_CLASSES = 1000
# These bound the time to fit, and for the two methods that keep their examples, to classify.
_MOST_REGIONS = {"vectors": 2500, "cases": 5000, "neural": 20_000}
_NEURAL_SHARPNESS = 20  # only turns outputs into confidences
_NEURAL_DOUBT = 0.1
_HALVED = ("vectors", "pictures")  # stored as half floats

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
        arrays |= {name: arrays[name].astype(np.float32, "F") for name in _HALVED if name in arrays}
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


def label_regions(examples: Sequence[Example]) -> tuple[list[str], list[tuple[Scene, Labels]]]:
    """The labels' names, and each picture with an index into those for each of its regions."""
    written = {label.names[0] for example in examples for label in lessons.placed(example.labels)}
    spellings = {plain(name): name.strip() for name in sorted(written)}
    if "" in spellings:
        raise BadInput(f"The label {spellings['']!r} has no letter or digit.")
    if len(spellings) > MOST_CLASSES:
        raise BadInput(f"There are more labels than the limit of {MOST_CLASSES:,}.")
    numbers = {name: number for number, name in enumerate(spellings)}
    index = {name: numbers[plain(name)] for name in written}
    pictures = []
    for example in examples:
        scene = Scene(example.subject.outputs)
        if lessons.placed(example.labels) and scene.segmentation.regions:
            pictures.append(
                (scene, lessons.classes_of_regions(scene.labels, example.labels, index))
            )
    return list(spellings.values()), pictures


def fit(
    examples: Sequence[Example], setting: Method, vocabulary: Vocabulary, *, wide: bool
) -> bytes:
    """Without region vectors, the default method gives way to the paper's network."""
    names, pictures = label_regions(examples)
    space = next((scene.space for scene, _ in pictures if scene.space), "")
    method = "neural" if setting == "vectors" and not space else setting
    if method == "vectors":
        pictures = [(scene, classes) for scene, classes in pictures if scene.space == space]
    if not any((classes >= 0).any() for _, classes in pictures):
        raise BadInput(
            "No label covers most of a region. Give a table with a `mask`, or with `x`, `y`, "
            "`width` and `height`, for things that fill a few hundredths of their picture or more."
        )
    scenes = [scene for scene, _ in pictures]
    classes = np.concatenate([classes for _, classes in pictures])
    usable = np.flatnonzero(classes >= (lessons.UNLABELLED if method == "vectors" else 0))
    rows = usable[lessons.balanced_sample(classes[usable], _MOST_REGIONS[method])]
    taught = np.unique(classes[classes >= 0])
    names, numbers = [names[number] for number in taught], np.searchsorted(taught, classes[rows])

    arrays: dict[str, NDArray[Any]]
    if method == "vectors":
        regions = kernel.Regions.of(scenes, rows)
        arrays = regions._asdict()
        arrays |= {name: arrays[name].astype(np.float16) for name in _HALVED}
        arrays["coefficients"] = kernel.fit(regions, classes[rows, None] == taught)
    elif method == "cases":
        stored = np.vstack([scene.derived for scene in scenes])[rows]
        owners = np.repeat(np.arange(len(scenes)), [len(scene.areas) for scene in scenes])[rows]
        weights = cases.adjust_weights(stored, numbers, owners)
        arrays = {"cases": stored, "classes": numbers, "weights": weights}
    else:
        inputs = np.vstack([neural.wide_inputs(s) if wide else s.derived for s in scenes])[rows]
        arrays = {"weights": neural.train(inputs, numbers)}
        arrays |= _focus_neuron(
            pictures, dict(zip(taught.tolist(), names, strict=True)), vocabulary
        )
    space = space if method == "vectors" else ""
    return models.dump(arrays, setting=setting, method=method, space=space, labels=names)


def _focus_neuron(
    pictures: Sequence[tuple[Scene, Labels]], names: Mapping[int, str], vocabulary: Vocabulary
) -> dict[str, Floats]:
    """Regions of a class that the caption speaks of count as the focus. It needs captions."""
    vocabulary, classes = vocabulary.taught(names.values())
    derived, is_focus = [], []
    for scene, numbers in pictures:
        if scene.depicted:
            covering = focus.superconcepts(scene, vocabulary)
            spoken = [n for n, name in names.items() if covering[vocabulary.index[classes[name]]]]
            clear = numbers != lessons.MIXED
            derived.append(scene.derived[clear])
            is_focus += np.isin(numbers[clear], spoken).tolist()
    if not any(is_focus):
        return {}
    return {"focus": focus.train_neuron(np.vstack(derived), np.array(is_focus))}
