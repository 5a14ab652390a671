"""A network as plain matrices, for reading it outside a kernel: in pictures, in policy files and in `rlsim.player`."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from rlsim.core.arrays import Floats
from rlsim.core.rounding import significant
from rlsim.optimization.networks.mlp import Weights


class Layer(NamedTuple):
    weights: Floats  # [unit below, unit]
    biases: Floats


def layers_of(weights: Weights, widths: Sequence[int]) -> tuple[Layer, ...]:
    """A copy of one run's weights, a layer at a time."""
    rest, start = weights.rest.astype(float), widths[0]
    layers = [Layer(weights.first.astype(float), rest[:start])]
    for below, width in pairwise(widths):
        end = start + below * width
        layers.append(Layer(rest[start:end].reshape(below, width), rest[end : end + width]))
        start = end + width
    return tuple(layers)


def layer_outputs(layers: Sequence[Layer], inputs: Any) -> list[Floats]:
    """Each layer's outputs [row, unit], for a dense or sparse matrix of inputs. All but the last are ReLU units."""
    outputs = []
    for layer in layers:
        inputs = inputs @ layer.weights
        inputs += layer.biases
        outputs.append(inputs if layer is layers[-1] else np.maximum(inputs, 0, out=inputs))
    return outputs


def layers_data(layers: Sequence[Layer]) -> list[dict[str, Any]]:
    """As a policy file holds them, under "network". Nine digits are all that a 32-bit weight has."""
    return [{"weights": list(map(_listed, layer.weights)), "biases": _listed(layer.biases)} for layer in layers]


def _listed(numbers: Floats) -> list[float | None]:
    return [significant(number, 9) if abs(number) < np.inf else None for number in numbers.tolist()]
