"""A small multilayer network with ReLU units, and its gradient by backpropagation.

Its inputs are the members of a finite set, such as a world's states, so a batch is a list of their numbers. One that
comes up twice takes one row. A member lists only the inputs that are not 0, so a one-hot input picks one row of the
first weights.
"""

import math
from typing import NamedTuple

from rlsim.core.arrays import Ints, Record
from rlsim.numerics.jit import at, rule, vector_rule
from rlsim.optimization.networks.array_ops import (
    add_biases,
    add_scaled,
    clear,
    copy,
    matmul,
    relu_backward,
    reshape_view,
    sum_rows,
)
from rlsim.optimization.optimizers.arithmetic import Vector
from rlsim.optimization.optimizers.catalogue import update


class Weights(NamedTuple):
    """A network's weights, or arrays of the same shape: a gradient, an optimizer's moments."""

    first: Vector  # [input, unit], apart from the rest because a one-hot row belongs to its state
    rest: Vector  # the first layer's biases, then each later layer's matrix and biases


class Network(NamedTuple):
    """A network's shape, and the working arrays for one batch."""

    widths: Ints  # of each hidden layer, then of the output
    features: Vector  # [member, k]: the values of its inputs, apart from those that are always 0
    inputs: Ints  # [member, k]: which inputs those are
    members: Ints  # the batch's, each once
    row_of: Ints  # per member: its place in `members`, if it is there
    dense: Vector  # [row, input]: the batch's inputs, zeros and all; it has no rows if most of them are 0
    activations: Vector  # [layer]: its units' outputs, row after row
    gradients: Vector  # [layer]: the loss's derivative by each of those


class OptimizerState(NamedTuple):
    gradient: Weights
    m: Weights
    s: Weights
    steps: Ints  # one number: how many it has taken


@rule
def add_to_batch(network: Network, rows: int, member: int) -> int:
    """Add a member to a batch of this many rows unless it is already there, and return the new number of rows."""
    known = network.row_of[member]
    if known < rows and network.members[known] == member:
        return rows
    network.members[rows], network.row_of[member] = member, rows
    return rows + 1


@vector_rule
def forward(network: Network, weights: Weights, rows: int) -> tuple[Vector, Vector]:
    """The batch's outputs [row, output], and zeros of that shape, to hold the loss's gradients for `backward`."""
    activations, gradients = _layer(network, 0, rows)
    _first_product(network, weights.first, activations)
    biases = weights.rest
    for layer in range(1, len(network.widths)):
        add_biases(activations, biases, 0.0)
        below, (activations, gradients) = activations, _layer(network, layer, rows)
        matrix, biases = _parameters(network, weights, layer)
        matmul(below, matrix, activations)
    add_biases(activations, biases, -math.inf)
    clear(gradients)
    return activations, gradients


@vector_rule
def backward(network: Network, weights: Weights, rows: int, gradient: Weights) -> None:
    """The loss's gradient, after `forward` on at least these rows."""
    for layer in range(len(network.widths) - 1, 0, -1):
        gradients, (below, gradients_below) = _layer(network, layer, rows)[1], _layer(network, layer - 1, rows)
        of_matrix, of_biases = _parameters(network, gradient, layer)
        matmul(below.T, gradients, of_matrix)
        sum_rows(gradients, of_biases)
        matmul(gradients, _parameters(network, weights, layer)[0].T, gradients_below)
        relu_backward(gradients_below, below)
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
def _first_product(network: Network, first: Vector, product: Vector) -> None:
    """The batch's inputs times the first weights."""
    is_dense, dense = len(network.dense) > 0, network.dense[: len(product)]
    clear(dense if is_dense else product)
    for row in range(len(product)):
        member = at(network.members[row])
        for k in range(network.features.shape[1]):
            if is_dense:
                dense[row, network.inputs[member, k]] += network.features[member, k]
            else:
                add_scaled(product[row], first[network.inputs[member, k]], network.features[member, k])
    if is_dense:
        matmul(dense, first, product)


@vector_rule
def _first_gradient(network: Network, gradients: Vector, gradient: Weights) -> None:
    sum_rows(gradients, gradient.rest[: network.widths[0]])
    if len(network.dense) > 0:
        matmul(network.dense[: len(gradients)].T, gradients, gradient.first)
        return
    clear(gradient.first)
    for row in range(len(gradients)):
        member = network.members[row]
        for k in range(network.features.shape[1]):
            add_scaled(gradient.first[network.inputs[member, k]], gradients[row], network.features[member, k])


@rule
def _parameters(network: Network, weights: Weights, layer: int) -> tuple[Vector, Vector]:
    """The matrix [unit below, unit] and the biases of a layer after the first."""
    widths, start = network.widths, network.widths[0]
    for earlier in range(1, layer):
        start += (widths[earlier - 1] + 1) * widths[earlier]
    end = start + widths[layer - 1] * widths[layer]
    matrix = reshape_view(weights.rest[start:end], (widths[layer - 1], widths[layer]))
    return matrix, weights.rest[end : end + widths[layer]]


@rule
def _layer(network: Network, layer: int, rows: int) -> tuple[Vector, Vector]:
    """A layer's activations and gradients, each [row, unit]."""
    shape = rows, network.widths[layer]
    return reshape_view(network.activations[layer], shape), reshape_view(network.gradients[layer], shape)


@rule
def _flat(weights: Weights) -> tuple[Vector, Vector]:
    return reshape_view(weights.first, (weights.first.size,)), weights.rest
