"""Drawing starts, outcomes and rewards from a table."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from rlsim.core.arrays import Floats
from rlsim.mdp.table import MDP, Table
from rlsim.numerics.compiling import at, kernel, rule
from rlsim.numerics.streams import Purpose, Stream, normal, streams, uniform


@rule
def draw_among(chances: Floats, first: int, end: int, random: Stream) -> int:
    """One of `first` to `end` − 1, by their chances, of which some may be 0."""
    while chances[at(end - 1)] == 0 and end > first + 1:  # rounding may leave the others' sum a hair under 1
        end -= 1
    return _draw(chances, first, end, random)


@rule
def draw_outcome(table: Table, pair: int, random: Stream) -> int:
    first, end = int(np.int64(table.first_outcome[at(pair)])), int(np.int64(table.first_outcome[at(pair + 1)]))
    return _draw(table.probability, first, end, random)


@rule
def _draw(chances: Floats, first: int, end: int, random: Stream) -> int:
    """The last takes whatever chance the others leave. A sole choice costs no draw."""
    chosen = first
    if end - first > 1:
        draw, passed = uniform(random), 0.0
        for index in range(first, end - 1):
            # Counted rather than searched for: a branch on a random number is mispredicted.
            passed += chances[at(index)]
            chosen += draw >= passed
    return chosen


@rule
def draw_reward(table: Table, outcome: int, random: Stream) -> float:
    reward: float = table.reward[at(outcome)]
    if table.spread[at(outcome)] > 0:
        reward += table.spread[at(outcome)] * normal(random)
    return reward


@kernel
def _draw_means(distributions: Table, random: Stream, means: Floats) -> None:
    for run in range(means.shape[0]):
        for pair in range(means.shape[1]):
            means[run, pair] = draw_reward(distributions, draw_outcome(distributions, pair, random[run]), random[run])


def mean_rewards(mdp: MDP, seeds: ArrayLike) -> Floats:
    """The mean reward of each outcome: a row for each seed, or one row for them all where the seed has no say."""
    if mdp.unknown_means is None:
        return mdp.table.reward[None]
    outcomes, distributions = mdp.unknown_means
    random = streams(seeds, Purpose.MEANS)
    means, rewards = np.empty((len(random), len(outcomes))), np.tile(mdp.table.reward, (len(random), 1))
    _draw_means(distributions, random, means)
    rewards[:, outcomes] = means
    return rewards


def arm_values(mdp: MDP, seeds: ArrayLike) -> Floats:
    """A bandit's true action values, in rows as `mean_rewards` gives them."""
    return np.add.reduceat(mean_rewards(mdp, seeds) * mdp.table.probability, mdp.table.first_outcome[:-1], axis=1)


def for_seed(mdp: MDP, seed: int) -> MDP:
    """The world that this seed plays."""
    if mdp.unknown_means is None:
        return mdp
    return replace(mdp, table=mdp.table._replace(reward=mean_rewards(mdp, seed)[0]))
