"""The pre-classifier: a three-layer perceptron (Kundu and Chowdhury, section II.A).

Its hidden layer is log-sigmoid and its output layer linear. It is trained on squared error.
"""

from dataclasses import dataclass

import numpy as np

from picmesh.kernels import Floats, probability

HIDDEN_SIZES = (6, 12, 24)
DECAY = 1.0  # the penalty on squared weights: there are more of them than there are examples
# A Levenberg-Marquardt step solves one equation for each output of each example.
MOST_EQUATIONS = 1000


@dataclass(frozen=True)
class Perceptron:
    hidden: Floats
    """Shape (features + 1, hidden nodes). The last row of each layer holds its biases."""
    output: Floats
    """Shape (hidden nodes + 1, classes)."""

    def __call__(self, features: Floats) -> Floats:
        """Shape (samples, features) to (samples, classes): near 1 for a class that fits."""
        return _with_bias(_activations(self, features)) @ self.output

    @property
    def weights(self) -> Floats:
        return np.concatenate([self.hidden.ravel(), self.output.ravel()])

    def moved(self, step: Floats) -> "Perceptron":
        hidden, output = np.split(self.weights + step, [self.hidden.size])
        return Perceptron(hidden.reshape(self.hidden.shape), output.reshape(self.output.shape))


def fit_perceptron(features: Floats, targets: Floats) -> Perceptron:
    """The network of the size that errs least on every fourth sample, then trained on all.

    `targets` has shape (samples, classes), with 1 for a sample's classes and 0 for the others.
    """
    # One scale for all: standardising each bin would magnify the nearly empty ones.
    centre = features.mean(axis=0)
    scale = float(np.sqrt(features.var(axis=0).sum())) / 3 or 1
    inputs = (features - centre) / scale
    trial = np.arange(len(inputs)) % 4 == 3

    def error(size: int) -> float:
        network = train(inputs[~trial], targets[~trial], size)
        return float(np.sum((network(inputs[trial]) - targets[trial]) ** 2))

    network = train(inputs, targets, min(HIDDEN_SIZES, key=error))
    weights, biases = network.hidden[:-1] / scale, network.hidden[-1]
    return Perceptron(np.vstack([weights, biases - centre @ weights]), network.output)


def train(inputs: Floats, targets: Floats, size: int) -> Perceptron:
    random = np.random.default_rng(0)
    start = Perceptron(
        random.normal(0, 0.3, (inputs.shape[1] + 1, size)),
        random.normal(0, 0.3, (size + 1, targets.shape[1])),
    )
    optimise = levenberg_marquardt if targets.size <= MOST_EQUATIONS else momentum_descent
    return optimise(start, inputs, targets)


def levenberg_marquardt(network: Perceptron, inputs: Floats, targets: Floats) -> Perceptron:
    """Equations 1 to 3, with weight decay, solved for the errors, which are fewer than weights."""
    damping = 1.0
    for _ in range(30):
        before = loss(network, inputs, targets)
        errors, slopes = (network(inputs) - targets).ravel(), jacobian(network, inputs)
        gram = slopes @ slopes.T
        while damping < 1e6:
            ridge = DECAY + damping
            shrink = -DECAY / ridge * network.weights
            pull = np.linalg.solve(gram + ridge * np.eye(len(gram)), errors + slopes @ shrink)
            tried = network.moved(shrink - pull @ slopes)
            if loss(tried, inputs, targets) < before:
                network, damping = tried, damping / 10
                break
            damping *= 10
        if loss(network, inputs, targets) > 0.998 * before:
            break
    return network


def momentum_descent(network: Perceptron, inputs: Floats, targets: Floats) -> Perceptron:
    """Equation 4, over the whole batch."""
    momentum, step = 0.98, np.zeros_like(network.weights)
    # The error curves most steeply in the output layer, in proportion to its inputs.
    rate = 40 / (len(inputs) * len(network.output))
    for _ in range(800):
        step = momentum * step - (1 - momentum) * rate * gradient(network, inputs, targets)
        network = network.moved(step)
    return network


def loss(network: Perceptron, inputs: Floats, targets: Floats) -> float:
    return float(np.sum((network(inputs) - targets) ** 2) + DECAY * np.sum(network.weights**2)) / 2


def gradient(network: Perceptron, inputs: Floats, targets: Floats) -> Floats:
    """Of `loss`, by backpropagation. Shape (weights,)."""
    active = _activations(network, inputs)
    errors = _with_bias(active) @ network.output - targets
    blame = errors @ network.output[:-1].T * active * (1 - active)
    layers = Perceptron(_with_bias(inputs).T @ blame, _with_bias(active).T @ errors)
    return layers.weights + DECAY * network.weights


def jacobian(network: Perceptron, inputs: Floats) -> Floats:
    """Each output's derivative by each weight. Shape (samples * classes, weights)."""
    active, classes = _activations(network, inputs), network.output.shape[1]
    through = np.einsum("nh,hk->nkh", active * (1 - active), network.output[:-1])
    layers = (
        np.einsum("ni,nkh->nkih", _with_bias(inputs), through),
        np.einsum("nh,kc->nkhc", _with_bias(active), np.eye(classes)),
    )
    return np.hstack([layer.reshape(len(inputs) * classes, -1) for layer in layers])


def _activations(network: Perceptron, inputs: Floats) -> Floats:
    return probability(_with_bias(inputs) @ network.hidden)


def _with_bias(inputs: Floats) -> Floats:
    return np.column_stack([inputs, np.ones(len(inputs))])
