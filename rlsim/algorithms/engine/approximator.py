"""What a learner has learned, where that is a function of the state and not a table."""

from collections.abc import Hashable
from typing import Any, Protocol

from rlsim.core.arrays import Floats


class Approximator(Hashable, Protocol):
    """It owns its arrays, so it can cross threads and be kept. `points` has a row for each observation."""

    @property
    def axes(self) -> tuple[str, ...]: ...

    @property
    def action_names(self) -> tuple[str, ...]: ...

    def values(self, points: Floats) -> Floats:
        """The estimated value of each point."""

    def action_values(self, points: Floats) -> Floats | None:
        """[point, action], or None if it estimates no action values."""

    def probabilities(self, points: Floats) -> Floats:
        """[point, action]: the policy that it exports. A greedy one takes the first of its best actions."""

    def data(self) -> dict[str, Any]:
        """The keys that a policy file holds it under."""
