"""The best policy for a learned reward, perhaps held near a reference policy by a KL penalty."""

from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from rlsim.core.arrays import Floats
from rlsim.mdp.exact.evaluate import NoTotalError, evaluate
from rlsim.mdp.exact.solve import solve
from rlsim.mdp.policies import uniform_policy
from rlsim.mdp.solution import Solution
from rlsim.mdp.table import MDP

SAFE_DISCOUNT = 0.99
_UNIFORM_SHARE = 0.05  # is mixed into the reference, or an action that it never takes would cost infinitely much
_MAX_ROUNDS = 100


class OptimizedPolicy(NamedTuple):
    solution: Solution  # its values are of the learned reward, without the penalty
    gamma: float
    paying_loop: bool  # at γ = 1


def with_rewards(mdp: MDP, rewards: Floats) -> MDP:
    """The same transitions, with these deterministic rewards per outcome."""
    return replace(mdp, table=mdp.table._replace(reward=rewards, spread=np.zeros(len(rewards))), unknown_means=None)


def optimize_policy(mdp: MDP, reference: Floats, kl: float) -> OptimizedPolicy:
    """Where γ = 1 gives no finite values, as when the reward has a loop that pays, it plans at `SAFE_DISCOUNT`."""
    paying_loop = True
    with suppress(NoTotalError):
        solution = solve(mdp)
        if np.isfinite(solution.values).all():
            solution = _solve_with_kl_penalty(mdp, reference, kl) if kl else solution
        if np.isfinite(solution.values).all():
            return OptimizedPolicy(solution, mdp.gamma, False)
        paying_loop = bool(np.isposinf(solution.values).any())
    return optimize_policy(replace(mdp, gamma=SAFE_DISCOUNT), reference, kl)._replace(paying_loop=paying_loop)


def _solve_with_kl_penalty(mdp: MDP, reference: Floats, kl: float) -> Solution:
    """Policy iteration on reward − β log(π / reference), whose improvement is π ∝ reference · exp(Q / β)."""
    reference = (1 - _UNIFORM_SHARE) * reference + _UNIFORM_SHARE * uniform_policy(mdp)
    policy, outcome_counts = reference, np.diff(mdp.table.first_outcome)
    for _ in range(_MAX_ROUNDS):
        penalty = kl * np.log(policy / reference, where=policy > 0, out=np.zeros(len(policy)))
        penalised = evaluate(with_rewards(mdp, mdp.table.reward - np.repeat(penalty, outcome_counts)), policy)
        if not np.isfinite(penalised.values).all():
            return penalised
        q = penalised.q + penalty
        weights = reference * np.exp((q - mdp.per_state(np.maximum, q)[mdp.state_of]) / kl)
        earlier, policy = policy, weights / mdp.per_state(np.add, weights)[mdp.state_of]
        if np.abs(policy - earlier).max() < 1e-6:
            break
    return evaluate(mdp, policy)
