"""The state's own numbers, each scaled from its range to [−1, 1], and then a constant 1. They suit a network.

They are not clipped, so states beyond the range can still be told apart.
"""

import numpy as np

from rlsim.algorithms.features.kind import EncodedState, FeatureKind, Sizes, StateSpace
from rlsim.core.arrays import Floats, Ints
from rlsim.numerics.jit import rule
from rlsim.optimization.optimizers.arithmetic import Vector


def ranges(sizes: Sizes, space: StateSpace) -> Floats:
    """The low end of each axis, and 2 over its span."""
    return np.array([space.low, 2 / np.where(space.high > space.low, space.high - space.low, 1.0)])


@rule
def scale(ranges: Floats, point: Vector, values: Vector) -> None:
    for axis in range(len(point)):
        values[axis] = (point[axis] - ranges[0, axis]) * ranges[1, axis] - 1
    values[len(point)] = 1


@rule
def active(size: int, ranges: Floats, state: EncodedState, indices: Ints, values: Floats) -> int:
    scale(ranges, state.point, values)
    for feature in range(len(state.point) + 1):
        indices[feature] = feature
    return len(state.point) + 1


SCALED = FeatureKind(active=active, count=lambda sizes, space: len(space.axes) + 1, numbers=ranges)
