"""The state's own numbers, each scaled from its range to [−1, 1], and then a constant 1. They suit a network."""

from rlsim.algorithms.features.kind import EncodedState, FeatureKind
from rlsim.core.arrays import Floats, Ints
from rlsim.numerics.jit import rule


@rule
def active(size: int, numbers: Floats, state: EncodedState, indices: Ints, values: Floats) -> int:
    axes = len(state.unit)
    for axis in range(axes):
        indices[axis], values[axis] = axis, 2 * state.unit[axis] - 1
    indices[axes], values[axes] = axes, 1.0
    return axes + 1


SCALED = FeatureKind(active=active, count=lambda sizes, space: len(space.axes) + 1)
