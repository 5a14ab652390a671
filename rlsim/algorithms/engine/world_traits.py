"""The properties of a world that decide which parameters suit it."""

from functools import cached_property

import numpy as np

from rlsim.core.arrays import Floats
from rlsim.mdp.table import MDP

_MANY_ACTIONS = 20


class WorldTraits:
    """Each property is read from the table without solving it, and is the same for every seed."""

    def __init__(self, mdp: MDP) -> None:
        self.mdp = mdp

    @cached_property
    def rewards(self) -> Floats:
        """The mean of each outcome. One that the seed draws counts as 0."""
        rewards = self.mdp.table.reward.copy()
        if self.mdp.unknown_means:
            rewards[self.mdp.unknown_means.outcomes] = 0
        return rewards

    @property
    def reward_size(self) -> float:
        return float(np.abs(self.rewards).max(initial=0)) or 1.0

    @property
    def mean_reward_size(self) -> float:
        return float(self.mdp.table.probability @ np.abs(self.rewards)) / self.mdp.pair_count or 1.0

    @property
    def random(self) -> bool:
        """Whether the same action in the same state can turn out differently."""
        return len(self.rewards) > self.mdp.pair_count or bool(self.mdp.table.spread.any())

    @property
    def random_steps(self) -> bool:
        return self.random and not self.mdp.is_bandit

    @property
    def random_and_endless(self) -> bool:
        """Whether each value is a long discounted sum of random steps, and so is large beside what one action adds."""
        return self.random_steps and not self.mdp.can_end and self.mdp.gamma < 1

    @property
    def mean_reward(self) -> float:
        return float(self.mdp.table.probability @ self.rewards) / self.mdp.pair_count

    @property
    def close_actions(self) -> bool:
        """Whether outcomes are random and only an episode's last step pays, so that actions differ little in value."""
        return self.random_steps and self.mdp.can_end and not self.rewards[~self.mdp.table.ends].any()

    @property
    def many_close_actions(self) -> bool:
        return self.close_actions and bool(self.mdp.action_counts.max() >= _MANY_ACTIONS)

    @property
    def long_episodes(self) -> bool:
        """Whether an action, on average, has a probability under 1/3 of ending the episode."""
        table = self.mdp.table
        return bool(table.probability[table.ends].sum() < self.mdp.pair_count / 3)

    @property
    def wins_or_loses(self) -> bool:
        """Whether every reward is 0 or 1."""
        table = self.mdp.table
        return self.mdp.unknown_means is None and not table.spread.any() and bool(np.isin(table.reward, (0, 1)).all())

    @property
    def costly_steps(self) -> bool:
        """Whether every step costs and nothing is discounted, so that a policy that loops is worth −∞."""
        running = self.rewards[~self.mdp.table.ends]
        return self.mdp.gamma == 1 and self.mdp.can_end and len(running) > 0 and bool(running.max() < 0)

    @property
    def shortest_path(self) -> bool:
        """Whether the costs are all there is: no step earns anything, not even the last."""
        return self.costly_steps and bool(self.rewards.max() <= 0)

    @property
    def reward_deviation(self) -> float:
        """The standard deviation of the reward: of the most variable action, or of all together if that is more."""
        table, starts = self.mdp.table, self.mdp.table.first_outcome[:-1]
        means = np.add.reduceat(table.probability * self.rewards, starts)
        errors = self.rewards - np.repeat(means, self.mdp.outcome_counts)
        variances = np.add.reduceat(table.probability * (errors**2 + table.spread**2), starts)
        return float(np.sqrt(max(variances.max(), variances.mean() + means.var())))
