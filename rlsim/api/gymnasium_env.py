"""A world's table as a Gymnasium environment."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Discrete

from rlsim.core.arrays import Floats
from rlsim.mdp.table import MDP


class WorldEnv(gymnasium.Env[Any, Any]):
    """Observations count `world.states` and actions `world.actions`. It has no time limit: wrap it in `TimeLimit`.

    `info` holds the state's name and its `action_mask`. An action that the state does not offer acts as the first
    one that it does, which leaves the optimal values as they are.
    """

    def __init__(self, mdp: MDP) -> None:
        self.mdp = mdp
        self.observation_space = Discrete(len(mdp.numbering.states))
        self.action_space = Discrete(len(mdp.numbering.actions))
        self._columns = mdp.numbering.columns[mdp.action]  # per pair: its action's number
        self._starts = np.cumsum(mdp.start)
        self._state: int | None = None

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[int, dict[str, Any]]:
        super().reset(seed=seed)
        self._state = self._draw(self._starts)
        return int(self.mdp.numbering.rows[self._state]), self._info(self._state)

    def step(self, action: int) -> tuple[int, float, bool, bool, dict[str, Any]]:
        if self._state is None:
            raise gymnasium.error.ResetNeeded("No episode is under way. Call reset().")
        if not self.action_space.contains(action):
            raise gymnasium.error.InvalidAction(f"{action!r} is not in {self.action_space}.")
        table, pairs = self.mdp.table, self.mdp.pairs(self._state)
        outcomes = self.mdp.outcomes(next((pair for pair in pairs if self._columns[pair] == action), pairs[0]))
        outcome = outcomes[self._draw(np.cumsum(table.probability[outcomes.start : outcomes.stop]))]
        reward = self.np_random.normal(table.reward[outcome], table.spread[outcome])
        state, terminated = int(table.next_state[outcome]), bool(table.ends[outcome])
        self._state = None if terminated else state
        return int(self.mdp.numbering.rows[state]), float(reward), terminated, False, self._info(state)

    def _draw(self, cumulative: Floats) -> int:
        return int(np.searchsorted(cumulative, self.np_random.random() * cumulative[-1], side="right"))

    def _info(self, state: int) -> dict[str, Any]:
        mask = np.zeros(len(self.mdp.numbering.actions), np.int8)
        mask[self._columns[self.mdp.pairs(state)]] = 1
        return {"state": self.mdp.states[state], "action_mask": mask}
