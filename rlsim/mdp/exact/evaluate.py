"""The exact values of a given policy."""

from dataclasses import replace

import numpy as np

from rlsim.core.arrays import Floats, Ints
from rlsim.core.errors import InputError
from rlsim.mdp.solution import Solution
from rlsim.mdp.solver.action_values import MAX_NOISE, TIE, action_values, clear_noise
from rlsim.mdp.solver.equations import equations, policy_equations
from rlsim.mdp.solver.undiscounted.total_reward import NoTotalError, total_rewards
from rlsim.mdp.table import MDP, Table

__all__ = ["NoTotalError", "evaluate", "evaluate_batch", "start_value"]


def evaluate(mdp: MDP, policy: Floats) -> Solution:
    """V and Q of a policy, which may be random and may never end. Raises `NoTotalError` where it has no total."""
    values = total_rewards(mdp, policy_equations(mdp, policy))
    q, best = action_values(system := equations(mdp), values)
    clear_noise(system, np.ascontiguousarray(policy, float), values, q)
    return Solution(values, q, best, policy, start_value(mdp, values))


def start_value(mdp: MDP, values: Floats) -> float:
    """The mean value of the starts. Like an action, it is −∞ if there is any risk of that."""
    starts = mdp.start.nonzero()[0]
    reached = values[starts]
    if reached.min(initial=0) == -np.inf:
        return -np.inf
    mean = float((terms := mdp.start[starts] * reached).sum())
    return 0.0 if abs(mean) < min(TIE * abs(terms).sum(), MAX_NOISE) else mean


def evaluate_batch(mdp: MDP, policies: Floats) -> Floats:
    """The values of many policies, a row each, solved as disjoint copies of the world. NaN where there is no total."""
    copies = replace(mdp, table=_side_by_side(mdp.table, len(policies))) if len(policies) > 1 else mdp
    try:
        return total_rewards(mdp, policy_equations(copies, policies.ravel())).reshape(len(policies), -1)
    except InputError:
        if len(policies) == 1:
            return np.full((1, mdp.state_count), np.nan)
        return np.concatenate([evaluate_batch(mdp, half) for half in np.array_split(policies, 2)])


def _side_by_side(table: Table, copies: int) -> Table:
    def shifted(numbers: Ints, by: int) -> Ints:
        return (numbers + by * np.arange(copies)[:, None]).ravel()

    states, pairs, outcomes = len(table.first_pair) - 1, len(table.first_outcome) - 1, len(table.ends)
    return Table.of(
        np.append(shifted(table.first_pair[:-1], pairs), copies * pairs),
        np.append(shifted(table.first_outcome[:-1], outcomes), copies * outcomes),
        np.tile(table.probability, copies),
        shifted(table.next_state, states),
        *(np.tile(column, copies) for column in (table.reward, table.spread, table.ends)),
    )
