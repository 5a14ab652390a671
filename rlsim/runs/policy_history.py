"""The policies that policy iteration has been through, which its run keeps as one bit for each on every pair."""

import numpy as np

from rlsim.core.arrays import Floats
from rlsim.mdp.table import MDP
from rlsim.runs.snapshot import LearnedTables


def earlier_policies(mdp: MDP, tables: LearnedTables) -> list[Floats]:
    """Each different policy in turn, up to the present one. A pair has 1 if the policy takes it, and otherwise 0."""
    assert tables.policy_history is not None
    present, policies = tables.policy > 0, []
    for number in range(int(tables.policy_history.max(initial=0)).bit_length()):
        taken = (tables.policy_history >> number) & 1 > 0
        is_recorded = mdp.per_state(np.add, taken) > 0  # a state that awaits its improvement still has that policy
        policies.append(np.where(is_recorded[mdp.state_of], taken, present))
    policies.append(present)
    return [each.astype(float) for at, each in enumerate(policies) if not at or (each != policies[at - 1]).any()]
