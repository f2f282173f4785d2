"""Fitting a model to a lesson, by each method."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from picmesh import models
from picmesh.errors import BadInput
from picmesh.regions import Floats, Labels
from picmesh.v1.service_pb2 import Example
from picmesh_services.region_classifier import cases, focus, kernel, lessons, neural
from picmesh_services.region_classifier.model import HALVED
from picmesh_services.region_classifier.plugin import Method
from picmesh_services.region_classifier.scene import Scene
from picmesh_services.region_classifier.vocabulary import Vocabulary, plain

MOST_CLASSES = 1000
# These bound the time to fit, and for the two methods that keep their examples, to classify.
_MOST_REGIONS = {"vectors": 2500, "cases": 5000, "neural": 20_000}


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
        arrays |= {name: arrays[name].astype(np.float16) for name in HALVED}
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
