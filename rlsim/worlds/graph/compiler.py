"""From a graph's rows to the table."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from rlsim.core.arrays import Flags, Floats
from rlsim.mdp.state_names import StateNameList
from rlsim.mdp.table import MDP, Table
from rlsim.worlds.rewards import all_branches

if TYPE_CHECKING:
    from rlsim.worlds.graph.model import Graph


def compile_graph(graph: Graph) -> MDP:
    """The table of a graph that has no faults. An outcome's `detail` is the row that it came from."""
    transitions, numbered = graph.transitions, graph.transitions.numbered
    names = StateNameList(graph.state_names())
    state = np.fromiter(map(names.find, numbered.states), np.int64, len(numbered.states))

    # The table keeps a state's pairs together, and a pair's outcomes, each in the order that they were written.
    owner = state[numbered.source[numbered.first_row]]
    pair_order = np.argsort(owner, kind="stable")
    row, chance, reward, spread = all_branches(transitions.reward)
    chance *= transitions.probabilities[row]
    pair = np.argsort(pair_order)[numbered.pair[row]]
    kept = np.argsort(pair, kind="stable")
    kept = kept[chance[kept] > 0]
    row, chance, pair = row[kept], chance[kept], pair[kept]

    action_counts = np.bincount(owner, minlength=len(names))
    next_state = state[numbered.target[row]]
    table = Table.of(
        first_pair=np.r_[0, action_counts.cumsum()],
        first_outcome=np.r_[0, np.bincount(pair).cumsum()],
        probability=chance / np.bincount(pair, chance)[pair],
        next_state=next_state,
        reward=reward[kept],
        spread=spread[kept],
        ends=np.fromiter(transitions.ends, bool, len(transitions))[row] | (action_counts == 0)[next_state],
    )
    action = numbered.action[numbered.first_row[pair_order]]
    start = _start(graph.start_probabilities(), names, live=action_counts > 0)
    return MDP(table, graph.gamma, start, names, tuple(numbered.actions), action, detail=row)


def _start(probabilities: dict[str, float], names: StateNameList, live: Flags) -> Floats:
    weights = np.array([probabilities.get(name, 0) for name in names] if probabilities else live, float)
    return np.asarray(weights / weights.sum())
