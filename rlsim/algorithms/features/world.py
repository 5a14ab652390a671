"""The features that are typed in a world's file, for each state or for each state and action."""

from rlsim.algorithms.features.kind import EncodedState, FeatureKind, Sizes, StateSpace
from rlsim.core.arrays import Floats, Ints
from rlsim.mdp.typed_features import feature_rows, typed_count
from rlsim.numerics.jit import at, rule


def count(sizes: Sizes, space: StateSpace) -> int:
    assert space.mdp
    return typed_count(space.mdp)


def rows(sizes: Sizes, space: StateSpace) -> Floats:
    assert space.mdp
    return feature_rows(space.mdp)


@rule
def active(size: int, rows: Floats, state: EncodedState, indices: Ints, values: Floats) -> int:
    listed = 0
    for feature, value in enumerate(rows[at(state.row)]):
        if value != 0:
            indices[listed], values[listed] = feature, value
            listed += 1
    return listed


WORLD = FeatureKind(active=active, count=count, numbers=rows, needs_table=True)
