"""A continuous world as a Gymnasium environment."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Box, Discrete
from numpy.typing import NDArray

from rlsim.core.arrays import Floats
from rlsim.numerics.random_streams import StreamPurpose, random_streams
from rlsim.worlds.continuous import ContinuousWorld
from rlsim.worlds.continuous.catalogue import step_system

Observation = NDArray[np.float32]


class ContinuousEnv(gymnasium.Env[Any, Any]):
    """Actions count `world.actions`. It has no time limit: wrap it in `TimeLimit`.

    As in Gymnasium's own, `state` has double precision and may be set, and an observation has single precision.
    """

    def __init__(self, world: ContinuousWorld) -> None:
        self._simulator = world.simulator()
        self.action_names = world.action_names
        self.observation_space = Box(*np.array(world.observed_ranges(), np.float32).T)
        self.action_space = Discrete(len(self.action_names))
        self.state: Floats | None = None

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        self.state = self._simulator.draw_start(self.np_random)
        # A child generator leaves this one's draws as they are, so the starts go on matching Gymnasium's.
        self._noise = random_streams(self.np_random.spawn(1)[0].integers(2**63), StreamPurpose.WORLD)[0]
        return self.state.astype(np.float32), {}

    def step(self, action: int) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        if self.state is None:
            raise gymnasium.error.ResetNeeded("No episode is under way. Call reset().")
        if not self.action_space.contains(action):
            raise gymnasium.error.InvalidAction(f"{action!r} is not in {self.action_space}.")
        simulator = self._simulator
        state, self.state = np.array(self.state, float).reshape(len(simulator.axes)), np.empty(len(simulator.axes))
        reward, terminated = step_system(
            simulator.system, simulator.physics, self._noise, state, int(action), self.state
        )
        return self.state.astype(np.float32), float(reward), bool(terminated), False, {}
