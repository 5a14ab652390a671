"""The exact values of a given policy."""

import numpy as np

from rlsim.core.arrays import Floats
from rlsim.mdp.solution import Solution
from rlsim.mdp.solver.action_values import action_values
from rlsim.mdp.solver.equations import equations, policy_equations
from rlsim.mdp.solver.undiscounted.total_reward import NoTotalError, total_rewards
from rlsim.mdp.table import MDP

__all__ = ["NoTotalError", "evaluate", "start_value"]


def evaluate(mdp: MDP, policy: Floats) -> Solution:
    """V and Q of a policy, which may be random and may never end. Raises `NoTotalError` where it has no total."""
    values = total_rewards(mdp, policy_equations(mdp, policy))
    return Solution(values, *action_values(equations(mdp), values), policy, start_value(mdp, values))


def start_value(mdp: MDP, values: Floats) -> float:
    """The mean value of the starts. Like an action, it is −∞ if there is any risk of that."""
    starts = mdp.start.nonzero()[0]
    reached = values[starts]
    return -np.inf if reached.min(initial=0) == -np.inf else float((mdp.start[starts] * reached).sum())
