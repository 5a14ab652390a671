"""Expected total rewards, infinite ones included.

Below γ = 1 everything ends. At γ = 1 a policy may keep to a loop for ever, and what that is worth depends on the
loop's best average reward: +∞ above 0, −∞ below, 0 if every step is free, and nothing at all if its steps only cancel.
Those are found from the graph first, which leaves a problem whose best policy ends.
"""

import numpy as np

from rlsim.core.arrays import Flags, Floats, Ints
from rlsim.core.errors import InputError
from rlsim.mdp.solver.elimination import eliminate
from rlsim.mdp.solver.graph import Graph, approach, choosing, end_components, reverse, sure_pairs
from rlsim.mdp.solver.optimum import SMALL, optimum
from rlsim.mdp.solver.paying import paying_loops
from rlsim.mdp.solver.system import STOP, System, merge, one_each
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


def totals(mdp: MDP, system: System) -> Floats:
    """The solution of equations made from this MDP."""
    count = system.state_count
    if count <= SMALL and np.array_equal(system.first_pair, one_each(count)):
        values = eliminate(system, np.arange(count))
        if np.isfinite(values).all():  # there is nothing to choose, and no loop
            return values
    return optimum(system) if mdp.gamma < 1 else _undiscounted(mdp, system)


def _undiscounted(mdp: MDP, system: System) -> Floats:
    graph = reverse(system)
    earning, holding, level = paying_loops(system, graph)
    free, group = end_components(system, graph, system.reward == 0)
    sure = sure_pairs(system, graph, free | holding)
    if sure.all() and not (free | holding).any():
        values = optimum(system, graph)
    else:
        losing = (choosing(graph, ~sure) != STOP) & (choosing(graph, sure) == STOP)
        if holding.any():
            approach(graph, sure, earning)
            hopeful = approach(graph, np.ones_like(sure), earning.copy())
            if losing[hopeful].any():
                raise NoTotalError(mdp, hopeful[losing[hopeful]], _GAMBLES)
        # Moving about a free loop costs nothing, so it counts as one state, where staying for ever is stopping.
        pairs = (sure & ~free & (earning == STOP)[graph.owner]).nonzero()[0]
        merged, _, renamed = merge(system, pairs, np.bincount(group[graph.owner[free]]).nonzero()[0], group)
        values = np.append(optimum(merged), 0)[renamed]
        values[losing], values[earning != STOP] = -np.inf, np.inf
    _check_settling(mdp, system, graph, level, values)
    return values


def _check_settling(mdp: MDP, system: System, graph: Graph, level: Flags, values: Floats) -> None:
    """A loop that breaks even does no harm where leaving is at least as good as the best moment of staying."""
    if not level.any():
        return
    circling, _ = end_components(system, graph, level)
    states = graph.owner[circling]
    unsettled = states[values[states] < -1e-9 * system.noise_floor()]
    if len(unsettled):
        raise NoTotalError(mdp, unsettled, _CANCELS)
