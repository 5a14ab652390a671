"""What a linear method is asked to learn, as far as that decides which step sizes suit it."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from rlsim.algorithms.features.feature_map import FeatureMap
from rlsim.core.arrays import Floats
from rlsim.core.errors import InputError
from rlsim.mdp.exact.evaluate import evaluate
from rlsim.mdp.exact.soft import with_rewards
from rlsim.worlds.continuous.simulator import Dynamics, Simulator

# In steps: a guess for episodes whose length cannot be worked out, and the length at which episodes are usually cut.
_USUAL_HORIZON, _LONGEST_HORIZON = 50, 10_000


@dataclass(frozen=True)
class LinearTask:
    parameters: Any
    features: FeatureMap
    world: Dynamics
    policy: Floats | None = None  # the one that is evaluated, in a finite world
    is_off_policy: bool = False

    @cached_property
    def horizon(self) -> float:
        """The mean of 1 + γ + γ² + … to the end of an episode, from the state where that is greatest."""
        world, longest = self.world, 1 / max(1 - self.world.gamma, 1 / _LONGEST_HORIZON)
        if isinstance(world, Simulator):  # random actions take long to find a goal
            return min(longest, world.time_limit if world.costly_steps else _USUAL_HORIZON)
        if self.policy is None or world.why_no_table:
            return min(longest, _USUAL_HORIZON)
        with suppress(InputError):  # which says that the episodes are too long to solve for
            steps = evaluate(with_rewards(world, np.ones(len(world.table.reward))), self.policy)
            return min(longest, max(steps.values.max(), 1))
        return longest
