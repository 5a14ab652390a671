"""An algorithm for worlds, as opposed to an optimizer for landscapes."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from rlsim.algorithms.engine.world_traits import WorldTraits
from rlsim.core.algorithm import Algorithm
from rlsim.core.subject import Capability
from rlsim.mdp.table import MDP
from rlsim.worlds.continuous.simulator import Dynamics, Simulator


@dataclass(frozen=True, kw_only=True, eq=False)
class WorldAlgorithm(Algorithm):
    needs: Capability = Capability.EPISODES | Capability.TABLE
    run: str  # its `Run` class as `module:Name`, imported when a run starts, since runs are a layer above
    why_unsupported: Callable[[MDP], str] = lambda mdp: ""  # why it cannot run on a world
    defaults: Callable[[WorldTraits], dict[str, Any]] = lambda world: {}  # the parameters that a world calls for
    continuous_defaults: Callable[[Simulator], dict[str, Any]] = lambda world: {}

    def defaults_beside(self, given: dict[str, Any], defaults: dict[str, Any], world: Dynamics) -> dict[str, Any]:
        """A world's defaults, as they should be beside the parameters that a user gave."""
        return defaults

    def __reduce__(self) -> tuple[Callable[[str], Algorithm], tuple[str]]:
        """Pickle it by name, since it holds compiled code."""
        return _algorithm_named, (self.name,)


def _algorithm_named(name: str) -> Algorithm:
    from rlsim.algorithms.catalogue import choose

    return choose(name).algorithm
