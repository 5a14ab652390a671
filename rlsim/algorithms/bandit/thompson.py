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
    arm_listing,
    pull_sentence,
)
from rlsim.algorithms.engine import AgentState, Explanation, Step, Table, UpdateRecord, rule
from rlsim.algorithms.engine.action_selection import argmax
from rlsim.algorithms.engine.agent import SAMPLED, record_update
from rlsim.algorithms.engine.allocator import Allocator, record_dtype
from rlsim.algorithms.engine.beliefs import Beliefs, BetaPosterior, NormalPosterior, Posterior
from rlsim.algorithms.engine.world_traits import WorldTraits
from rlsim.core.arrays import Record
from rlsim.core.explanation import Equation, Term, TermRole
from rlsim.core.model import FrozenModel, Knob
from rlsim.numerics.random_streams import beta, normal

PSEUDOCODE = (
    "Give each arm's mean θ a prior",
    "For each pull:",
    "  Draw θ(b) from each posterior",
    "  a ← argmax_{b} θ(b)",
    "  Pull a; observe R",
    "  posterior(θ) ∝ p(R | θ) posterior(θ)",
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


def posteriors(agent: AgentState[Posteriors]) -> tuple[Posterior, ...]:
    arms = range(len(agent.q))
    if agent.extra.arms.bernoulli:
        return tuple(BetaPosterior(*beta_posterior(agent, arm)) for arm in arms)
    prior = normal_prior(agent)
    return tuple(NormalPosterior(*normal_posterior(agent, arm, prior)) for arm in arms)


def before_last_pull(agent: AgentState[Posteriors]) -> AgentState[Posteriors]:
    """A copy of the agent with the last reward taken out of its counts and sums."""
    pulled = (np.arange(len(agent.q)) == agent.last_update.pair) & (agent.pair_visits > 0)
    reward, sums = agent.last_update.target * pulled, agent.extra.rewards
    earlier = agent.extra._replace(rewards=RewardSums(sums.total - reward, sums.squares - reward**2))
    return agent._replace(pair_visits=agent.pair_visits - pulled, extra=earlier)


def beliefs(agent: AgentState[Posteriors]) -> Beliefs:
    draws = agent.probabilities.tolist() if agent.progress.choice_kind == SAMPLED else []
    return Beliefs(posteriors(agent), posteriors(before_last_pull(agent)), tuple(draws))


def explain(record: UpdateRecord) -> Explanation:
    agent, arm = record.agent, int(record.step.pair)
    earlier, after = posteriors(before_last_pull(agent)), posteriors(agent)[arm]
    equation, working = _beta_update(agent, arm) if agent.extra.arms.bernoulli else _normal_update(agent, arm)
    listing = arm_listing(record, {"Posterior": earlier, "Draw": agent.probabilities})
    note = f"Its posterior goes from {earlier[arm]} to {after}."
    sentence = pull_sentence(record)
    return record.explanation(sentence, 5, equation, before=None, working=(working,), listing=listing, note=note)


def _beta_update(agent: AgentState[Posteriors], arm: int) -> list[Equation]:
    """The updates of α and β, with the one that changes first."""
    before, after = beta_posterior(before_last_pull(agent), arm), beta_posterior(agent, arm)
    won = Term("R", after[0] - before[0], TermRole.SOURCE)
    updates = [
        Equation(Term(name, new, TermRole.UPDATED), template, {"count": Term(name, old, TermRole.UPDATED), "won": won})
        for name, template, old, new in zip(
            (r"\alpha(a)", r"\beta(a)"), ("$count + $won", "$count + 1 - $won"), before, after, strict=True
        )
    ]
    return updates if won.value else updates[::-1]


def _normal_update(agent: AgentState[Posteriors], arm: int) -> list[Equation]:
    """The posterior's mean and standard deviation. The prior counts as n₀ pulls."""
    prior = normal_prior(agent)
    mean, deviation = normal_posterior(agent, arm, prior)
    terms = {
        "imagined": Term("n_0", agent.settings.prior),
        "centre": Term(r"\mu_0", prior[0]),
        "noise": Term(r"\sigma", math.sqrt(prior[1])),
        "total": Term(r"\Sigma R", agent.extra.rewards.total[arm], TermRole.SOURCE),
        "pulls": Term("N(a)", agent.pair_visits[arm]),
    }
    return [
        Equation(
            Term(r"\mu(a)", mean, TermRole.UPDATED), "($imagined * $centre + $total) / ($imagined + $pulls)", terms
        ),
        Equation(Term(r"\mathrm{sd}(a)", deviation), "$noise / sqrt{$imagined + $pulls}", terms),
    ]


THOMPSON = BanditLearner(
    name="thompson",
    title="Thompson sampling",
    summary="Pulls each arm about as often as it believes that arm to be the best.",
    parameters=Parameters,
    defaults=default_parameters.thompson,
    pseudocode=PSEUDOCODE,
    act=act,
    update=update,
    explain=explain,
    move_line=4,
    allocate=allocate,
    uncertainty=lambda agent: np.array([each.deviation for each in posteriors(agent)]),
    beliefs=beliefs,
)
