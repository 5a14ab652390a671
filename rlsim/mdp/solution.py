"""The form of an exact answer."""

from dataclasses import dataclass

from rlsim.core.arrays import Flags, Floats


@dataclass(frozen=True, eq=False)
class Solution:
    """The values of a policy: the optimal one from `solve`, or a given one from `evaluate`. They may be infinite."""

    values: Floats  # per state
    q: Floats  # per pair, as are the next two
    best: Flags  # every action that ties for its state's highest q
    policy: Floats  # a policy that really earns `values`; from `solve` it takes one best action in each state
    start_value: float
