"""The visual focus, and its tie to the caption: Rowe and Frew (1997), sections 3.3 and 3.4."""

import numpy as np
from numpy.typing import NDArray

from picmesh.regions import Floats, derived_columns
from picmesh_services.region_classifier.scene import Scene
from picmesh_services.region_classifier.vocabulary import Vocabulary

Flags = NDArray[np.bool_]

INPUTS = derived_columns("size", "contrast", "texture", "marginality", "height")
UNCAPTIONED = 0.5
_EPOCHS = 300
_SPEED = 0.05


def prominence(scene: Scene) -> Floats:
    """The paper's factors with fixed weights, for want of a trained neuron. The best region has 1.

    It favours the middle, a strong boundary, keeping clear of the border, and unusual colours. Size
    comes in when the regions of an object are added up.
    """
    basic = scene.basic
    central = np.exp(-1.5 * (basic.x_skew**2 + basic.y_skew**2))
    unusual = np.abs(scene.colors / scene.areas[:, None] - scene.colors.sum(axis=0)).sum(axis=1)
    salient = (1 + basic.boundary_strength / 100) * (1 + unusual / 2)
    factors = central * salient * (1 - 0.8 * scene.marginality)
    return np.asarray(factors / factors.max())


def captioned(scene: Scene, vocabulary: Vocabulary) -> tuple[Flags, Flags]:
    """For each class, whether the caption depicts it, and whether as its linguistic focus."""
    depicted, subject = np.zeros((2, len(vocabulary.names)), np.bool_)
    for thing in scene.depicted:
        for name in vocabulary.classes_of(thing)[:1]:
            # "An animal" speaks for every animal, but an unlisted tool not for all equipment.
            is_topmost = len(vocabulary.lineage[name]) == 1
            meant = [vocabulary.index[name]] if is_topmost else vocabulary.within[name]
            depicted[meant] = True
            subject[meant] |= thing.focus
    return depicted, subject


def superconcepts(scene: Scene, vocabulary: Vocabulary) -> Flags:
    """For each class, whether it covers something that the caption depicts, or is a part of one."""
    covering, _ = captioned(scene, vocabulary)
    for thing in scene.depicted:
        covering[[vocabulary.index[name] for name in vocabulary.classes_of(thing)]] = True
    return covering


def neuron(weights: Floats, derived: Floats) -> Floats:
    """The logarithm of the weighted sum, kept within 0 and 1. The last weight is a bias."""
    return np.asarray(np.log((derived[:, INPUTS] @ weights[:-1] + weights[-1]).clip(1, np.e)))


def train_neuron(derived: Floats, is_focus: Flags) -> Floats:
    """By the delta rule: towards 1 for regions of the caption's classes, and else towards 0."""
    inputs = derived[:, INPUTS]
    mean, deviation = inputs.mean(axis=0), inputs.std(axis=0) + 1e-9
    scaled = np.column_stack([(inputs - mean) / deviation, np.ones(len(inputs))])
    weights = np.append(np.zeros(len(INPUTS)), np.exp(UNCAPTIONED))
    for _ in range(_EPOCHS):
        errors = is_focus - np.log((scaled @ weights).clip(1, np.e))
        weights += _SPEED * errors @ scaled / len(scaled)
    slopes = weights[:-1] / deviation
    return np.append(slopes, weights[-1] - slopes @ mean)


def caption_rule(outputs: Floats, focus: Floats, covering: Flags) -> Floats:
    """A class that the caption speaks of is scaled by the region's focus, any other by a half."""
    return outputs * np.where(covering, focus[:, None], UNCAPTIONED)
