"""State values and best actions from action values."""

from typing import NamedTuple

import numpy as np

from rlsim.algorithms.engine.action_selection import max_value, pairs_of
from rlsim.algorithms.engine.sweep_loop import TIE
from rlsim.core.arrays import Flags, Floats, Ints
from rlsim.mdp.exact.tie_breaking import tie_broken_policy
from rlsim.mdp.table import MDP, Table
from rlsim.numerics.jit import kernel


class GreedyActions(NamedTuple):
    """Each array has a row per run."""

    values: Floats  # per state: the highest q
    visits: Ints  # per state
    tied: Flags  # per pair: whether it is a best action
    first: Flags  # per pair: whether it is its state's first best action


def find_greedy_actions(mdp: MDP, q: Floats, pair_visits: Ints, floor: float = 0.0) -> GreedyActions:
    """Values tie when they differ by rounding: by `TIE` times their size, or times `floor` if that is more."""
    shape = len(q), mdp.state_count
    found = GreedyActions(np.zeros(shape), np.zeros(shape, np.int64), np.empty(q.shape, bool), np.empty(q.shape, bool))
    _find(mdp.table, q, pair_visits, floor, found)
    return found


def learned_policies(mdp: MDP, found: GreedyActions) -> Floats:
    """Each run's greedy policy: the first best action.

    At γ = 1 a reward that has been found is worth as much later as now, so an action that wastes a move ties with the
    one that collects it. Only those ties are broken with the model's help; any other would flatter the learner.
    """
    policies = found.first.astype(float)
    if mdp.gamma == 1 and not mdp.why_no_table and (rewarding := (found.values > 0) & (found.visits > 0)).any():
        other_ties = found.tied & ~found.first & rewarding[:, mdp.state_of]
        for run in np.flatnonzero(other_ties.any(axis=1)):
            policies[run] = tie_broken_policy(mdp, found.first[run] | other_ties[run], found.values[run])
    return policies


@kernel
def _find(table: Table, q: Floats, pair_visits: Ints, floor: float, found: GreedyActions) -> None:
    for run in range(len(q)):
        for state in range(found.values.shape[1]):
            first, end = pairs_of(table, state)
            if end > first:
                found.values[run, state] = best = max_value(q[run], first, end)
                taken = False
                for pair in range(first, end):
                    tied = not q[run, pair] < best - TIE * max(floor, abs(best))
                    found.tied[run, pair], found.first[run, pair] = tied, tied and not taken
                    taken |= tied
                for pair in range(first, min(end, pair_visits.shape[1])):
                    found.visits[run, state] += pair_visits[run, pair]
