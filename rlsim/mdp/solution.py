"""The form of an exact answer."""

from dataclasses import dataclass

import numpy as np

from rlsim.core.arrays import Flags, Floats
from rlsim.mdp.table import MDP


@dataclass(frozen=True, eq=False)
class Solution:
    """The values of a policy: the optimal one from `solve`, or a given one from `evaluate`. They may be infinite."""

    values: Floats  # per state
    q: Floats  # per pair, as are the next two
    best: Flags  # every action that ties for its state's highest q
    policy: Floats  # a policy that really earns `values`; from `solve` it takes one best action in each state
    start_value: float
    average_rewards: Floats | None = None  # per state, from `solve` if some value is infinite: the best reward per step
    tiny_losses: Floats | None = None  # per pair: V − Q where that is too small to show in them, and otherwise 0
    steps_left: int | None = None  # with a finite horizon, and then:
    next_values: Floats | None = None  # per state: the values with one step fewer, from which q was found

    def losses(self, mdp: MDP) -> Floats:
        """Per pair: V − Q, the cost of taking it once. That is 0 if it is best, or if V and Q are the same infinity."""
        values = self.values[mdp.state_of]
        losses = np.subtract(values, self.q, out=np.zeros_like(values), where=~self.best & (self.q < values))
        return losses if self.tiny_losses is None else np.where(self.tiny_losses > 0, self.tiny_losses, losses)
