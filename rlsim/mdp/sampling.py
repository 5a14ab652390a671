"""Sampling from a table: outcomes, rewards, and a testbed's random means."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from rlsim.core.arrays import Floats
from rlsim.mdp.table import MDP, Table
from rlsim.numerics.jit import at, kernel, rule
from rlsim.numerics.random_streams import RandomStream, StreamPurpose, normal, random_streams, uniform


@rule
def sample_index(probabilities: Floats, first: int, end: int, random: RandomStream) -> int:
    """Sample an index from `first` to `end` − 1. Some of the probabilities may be 0."""
    while probabilities[at(end - 1)] == 0 and end > first + 1:  # rounding may leave the others' sum just under 1
        end -= 1
    return _draw(probabilities, first, end, random)


@rule
def sample_outcome(table: Table, pair: int, random: RandomStream) -> int:
    first, end = int(np.int64(table.first_outcome[at(pair)])), int(np.int64(table.first_outcome[at(pair + 1)]))
    return _draw(table.probability, first, end, random)


@rule
def _draw(probabilities: Floats, first: int, end: int, random: RandomStream) -> int:
    """The last index gets whatever probability the others leave. A single choice uses no random number."""
    chosen = first
    if end - first > 1:
        draw, passed = uniform(random), 0.0
        for index in range(first, end - 1):
            # Counted rather than searched for: a branch on a random number is mispredicted.
            passed += probabilities[at(index)]
            chosen += draw >= passed
    return chosen


@rule
def sample_reward(table: Table, outcome: int, random: RandomStream) -> float:
    reward: float = table.reward[at(outcome)]
    if table.spread[at(outcome)] > 0:
        reward += table.spread[at(outcome)] * normal(random)
    return reward


@kernel
def _draw_means(distributions: Table, random: RandomStream, means: Floats) -> None:
    for run in range(means.shape[0]):
        for pair in range(means.shape[1]):
            outcome = sample_outcome(distributions, pair, random[run])
            means[run, pair] = sample_reward(distributions, outcome, random[run])


def mean_rewards(mdp: MDP, seeds: ArrayLike) -> Floats:
    """The mean reward of each outcome: a row for each seed, or one row for them all if the means are fixed."""
    if mdp.unknown_means is None:
        return mdp.table.reward[None]
    outcomes, distributions = mdp.unknown_means
    random = random_streams(seeds, StreamPurpose.MEANS)
    means, rewards = np.empty((len(random), len(outcomes))), np.tile(mdp.table.reward, (len(random), 1))
    _draw_means(distributions, random, means)
    rewards[:, outcomes] = means
    return rewards


def arm_values(mdp: MDP, seeds: ArrayLike) -> Floats:
    """A bandit's true action values, in rows as `mean_rewards` gives them."""
    return np.add.reduceat(mean_rewards(mdp, seeds) * mdp.table.probability, mdp.table.first_outcome[:-1], axis=1)


def mdp_for_seed(mdp: MDP, seed: int) -> MDP:
    """The MDP with the random means that this seed draws."""
    if mdp.unknown_means is None:
        return mdp
    return replace(mdp, table=mdp.table._replace(reward=mean_rewards(mdp, seed)[0]))
