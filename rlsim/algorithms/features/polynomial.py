"""Polynomials (Sutton and Barto, section 9.5.1): every product of the axes, each to a power from 0 to the degree."""

from itertools import product

import numpy as np

from rlsim.algorithms.features.kind import EncodedState, FeatureKind, Sizes, StateSpace
from rlsim.core.arrays import Floats, Ints
from rlsim.numerics.jit import rule


def count(sizes: Sizes, space: StateSpace) -> int:
    return int((sizes["degree"] + 1) ** len(space.axes))


def orders(sizes: Sizes, space: StateSpace) -> Floats:
    """A row for each feature, with a number from 0 to the degree for each axis. The last axis changes fastest."""
    return np.array(list(product(range(sizes["degree"] + 1), repeat=len(space.axes))), float)


@rule
def active(degree: int, powers: Floats, state: EncodedState, indices: Ints, values: Floats) -> int:
    for feature in range(len(powers)):
        term = 1.0
        for axis in range(len(state.unit)):
            term *= state.unit[axis] ** int(powers[feature, axis])
        indices[feature], values[feature] = feature, term
    return len(powers)


POLYNOMIAL = FeatureKind(active=active, count=count, numbers=orders, keys=("degree",))
