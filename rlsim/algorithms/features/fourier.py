"""The Fourier cosine basis (Konidaris, Osentoski and Thomas, 2011; Sutton and Barto, section 9.5.2): cos(π c·s)."""

import math

from rlsim.algorithms.features.kind import EncodedState, FeatureKind
from rlsim.algorithms.features.polynomial import count, orders
from rlsim.core.arrays import Floats, Ints
from rlsim.numerics.jit import rule


@rule
def active(degree: int, frequencies: Floats, state: EncodedState, indices: Ints, values: Floats) -> int:
    for feature in range(len(frequencies)):
        phase = 0.0
        for axis in range(len(state.unit)):
            phase += frequencies[feature, axis] * state.unit[axis]
        indices[feature], values[feature] = feature, math.cos(math.pi * phase)
    return len(frequencies)


FOURIER = FeatureKind(active=active, count=count, numbers=orders, keys=("degree",))
