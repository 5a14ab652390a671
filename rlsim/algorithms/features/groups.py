"""State aggregation (Sutton and Barto, section 9.3). Each axis is cut into equal parts, and one cell is active."""

from rlsim.algorithms.features.kind import EncodedState, FeatureKind
from rlsim.core.arrays import Floats, Ints
from rlsim.numerics.jit import rule


@rule
def active(groups: int, numbers: Floats, state: EncodedState, indices: Ints, values: Floats) -> int:
    cell = 0
    for position in state.unit:
        cell = cell * groups + min(int(position * groups), groups - 1)
    indices[0], values[0] = cell, 1.0
    return 1


GROUPS = FeatureKind(
    active=active,
    count=lambda sizes, space: sizes["groups"] ** len(space.axes),
    width=lambda sizes, space: 1,
    keys=("groups",),
)
