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
    RewardSums,
    add_reward,
    allocate_reward_sums,
    explain_pull,
    needs_a_bandit,
)
from rlsim.algorithms.engine.action_selection import argmax
from rlsim.algorithms.engine.agent import SAMPLED, AgentState, toward
from rlsim.algorithms.engine.allocator import Allocator, record_dtype
from rlsim.algorithms.engine.learner import Learner
from rlsim.algorithms.engine.world_traits import WorldTraits
from rlsim.core.arrays import Floats, Record
from rlsim.core.model import FrozenModel, Knob
from rlsim.mdp.table import Table
from rlsim.numerics.jit import rule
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
    prior: Annotated[
        float,
        Field(ge=1, title="Prior strength", description="Imagined pulls in the prior: 1 is the uniform Beta(1, 1)."),
        Knob("", (1, 50), log=True, main=True),
    ] = 1
    noise: Annotated[
        float,
        Field(
            ge=0,
            le=1e100,
            title="Reward noise",
            description="The standard deviation that normal beliefs assume of a reward. With 0, that of all seen.",
        ),
        Knob("σ", (0, 10), zero="estimated"),
    ] = 0


class Posteriors(NamedTuple):
    rewards: RewardSums
    arms: Record  # whether all are `bernoulli`


def allocate(blank: Allocator, parameters: Parameters) -> Posteriors:
    bernoulli = WorldTraits(blank.mdp).wins_or_loses
    return Posteriors(allocate_reward_sums(blank), blank.given(np.array([(bernoulli,)], record_dtype(bernoulli=bool))))


@rule
def beta_posterior(agent: AgentState[Posteriors], arm: int) -> tuple[float, float]:
    # Clipped, since typed rewards or an earlier form of the arm may have paid anything.
    wins = min(max(agent.own.rewards.total[arm], 0.0), agent.pair_visits[arm])
    return agent.settings.prior + wins, agent.settings.prior + agent.pair_visits[arm] - wins


@rule
def normal_prior(agent: AgentState[Posteriors]) -> tuple[float, float]:
    """The mean of all the rewards seen, and the variance `noise`² or else theirs. While they are all alike, their size
    stands in for their spread."""
    assumed = agent.settings.noise**2
    total = squares = pulls = 0.0
    for arm in range(len(agent.q)):
        total += agent.own.rewards.total[arm]
        squares += agent.own.rewards.squares[arm]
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
    imagined, pulls, total = agent.settings.prior, agent.pair_visits[arm], agent.own.rewards.total[arm]
    return (imagined * prior[0] + total) / (imagined + pulls), math.sqrt(prior[1] / (imagined + pulls))


@rule
def act(table: Table, agent: AgentState[Posteriors], state: int) -> int:
    draws, prior = agent.probabilities, normal_prior(agent)
    for arm in range(len(agent.q)):
        if agent.own.arms.bernoulli:
            wins, losses = beta_posterior(agent, arm)
            draws[arm] = beta(agent.random, wins, losses)
        else:
            mean, deviation = normal_posterior(agent, arm, prior)
            draws[arm] = mean + deviation * normal(agent.random)
    agent.now.choice_kind = SAMPLED
    return argmax(draws, 0, len(agent.q), agent.random)


@rule
def update(table: Table, agent: AgentState[Posteriors], step: Record) -> None:
    arm = step.pair
    add_reward(agent.own.rewards, step)
    agent.pair_visits[arm] += 1
    agent.q[arm] = toward(agent, step.state, arm, agent.q[arm], step.reward, 1 / agent.pair_visits[arm])


def deviations(agent: AgentState[Posteriors]) -> Floats:
    arms = range(len(agent.q))
    if agent.own.arms.bernoulli:
        wins, losses = np.transpose([beta_posterior(agent, arm) for arm in arms])
        return np.asarray(np.sqrt(wins * losses / (wins + losses + 1)) / (wins + losses))
    prior = normal_prior(agent)
    return np.array([normal_posterior(agent, arm, prior)[1] for arm in arms])


THOMPSON = Learner(
    name="thompson",
    title="Thompson sampling",
    family="Bandit",
    summary="Pulls each arm about as often as it believes that arm to be the best.",
    parameters=Parameters,
    defaults=default_parameters.thompson,
    pseudocode=PSEUDOCODE,
    unit="steps",
    act=act,
    update=update,
    explain=lambda record: explain_pull(record, 5, score="Drawn mean"),
    move_line=4,
    allocate=allocate,
    why_unsupported=needs_a_bandit,
    uncertainty=deviations,
)
