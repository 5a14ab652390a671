"""Expected total rewards, infinite ones included.

At γ = 1 a policy may stay on a loop for ever. That is worth +∞ if the loop's average reward is positive, −∞ if it is
negative, and 0 if every step pays 0. If its rewards only cancel, there is no total. Such loops are found first, which
leaves a problem whose best policy ends. Below γ = 1, discounting ends every episode, so there are none.
"""

import numpy as np

from rlsim.core.arrays import Flags, Floats, Ints
from rlsim.core.errors import InputError
from rlsim.mdp.solver.equations import STOP, ZERO, Equations, merge, one_pair_each
from rlsim.mdp.solver.optimal_values import SMALL_WORLD, optimal_values
from rlsim.mdp.solver.reachability import (
    ReverseGraph,
    end_components,
    first_pairs,
    reverse_graph,
    search_backwards,
    sure_pairs,
)
from rlsim.mdp.solver.state_elimination import eliminate
from rlsim.mdp.solver.undiscounted.positive_cycles import positive_cycles
from rlsim.mdp.table import MDP

_CANCELS = "is on an endless loop whose rewards cancel without settling (as +1, −1, +1, … do)"
_GAMBLES = "may end up gaining for ever or losing for ever"


class NoTotalError(InputError):
    """At γ = 1, the rewards from some state add up to no number, not even an infinite one."""

    def __init__(self, mdp: MDP, states: Ints, reason: str) -> None:
        self.state = int(states[0]) % mdp.state_count  # the ε-soft equations hold each state twice
        super().__init__(
            f"state {mdp.states[self.state]!r} {reason}, so at γ = 1 it has no total reward. "
            "Set γ below 1, or change a reward on the loop."
        )


def total_rewards(mdp: MDP, system: Equations) -> Floats:
    """The solution of equations made from this MDP. Raises `NoTotalError` if there is none."""
    count = system.state_count
    if count <= SMALL_WORLD and np.array_equal(system.first_pair, one_pair_each(count)):
        values = eliminate(system, np.arange(count))
        if np.isfinite(values).all():  # there is nothing to choose, and no loop
            return values
    return optimal_values(system) if mdp.gamma < 1 else _undiscounted(mdp, system)


def _undiscounted(mdp: MDP, system: Equations) -> Floats:
    graph = reverse_graph(system)
    earning, holding, level = positive_cycles(system, graph)
    free, group = end_components(system, graph, system.reward == 0)
    sure = sure_pairs(system, graph, free | holding)
    if sure.all() and not (free | holding).any():
        values = optimal_values(system, graph)
    else:
        losing = (first_pairs(graph, ~sure) != STOP) & (first_pairs(graph, sure) == STOP)
        if holding.any():
            search_backwards(graph, sure, earning)
            hopeful = search_backwards(graph, np.ones_like(sure), earning.copy())
            if losing[hopeful].any():
                raise NoTotalError(mdp, hopeful[losing[hopeful]], _GAMBLES)
        # Moving about a free loop costs nothing, so it counts as one state, where staying for ever is stopping.
        pairs = (sure & ~free & (earning == STOP)[graph.owner]).nonzero()[0]
        merged, _, renamed = merge(system, pairs, np.bincount(group[graph.owner[free]]).nonzero()[0], group)
        values = np.append(optimal_values(merged), 0)[renamed]
        values[losing], values[earning != STOP] = -np.inf, np.inf
    _check_cancelling_loops(mdp, system, graph, level, values)
    return values


def _check_cancelling_loops(mdp: MDP, system: Equations, graph: ReverseGraph, level: Flags, values: Floats) -> None:
    """Refuse a loop whose rewards cancel, unless leaving it is worth at least 0 from each of its states."""
    if not level.any():
        return
    circling, _ = end_components(system, graph, level)
    states = graph.owner[circling]
    unsettled = states[values[states] < -ZERO * system.noise_floor()]
    if len(unsettled):
        raise NoTotalError(mdp, unsettled, _CANCELS)
