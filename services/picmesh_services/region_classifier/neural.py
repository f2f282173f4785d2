"""A single level of neurons, one for each class: Rowe and Frew (1997), section 3.2."""

import numpy as np

from picmesh.regions import Floats, Labels, derived_columns
from picmesh_services.region_classifier.scene import Scene

_EPOCHS = 200
_BATCH = 64
_SPEED = 5.0
_MARGIN = 1.0
_RESTING = 8.0  # every neuron's sum before training, far enough above 1 for a positive logarithm

_SKEWED = derived_columns("narrowness", "texture", "contrast", "size")
_SURFACE = derived_columns("red", "green", "blue", "texture", "contrast", "diagonality")


def wide_inputs(scene: Scene) -> Floats:
    """The 17 statistics and what one level cannot work out from them: which way is up, middling
    values, and the surroundings, which the paper names as its next step."""
    own = scene.derived.copy()
    own[:, _SKEWED] = np.log1p(own[:, _SKEWED])
    basic = scene.basic
    spread = np.log1p((basic.red_deviation + basic.green_deviation + basic.blue_deviation) / 3)
    surface = np.column_stack([own[:, _SURFACE], spread])
    tints = np.diff(surface[:, :3])
    beside = scene.seams @ surface / scene.seams.sum(axis=1, keepdims=True).clip(1)
    overall = np.broadcast_to(surface.mean(axis=0), surface.shape)
    squares = np.column_stack([surface[:, :5], tints]) ** 2
    return np.column_stack([own, basic.y_skew, spread, squares, beside, overall])


def outputs(weights: Floats, inputs: Floats) -> Floats:
    """The logarithm of each weighted sum, shape (regions, classes). The last weights are biases."""
    return np.asarray(np.log((inputs @ weights[:-1] + weights[-1]).clip(1.001)))


def train(inputs: Floats, classes: Labels) -> Floats:
    """Weights of shape (inputs + 1, classes), by the paper's feedback rule.

    Feedback is given only when the right neuron does not lead. It is the product of the normalised
    input, the ratio of non-examples to examples, the error, and the learning speed.
    """
    mean, whitening = inputs.mean(axis=0), _whitening(inputs)
    normal = np.column_stack([(inputs - mean) @ whitening, np.ones(len(inputs))])
    counts = np.bincount(classes)
    ratios = ((len(classes) - counts).clip(1) / counts)[classes]
    speeds = _SPEED * ratios / ratios.mean() / (_BATCH * normal.shape[1])
    weights = np.zeros((normal.shape[1], len(counts)))
    weights[-1] = _RESTING
    total = np.zeros_like(weights)
    random = np.random.default_rng(0)
    for _ in range(_EPOCHS):
        for batch in np.array_split(random.permutation(len(normal)), len(normal) // _BATCH + 1):
            errors = _errors(normal[batch] @ weights, classes[batch])
            weights += normal[batch].T @ (errors * speeds[batch, None])
        total += weights
    # The classes overlap, so the weights never settle. Their mean over the epochs does.
    slopes = whitening @ total[:-1] / _EPOCHS
    return np.vstack([slopes, total[-1] / _EPOCHS - mean @ slopes])


def _errors(sums: Floats, classes: Labels) -> Floats:
    """The right neuron is raised by its gap to the best wrong one; those ahead of it share the same
    correction downwards. To lead is to lead by the margin, or all weights would shrink to a tie."""
    right = np.arange(len(classes)), classes
    ahead = (sums - sums[right][:, None] + _MARGIN).clip(0)
    ahead[right] = 0
    errors = -ahead / np.count_nonzero(ahead, axis=1, keepdims=True).clip(1)
    errors[right] = ahead.max(axis=1)
    return np.asarray(errors)


def _whitening(inputs: Floats) -> Floats:
    """Divides by the standard deviations, and also undoes correlation: red, green and blue rise
    together, and their small differences would otherwise take thousands of epochs to learn."""
    deviations = inputs.std(axis=0) + 1e-6
    scaled = (inputs - inputs.mean(axis=0)) / deviations
    variances, axes = np.linalg.eigh(scaled.T @ scaled / len(scaled))
    return np.asarray(axes / np.sqrt(variances + 0.003) / deviations[:, None])
