"""One feature for each state that has actions. A linear function of these is a table."""

import numpy as np

from rlsim.algorithms.features.kind import EncodedState, FeatureKind, Sizes, StateSpace
from rlsim.core.arrays import Floats, Ints
from rlsim.numerics.jit import at, rule


def places(sizes: Sizes, space: StateSpace) -> Floats:
    """Each state's place among those that have actions."""
    assert space.mdp
    return np.asarray(np.cumsum(space.mdp.live) - 1, float).clip(0)[:, None]


@rule
def active(size: int, places: Floats, state: EncodedState, indices: Ints, values: Floats) -> int:
    indices[0], values[0] = int(places[at(state.row), 0]), 1.0
    return 1


ONE_HOT = FeatureKind(
    active=active,
    count=lambda sizes, space: int(places(sizes, space)[-1, 0]) + 1,
    width=lambda sizes, space: 1,
    numbers=places,
    needs_table=True,
)
