"""The exact values of many policies at once. In a small world that takes little longer than one."""

from dataclasses import replace

import numpy as np

from rlsim.core.arrays import Floats, Ints
from rlsim.core.errors import InputError
from rlsim.mdp.solver.equations import policy_equations
from rlsim.mdp.solver.undiscounted.total_reward import total_rewards
from rlsim.mdp.table import MDP, Table


def values_of_each(mdp: MDP, policies: Floats) -> Floats:
    """A row of values for each row of policies; NaN for one that has no total. Each has its own copy of the world."""
    copies = replace(mdp, table=_side_by_side(mdp.table, len(policies))) if len(policies) > 1 else mdp
    try:
        return total_rewards(mdp, policy_equations(copies, policies.ravel())).reshape(len(policies), -1)
    except InputError:
        if len(policies) == 1:
            return np.full((1, mdp.state_count), np.nan)
        return np.concatenate([values_of_each(mdp, half) for half in np.array_split(policies, 2)])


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
