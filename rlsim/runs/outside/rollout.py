"""Playing a policy in an outside environment."""

from bisect import bisect
from functools import cache

import numpy as np

from rlsim.core.arrays import Floats, Record
from rlsim.mdp.rollout import Episodes
from rlsim.mdp.table import MDP
from rlsim.numerics.random_streams import StreamPurpose
from rlsim.worlds.outside.environment import OutsideEnvironment


class OutsideRollout:
    """Like a `TableRollout`, but it keeps its steps, since an environment need not repeat itself."""

    def __init__(
        self, environment: OutsideEnvironment, mdp: MDP, policy: Floats, count: int, seed: int, max_steps: int
    ) -> None:
        self.mdp, self._episodes = mdp, Episodes.empty(count)
        self._moves: list[tuple[int, float, int, bool]] = []
        random, actions = np.random.default_rng([seed, StreamPurpose.AGENT]), len(mdp.action_names)
        cumulative = cache(lambda state: policy[mdp.pairs(state)].cumsum().tolist())
        for episode in range(count):
            state = environment.reset(None if episode else seed)
            rewards: list[float] = []
            terminated = truncated = False
            while not (terminated or truncated) and len(rewards) < max_steps:
                action = bisect(cumulative(state), random.random() * cumulative(state)[-1])
                pair = state * actions + action
                state, reward, terminated, truncated = environment.step(action)
                self._moves.append((pair, reward, state, terminated))
                rewards.append(reward)
            totals = sum(rewards), mdp.gamma ** np.arange(len(rewards)) @ rewards, len(rewards), not terminated
            for column, total in zip(self._episodes, totals, strict=True):
                column[episode] = total

    def play(self, moves: Record = None) -> Episodes:
        if moves is not None:
            moves[:] = self._moves
        return self._episodes
