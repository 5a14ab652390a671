"""The state's own numbers, unscaled, and then a constant 1."""

from rlsim.algorithms.features.kind import EncodedState, FeatureKind
from rlsim.core.arrays import Floats, Ints
from rlsim.numerics.jit import rule


@rule
def active(size: int, numbers: Floats, state: EncodedState, indices: Ints, values: Floats) -> int:
    axes = len(state.point)
    for axis in range(axes):
        indices[axis], values[axis] = axis, state.point[axis]
    indices[axes], values[axes] = axes, 1.0
    return axes + 1


RAW = FeatureKind(active=active, count=lambda sizes, space: len(space.axes) + 1)
