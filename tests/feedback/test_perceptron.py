import numpy as np
import pytest

from picmesh_services.feedback import perceptron
from picmesh_services.feedback.perceptron import Perceptron


def test_derivatives_agree_with_finite_differences():
    random = np.random.default_rng(0)
    network = Perceptron(random.normal(size=(4, 2)), random.normal(size=(3, 5)))
    inputs, targets = random.normal(size=(6, 3)), random.normal(size=(6, 5))
    nudged = [network.moved(step) for step in 1e-6 * np.eye(len(network.weights))]

    outputs = np.array([(near(inputs) - network(inputs)).ravel() for near in nudged])
    assert perceptron.jacobian(network, inputs) == pytest.approx(outputs.T / 1e-6, abs=1e-4)
    losses = np.array([perceptron.loss(near, inputs, targets) for near in nudged])
    slopes = (losses - perceptron.loss(network, inputs, targets)) / 1e-6
    assert perceptron.gradient(network, inputs, targets) == pytest.approx(slopes, abs=1e-3)


@pytest.mark.parametrize("samples", [150, 600], ids=["levenberg-marquardt", "momentum"])
def test_it_learns_a_band_that_no_line_separates(samples):
    positions = np.random.default_rng(0).uniform(100, 103, (samples, 1))
    inside = (positions > 101) & (positions < 102)
    network = perceptron.fit_perceptron(positions, np.hstack([~inside, inside]).astype(float))
    assert network(np.array([[100.2], [101.5], [102.8]])).argmax(axis=1).tolist() == [0, 1, 0]
