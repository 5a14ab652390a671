"""Tile coding (Sutton and Barto, section 9.5.4). Several grids lie over the states, and one tile of each is active.

`tiles` tiles span an axis, and a grid has one more, so that it still covers the axis when it is shifted.
"""

import numpy as np

from rlsim.algorithms.features.kind import EncodedState, FeatureKind, Sizes, StateSpace
from rlsim.core.arrays import Floats, Ints
from rlsim.numerics.jit import rule


def shifts(sizes: Sizes, space: StateSpace) -> Floats:
    """How far each tiling is shifted along each axis, in tiles. Steps of 1, 3, 5, … keep them off the diagonal."""
    tilings = sizes["tilings"]
    return np.outer(np.arange(tilings), 2 * np.arange(len(space.axes)) + 1) % tilings / tilings


@rule
def active(tiles: int, shifts: Floats, state: EncodedState, indices: Ints, values: Floats) -> int:
    """`shifts` has a row for each axis, so that the inner loop, over the tilings, can use the vector units."""
    tilings = shifts.shape[1]
    for tiling in range(tilings):
        indices[tiling], values[tiling] = tiling, 1.0
    for axis in range(len(state.unit)):
        position, shift = state.unit[axis] * tiles, shifts[axis]
        for tiling in range(tilings):
            indices[tiling] = indices[tiling] * np.uint32(tiles + 1) + np.uint32(np.int32(position + shift[tiling]))
    return int(tilings)


TILES = FeatureKind(
    active=active,
    count=lambda sizes, space: sizes["tilings"] * (sizes["tiles"] + 1) ** len(space.axes),
    width=lambda sizes, space: sizes["tilings"],
    numbers=lambda sizes, space: shifts(sizes, space).T,
    keys=("tilings", "tiles"),
)
