"""Reward against KL divergence in a text world, exactly: for one policy, and for the optimum at every β."""

from collections.abc import Iterator
from typing import NamedTuple, cast

import numpy as np

from rlsim.core.arrays import Floats
from rlsim.core.world_cache import world_cache
from rlsim.mdp.responses import responses_of
from rlsim.mdp.table import MDP

_BETAS = np.geomspace(50, 0.001, 80)  # as multiples of the range of the rewards
_WORLDS_KEPT = 4


class Frontier(NamedTuple):
    """The optima of some reward − β·KL, from the reference policy down to a β of almost 0."""

    beta: Floats
    kl: Floats
    reward: Floats  # the mean of the reward that was optimised
    true_reward: Floats


@world_cache(maxsize=_WORLDS_KEPT)
def true_rewards(mdp: MDP) -> Floats:
    """Per response. Never write to them."""
    return responses_of(mdp).totals(mdp.table.reward)


def response_shares(mdp: MDP, policy: Floats | None = None) -> Floats:
    """Per response: the probability that an episode is this one, under a policy or else the reference."""
    return _reference_shares(mdp) if policy is None or policy is mdp.reference else _shares(mdp, policy)


def kl_and_reward(mdp: MDP, policy: Floats) -> tuple[float, float]:
    """A policy's KL divergence from the reference, and its mean true reward."""
    shares = response_shares(mdp, policy)
    return _divergence(shares, response_shares(mdp)), float(shares @ true_rewards(mdp))


def optimal_shares(mdp: MDP, rewards: Floats, betas: Floats) -> Iterator[Floats]:
    """Per response, for each β in turn. For each prompt, they are proportional to reference · exp(reward / β)."""
    prompts, reference = responses_of(mdp).prompt, response_shares(mdp)
    best = np.full(prompts.max() + 1, -np.inf)
    np.maximum.at(best, prompts, rewards)
    shortfalls, starts = rewards - best[prompts], mdp.start[prompts]
    for beta in np.maximum(betas, 1e-12):
        weights = reference * np.exp(shortfalls / beta)
        yield weights / np.bincount(prompts, weights)[prompts] * starts


def frontier(mdp: MDP, rewards: Floats, betas: Floats | None = None) -> Frontier:
    """With the true rewards, no policy earns more at the same KL."""
    betas = np.append(np.inf, _BETAS * (np.ptp(rewards) or 1)) if betas is None else betas
    reference, true = response_shares(mdp), true_rewards(mdp)
    optima = optimal_shares(mdp, rewards, betas)
    points = [(_divergence(shares, reference), shares @ rewards, shares @ true) for shares in optima]
    return Frontier(betas, *np.array(points).reshape(-1, 3).T)


def aligned(mdp: MDP, rewards: Floats) -> Floats:
    """Preferences fix a reward only up to a constant for each prompt. This picks the constants at which the reference
    policy earns what it truly does, so that the two rewards can share an axis."""
    prompts = responses_of(mdp).prompt
    offsets = np.bincount(prompts, response_shares(mdp) * (true_rewards(mdp) - rewards))
    return np.asarray(rewards + offsets[prompts] / mdp.start[prompts])


@world_cache(maxsize=_WORLDS_KEPT)
def _reference_shares(mdp: MDP) -> Floats:
    return _shares(mdp, cast(Floats, mdp.reference))


def _shares(mdp: MDP, policy: Floats) -> Floats:
    responses = responses_of(mdp)
    return np.asarray(responses.probabilities(policy) * mdp.start[responses.prompt])


def _divergence(shares: Floats, reference: Floats) -> float:
    ratios = np.log(np.where(shares > 0, shares / reference, 1))
    return max(float(shares @ ratios), 0.0)
