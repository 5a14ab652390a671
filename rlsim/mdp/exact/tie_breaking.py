"""Choosing among tied actions. At γ = 1 the choice matters: an action can tie by putting the reward off for ever."""

from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np

from rlsim.core.arrays import Flags, Floats
from rlsim.mdp.policies import first_action_policy
from rlsim.mdp.solver.equations import STOP, ZERO, Equations, equations
from rlsim.mdp.solver.reachability import ReverseGraph, end_components, first_pairs, reverse_graph, search_backwards
from rlsim.mdp.table import MDP

# Below this γ, a tied action that put the reward off would lose more than rounding can hide, and so would not tie.
NEARLY_ONE = 1 - 1e-7

# Cached, because a run asks about the same world at every snapshot.
_GRAPHS: WeakKeyDictionary[MDP, tuple[Equations, ReverseGraph]] = WeakKeyDictionary()


def tie_broken_policy(mdp: MDP, tied: Flags, values: Floats) -> Floats:
    """A policy of one tied action per state that really earns the values. It takes the first wherever that works."""
    usual = first_action_policy(mdp, tied)
    if mdp.gamma < NEARLY_ONE or np.count_nonzero(tied) == np.count_nonzero(mdp.live):
        return usual
    if mdp not in _GRAPHS:
        system = equations(replace(mdp, gamma=1))
        _GRAPHS[mdp] = system, reverse_graph(system)
    system, graph = _GRAPHS[mdp]

    # Keep the first action where it heads for an end. Elsewhere head for those states, or for another end.
    choice = first_pairs(graph, (usual > 0) & (system.leak > 0))
    search_backwards(graph, usual > 0, choice, use_unlikely=False)
    choice = np.where(choice == STOP, first_pairs(graph, tied & (system.leak > 0)), choice)
    if len(search_backwards(graph, tied, choice)) < graph.live_count:
        # With no end in reach, the values are earned by coming to rest on a free loop where nothing more is due.
        idle = (choice == STOP) & (np.abs(values) <= ZERO * system.noise_floor())
        resting, _ = end_components(system, graph, tied & (system.reward == 0) & idle[graph.owner])
        choice = np.where(choice == STOP, first_pairs(graph, resting), choice)
        search_backwards(graph, tied, choice)
    usual[(choice != STOP)[graph.owner]] = 0
    usual[choice[choice != STOP]] = 1
    return usual
