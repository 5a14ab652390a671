"""Reading what a student's agent has learned in a continuous world, as a function that outlives its process."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from rlsim.algorithms.features.catalogue import FeatureParameters
from rlsim.algorithms.features.feature_map import FeatureMap
from rlsim.algorithms.features.kind import StateSpace
from rlsim.algorithms.linear.function import LinearFunction
from rlsim.algorithms.user_agent.learner import UserLearner
from rlsim.algorithms.user_agent.messages import Arrays
from rlsim.core.arrays import Floats
from rlsim.core.model import FrozenModel
from rlsim.worlds.continuous.simulator import Simulator

CELLS_DRAWN, CELLS_EXPORTED = 1_024, 65_536

_AT_ONCE = 2_048  # states in one request, which has a time limit
_PROBES = 8

Ask = Callable[..., Arrays]


class AgentFunction:
    """An agent that is linear in the features that it was given is read exactly, by its weights `self.w`. Any other is
    read at the middles of a grid of cells."""

    def __init__(self, learner: UserLearner, parameters: FrozenModel, world: Simulator) -> None:
        self._world, self._space = world, StateSpace.of(world)
        self._actions = len(world.action_names) if learner.signature.acts else 0
        self.chosen = parameters if isinstance(parameters, FeatureParameters) else None
        self.features = FeatureMap(self.chosen, self._space, self._actions) if self.chosen else None
        self.weights = np.zeros((1, self.features.weight_count if self.features else 0))  # of the first run
        self.cells = CELLS_DRAWN
        self.is_exact = False
        self._on_grid: Floats | None = None

    def recipe(self) -> dict[str, Any]:
        """What the agent's process needs to make its arguments."""
        chosen = self.chosen and {"features": self.chosen.features, **self.chosen.sizes}
        bounds = np.column_stack([self._world.low, self._world.high]).tolist()
        return {"actions": len(self._world.action_names), "bounds": bounds, "chosen": chosen}

    def read(self, ask: Ask) -> None:
        weights = ask("weights", {})["weights"]
        self.is_exact = bool(self.features and weights.size)
        if self.features and self.is_exact:
            linear = self.features.at(self._probes) @ weights.T
            given = estimates(ask, self._probes).reshape(linear.shape)
            self.is_exact = np.allclose(linear, given, 1e-4, 1e-4, equal_nan=True)  # some agents round them
        self.weights[0] = weights.ravel() if self.is_exact else 0
        if not self.is_exact:
            self._on_grid = estimates(ask, self._middles)

    def function(self) -> LinearFunction:
        if self.features and self.is_exact:
            weights = self.weights.reshape(self.features.shape).copy()
            return LinearFunction(self.features, weights, self._world.action_names)
        weights = np.zeros(self._grid.shape) if self._on_grid is None else self._on_grid.T.reshape(self._grid.shape)
        return LinearFunction(self._grid, weights, self._world.action_names)

    @property
    def caveat(self) -> str:
        if self.is_exact or self._on_grid is None:
            return ""
        return (
            f"The agent's estimates are read on a grid with {self._grid.size:,} cells along each axis, "
            "so the policy that is shown, played and exported only approximates its own."
        )

    @cached_property
    def _probes(self) -> Floats:
        return np.random.default_rng(0).uniform(self._world.low, self._world.high, (_PROBES, len(self._world.axes)))

    @cached_property
    def _grid(self) -> FeatureMap:
        side = int(self.cells ** (1 / len(self._world.axes)) + 1e-9)
        return FeatureMap(FeatureParameters(features="groups", groups=side), self._space, self._actions)

    @cached_property
    def _middles(self) -> Floats:
        """In the order in which the groups are numbered."""
        return self._world.cell_middles(self._grid.size)


def estimates(ask: Ask, points: Floats) -> Floats:
    """[point, action], or one column of state values."""
    parts = (points[first : first + _AT_ONCE] for first in range(0, len(points), _AT_ONCE))
    return np.concatenate([ask("estimate", {"points": part})["estimates"] for part in parts])
