"""Adapts a student's agent for a continuous world, whose states are arrays and whose actions are numbers."""

from functools import lru_cache
from numbers import Integral
from typing import Any, Self

import numpy as np

from rlsim.algorithms.features.catalogue import FeatureParameters
from rlsim.algorithms.features.feature_map import FeatureMap
from rlsim.algorithms.features.kind import StateSpace
from rlsim.algorithms.user_agent.adapter import AgentAdapter
from rlsim.core.arrays import Floats
from rlsim.core.errors import InputError


class FeatureFunction:
    """What an agent is given as `features`. Call it on a state for x(state). `len` gives the number of features."""

    def __init__(self, bounds: list[list[float]], chosen: dict[str, Any]) -> None:
        low, high = np.array(bounds, float).T
        self._map = FeatureMap(FeatureParameters.checked(chosen), StateSpace(("",) * len(low), low, high))
        # One step asks for the same two states several times.
        self._vector = lru_cache(4)(lambda numbers: self._map.vector(np.array(numbers)))
        self(low)  # compiling is no part of the time that the agent is allowed

    def __call__(self, state: Any) -> Floats:
        point = np.asarray(state, float)
        if point.shape != self._map.space.low.shape:
            raise InputError(f"features takes one state of {len(self._map.space.low)} numbers, not {state!r:.60}.")
        return self._vector(tuple(point.tolist())).copy()

    def __len__(self) -> int:
        return self._map.count

    def __deepcopy__(self, copied: object) -> Self:
        return self


class FunctionAdapter(AgentAdapter):
    """Its estimates are `action_values(state)`, or `value(state)` if it has no `act`."""

    observations: Floats  # the rows that the loop's states number

    def __init__(self, kind: Any, actions: int, bounds: Any, features: FeatureFunction | None, **recipe: Any) -> None:
        self._actions, self._features = actions, features
        offered = {"actions": list(range(actions)), "bounds": np.array(bounds), "features": features}
        super().__init__(kind, offered, **recipe)

    def state(self, number: int) -> Floats:
        return np.array(self.observations[number])

    def move(self, pair: int) -> tuple[Floats, int]:
        return self.state(pair // self._actions), pair % self._actions

    def pair(self, number: int, action: Any) -> int:
        if isinstance(action, Integral) and 0 <= int(action) < self._actions:
            return number * self._actions + int(action)
        raise InputError(f"act returned {action!r:.60}. Return the number of an action, from 0 to {self._actions - 1}.")

    def first_pair(self, number: int) -> int:
        return number * self._actions

    def entry(self, state: Any, action: Any) -> float:
        return float(self.estimates(state.copy())[action if self.acts else 0])

    def estimates(self, state: Floats) -> Floats:
        """One number for each action, or the state's one value."""
        given = self.agent.action_values(state) if self.acts else self.agent.value(state)
        try:
            return np.array(given, float).reshape(self._actions if self.acts else 1)
        except (TypeError, ValueError):
            name, wanted = ("action_values", f"{self._actions} numbers") if self.acts else ("value", "one number")
            raise InputError(f"{name} returned {given!r:.60}. Return {wanted}.") from None

    def weights(self) -> Floats:
        """`self.w`, if it holds a weight for each feature, with a row for each action. Otherwise it is empty."""
        w, count = getattr(self.agent, "w", None), len(self._features) if self._features else 0
        shape = (self._actions, count) if self.acts else (count,)
        return w if isinstance(w, np.ndarray) and w.dtype.kind == "f" and w.shape == shape else np.zeros(0)
