"""Thompson sampling (Thompson, 1933).

When every arm pays 0 or 1, beliefs are Beta distributions. Otherwise they are normal, around the mean of all the
rewards seen, and `noise` says how far a reward strays from its arm's mean.
"""

import math
from typing import Annotated, NamedTuple

import numpy as np
from pydantic import Field

from rlsim.algorithms import default_parameters
from rlsim.algorithms.bandit.action_values import (
    BanditLearner,
    RewardSums,
    add_reward,
    allocate_reward_sums,
    explain_pull,
)
from rlsim.algorithms.engine import AgentState, Step, Table, rule
from rlsim.algorithms.engine.action_selection import argmax
from rlsim.algorithms.engine.agent import SAMPLED, record_update
from rlsim.algorithms.engine.allocator import Allocator, record_dtype
from rlsim.algorithms.engine.world_traits import WorldTraits
from rlsim.core.arrays import Floats, Record
from rlsim.core.model import FrozenModel, Knob
from rlsim.numerics.random_streams import beta, normal

PSEUDOCODE = (
    "Give each arm a prior belief about its mean",
    "For each pull:",
    "  Draw one possible mean from each belief",
    "  Pick the arm A with the highest draw",
    "  Pull A; see R",
    "  Average R into Q(A), which narrows its belief",
)


class Parameters(FrozenModel):
    prior: Annotated[float, Knob("", (1, 50), log=True, main=True)] = Field(
        default=1, ge=1, title="Prior strength", description="Imagined pulls in the prior: 1 is the uniform Beta(1, 1)."
    )
    noise: Annotated[float, Knob("σ", (0, 10), zero="estimated")] = Field(
        default=0,
        ge=0,
        le=1e100,
        title="Reward noise",
        description="The standard deviation that normal beliefs assume of a reward. With 0, that of all seen.",
    )


class Posteriors(NamedTuple):
    rewards: RewardSums
    arms: Record  # whether all are `bernoulli`


def allocate(allocator: Allocator, parameters: Parameters) -> Posteriors:
    bernoulli = WorldTraits(allocator.mdp).wins_or_loses
    return Posteriors(
        allocate_reward_sums(allocator), allocator.given(np.array([(bernoulli,)], record_dtype(bernoulli=bool)))
    )


@rule
def beta_posterior(agent: AgentState[Posteriors], arm: int) -> tuple[float, float]:
    # Clipped, since typed rewards or an earlier form of the arm may have paid anything.
    wins = min(max(agent.extra.rewards.total[arm], 0.0), agent.pair_visits[arm])
    return agent.settings.prior + wins, agent.settings.prior + agent.pair_visits[arm] - wins


@rule
def normal_prior(agent: AgentState[Posteriors]) -> tuple[float, float]:
    """The prior's mean and variance: the mean of all rewards so far, and `noise`² or else their variance. While all the
    rewards are equal, their squared mean stands in for the variance."""
    assumed = agent.settings.noise**2
    total = squares = pulls = 0.0
    for arm in range(len(agent.q)):
        total += agent.extra.rewards.total[arm]
        squares += agent.extra.rewards.squares[arm]
        pulls += agent.pair_visits[arm]
    if squares == 0 or pulls == 0:
        return 0.0, assumed if assumed > 0 else 1.0
    mean = total / pulls
    if assumed > 0:
        return mean, assumed
    variance = squares / pulls - mean * mean
    return mean, variance if variance > 1e-12 * mean * mean else mean * mean


@rule
def normal_posterior(agent: AgentState[Posteriors], arm: int, prior: tuple[float, float]) -> tuple[float, float]:
    """The mean and the standard deviation of the belief about an arm's mean."""
    imagined, pulls, total = agent.settings.prior, agent.pair_visits[arm], agent.extra.rewards.total[arm]
    return (imagined * prior[0] + total) / (imagined + pulls), math.sqrt(prior[1] / (imagined + pulls))


@rule
def act(table: Table, agent: AgentState[Posteriors], state: int) -> int:
    draws, prior = agent.probabilities, normal_prior(agent)
    for arm in range(len(agent.q)):
        if agent.extra.arms.bernoulli:
            wins, losses = beta_posterior(agent, arm)
            draws[arm] = beta(agent.random, wins, losses)
        else:
            mean, deviation = normal_posterior(agent, arm, prior)
            draws[arm] = mean + deviation * normal(agent.random)
    agent.progress.choice_kind = SAMPLED
    return argmax(draws, 0, len(agent.q), agent.random)


@rule
def update(table: Table, agent: AgentState[Posteriors], step: Step) -> None:
    arm = step.pair
    add_reward(agent.extra.rewards, step)
    agent.pair_visits[arm] += 1
    old, alpha = agent.q[arm], 1 / agent.pair_visits[arm]
    agent.q[arm] += alpha * (step.reward - old)
    record_update(agent, step, old, agent.q[arm], alpha, step.reward)


def deviations(agent: AgentState[Posteriors]) -> Floats:
    arms = range(len(agent.q))
    if agent.extra.arms.bernoulli:
        wins, losses = np.transpose([beta_posterior(agent, arm) for arm in arms])
        return np.asarray(np.sqrt(wins * losses / (wins + losses + 1)) / (wins + losses))
    prior = normal_prior(agent)
    return np.array([normal_posterior(agent, arm, prior)[1] for arm in arms])


THOMPSON = BanditLearner(
    name="thompson",
    title="Thompson sampling",
    summary="Pulls each arm about as often as it believes that arm to be the best.",
    parameters=Parameters,
    defaults=default_parameters.thompson,
    pseudocode=PSEUDOCODE,
    act=act,
    update=update,
    explain=lambda record: explain_pull(record, 5, score="Drawn mean"),
    move_line=4,
    allocate=allocate,
    uncertainty=deviations,
)
