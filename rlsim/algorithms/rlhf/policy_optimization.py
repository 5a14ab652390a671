"""The best policy for a learned reward, perhaps held near a reference policy by a KL penalty."""

from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from rlsim.core.arrays import Floats
from rlsim.core.errors import InputError
from rlsim.mdp.exact.evaluate import evaluate
from rlsim.mdp.exact.soft import soft_optimum
from rlsim.mdp.exact.solve import solve
from rlsim.mdp.policies import uniform_policy
from rlsim.mdp.solution import Solution
from rlsim.mdp.table import MDP

SAFE_DISCOUNT = 0.99
_UNIFORM_SHARE = 0.05


class OptimizedPolicy(NamedTuple):
    solution: Solution  # its values are of the learned reward, without the penalty
    gamma: float
    paying_loop: bool  # at γ = 1


def optimize_policy(mdp: MDP, reference: Floats, kl: float) -> OptimizedPolicy:
    """Where γ = 1 gives no finite values, as when the reward has a loop that pays, it plans at `SAFE_DISCOUNT`."""
    paying_loop = True
    with suppress(InputError):
        solution = solve(mdp)
        if kl and np.isfinite(solution.values).all():
            solution = evaluate(mdp, soft_optimum(mdp, reference, kl).policy)
        if np.isfinite(solution.values).all():
            return OptimizedPolicy(solution, mdp.gamma, False)
        paying_loop = bool(np.isposinf(solution.values).any())
    if mdp.gamma == SAFE_DISCOUNT:
        raise InputError("the reward model's values are too large to plan with. Try a smaller learning rate.")
    return optimize_policy(replace(mdp, gamma=SAFE_DISCOUNT), reference, kl)._replace(paying_loop=paying_loop)


def softened(mdp: MDP, reference: Floats) -> Floats:
    """The reference with a little of the uniform policy, so that feedback can teach actions that it never takes."""
    return (1 - _UNIFORM_SHARE) * reference + _UNIFORM_SHARE * uniform_policy(mdp)
