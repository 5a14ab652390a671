"""The rules run here as plain Python, in 64 bits; the algorithms' tests run them compiled."""

import numpy as np
import pytest

from rlsim.algorithms.engine.allocator import Allocator
from rlsim.algorithms.engine.network_setup import NetworkShape
from rlsim.files.formats.builtin_worlds import builtin
from rlsim.numerics.nested_arrays import row
from rlsim.optimization.networks.mlp import add_to_batch, backward, forward

BATCH = [3, 0, 3, 4]


def made(features, widths):
    shape, allocator = NetworkShape(features, widths, float), Allocator(builtin("toy-grid").compile(), np.zeros(1, int))
    network, weights, gradient = (
        row(each, 0) for each in (shape.network(allocator, 4), *(shape.weights(allocator, name) for name in "ab"))
    )
    for part in weights:
        part[:] = np.random.default_rng(0).normal(
            0.3, size=part.shape
        )  # leaning positive, or a whole layer may be dead
    rows = 0
    for member in BATCH:
        rows = add_to_batch(network, rows, member)
    return network, weights, gradient, rows


every_input = pytest.mark.parametrize("features", [np.zeros((5, 0)), np.random.default_rng(1).normal(size=(5, 2))])


@every_input
def test_the_outputs_are_those_of_the_matrix_formula(features):
    network, (first, rest), _, rows = made(features, (4, 3, 2))
    b0, w1, b1, w2, b2 = np.split(rest, [4, 16, 19, 25])
    hidden = np.maximum((features if features.size else np.eye(5))[[3, 0, 4]] @ first + b0, 0)
    expected = np.maximum(hidden @ w1.reshape(4, 3) + b1, 0) @ w2.reshape(3, 2) + b2
    assert forward(network, made(features, (4, 3, 2))[1], rows)[0] == pytest.approx(expected)


@every_input
@pytest.mark.parametrize("widths", [(4, 1), (7, 8, 2), (6, 8, 7, 2)])
def test_backpropagation_agrees_with_finite_differences(features, widths):
    network, weights, gradient, rows = made(features, widths)

    def loss():
        return np.sin(forward(network, weights, rows)[0]).sum()

    outputs, gradients = forward(network, weights, rows)
    gradients[:] = np.cos(outputs)
    backward(network, weights, rows, gradient)
    for part, found in zip(weights, gradient, strict=True):
        assert found.any()
        for place in np.ndindex(part.shape):
            part[place] += 1e-6
            above = loss()
            part[place] -= 2e-6
            assert found[place] == pytest.approx((above - loss()) / 2e-6, abs=1e-6)
            part[place] += 1e-6
