"""A small multilayer network with ReLU units, and its gradient by backpropagation.

Its inputs are the members of a finite set, such as a world's states, so a batch is a list of their numbers. One that
comes up twice takes one row, and a one-hot input picks a row of the first weights instead of multiplying them.
"""

from typing import NamedTuple

from rlsim.core.arrays import Ints, Record
from rlsim.numerics.jit import rule, vector_rule
from rlsim.optimization.networks.array_ops import (
    add_scaled,
    clear,
    copy,
    matmul,
    relu,
    relu_backward,
    reshape_view,
    sum_rows,
)
from rlsim.optimization.optimizers.base import Vector
from rlsim.optimization.optimizers.catalogue import update


class Weights(NamedTuple):
    """Or anything of their shape: a gradient, an optimizer's memory."""

    first: Vector  # [input, unit], apart from the rest because a one-hot row belongs to its state
    rest: Vector  # the first layer's biases, then each later layer's matrix and biases


class Network(NamedTuple):
    """Its shape, and room for one batch."""

    widths: Ints  # of each hidden layer, then of the output
    features: Vector  # [member, input]; with no columns, the inputs are one-hot
    members: Ints  # the batch's, each once
    row_of: Ints  # per member: its place in `members`, if it is there
    signals: Vector  # [layer]: what its units put out, row after row
    slopes: Vector  # the same, of the loss with respect to each unit


class OptimizerState(NamedTuple):
    gradient: Weights
    m: Weights
    s: Weights
    steps: Ints  # one number: how many it has taken


@rule
def add_to_batch(network: Network, rows: int, member: int) -> int:
    """Make sure that a batch of this many rows holds a member, and say how many it then has."""
    known = network.row_of[member]
    if known < rows and network.members[known] == member:
        return rows
    network.members[rows], network.row_of[member] = member, rows
    return rows + 1


@vector_rule
def forward(network: Network, weights: Weights, rows: int) -> tuple[Vector, Vector]:
    """The batch's outputs [row, output], and zeros like them, to be filled with the loss's slopes for `backward`."""
    signals, slopes = _layer(network, 0, rows)
    _first_layer(network, weights, signals)
    for layer in range(1, len(network.widths)):
        below, (signals, slopes) = signals, _layer(network, layer, rows)
        matrix, biases = _parameters(network, weights, layer)
        relu(below)
        matmul(below, matrix, signals)
        for row in range(rows):
            add_scaled(signals[row], biases, 1.0)
    clear(slopes)
    return signals, slopes


@vector_rule
def backward(network: Network, weights: Weights, rows: int, gradient: Weights) -> None:
    """The loss's gradient, after `forward` on at least these rows."""
    for layer in range(len(network.widths) - 1, 0, -1):
        slopes, (below, slopes_below) = _layer(network, layer, rows)[1], _layer(network, layer - 1, rows)
        of_matrix, of_biases = _parameters(network, gradient, layer)
        matmul(below.T, slopes, of_matrix)
        sum_rows(slopes, of_biases)
        matmul(slopes, _parameters(network, weights, layer)[0].T, slopes_below)
        relu_backward(slopes_below, below)
    _first_gradient(network, _layer(network, 0, rows)[1], gradient)


@vector_rule
def optimizer_step(weights: Weights, training: OptimizerState, optimizer: Record) -> None:
    """One step of the optimizer on the gradient that `backward` left."""
    training.steps[0] += 1
    theta, gradient, m, s = _flat(weights), _flat(training.gradient), _flat(training.m), _flat(training.s)
    for part in range(len(theta)):
        update(optimizer, training.steps[0], theta[part], gradient[part], m[part], s[part])


@vector_rule
def copy_weights(source: Weights, other: Weights) -> None:
    for part in range(len(source)):
        copy(_flat(source)[part], _flat(other)[part])


@vector_rule
def _first_layer(network: Network, weights: Weights, signals: Vector) -> None:
    for row in range(len(signals)):
        member = network.members[row]
        copy(weights.rest, signals[row])
        if network.features.shape[1] == 0:
            add_scaled(signals[row], weights.first[member], 1.0)
        for feature in range(network.features.shape[1]):
            add_scaled(signals[row], weights.first[feature], network.features[member, feature])


@vector_rule
def _first_gradient(network: Network, slopes: Vector, gradient: Weights) -> None:
    clear(gradient.first)
    sum_rows(slopes, gradient.rest[: network.widths[0]])
    for row in range(len(slopes)):
        member = network.members[row]
        if network.features.shape[1] == 0:
            add_scaled(gradient.first[member], slopes[row], 1.0)
        for feature in range(network.features.shape[1]):
            add_scaled(gradient.first[feature], slopes[row], network.features[member, feature])


@rule
def _parameters(network: Network, weights: Weights, layer: int) -> tuple[Vector, Vector]:
    """The matrix [unit below, unit] and the biases of a layer after the first."""
    widths, start = network.widths, network.widths[0]
    for earlier in range(1, layer):
        start += (widths[earlier - 1] + 1) * widths[earlier]
    end = start + widths[layer - 1] * widths[layer]
    return reshape_view(weights.rest[start:end], (widths[layer - 1], widths[layer])), weights.rest[
        end : end + widths[layer]
    ]


@rule
def _layer(network: Network, layer: int, rows: int) -> tuple[Vector, Vector]:
    """Its signals and its slopes, each [row, unit]."""
    shape = rows, network.widths[layer]
    return reshape_view(network.signals[layer], shape), reshape_view(network.slopes[layer], shape)


@rule
def _flat(weights: Weights) -> tuple[Vector, Vector]:
    return reshape_view(weights.first, (weights.first.size,)), weights.rest
