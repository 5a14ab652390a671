"""Expected total rewards, infinite ones included.

Below γ = 1 everything ends. At γ = 1 a policy may keep to a loop for ever, and what that is worth depends on the
loop's best average reward: +∞ above 0, −∞ below, 0 if every step is free, and nothing at all if its steps only cancel.
Those are found from the graph first, which leaves a problem whose best policy ends.
"""

from typing import NamedTuple

import numpy as np

from rlsim.core.arrays import Flags, Floats, Ints
from rlsim.core.errors import InputError
from rlsim.mdp.solver.graph import Graph, approach, choosing, end_components, reverse, sure_pairs
from rlsim.mdp.solver.lookahead import look_ahead
from rlsim.mdp.solver.optimum import iterate_policies, optimum
from rlsim.mdp.solver.system import STOP, System, select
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


class Totals(NamedTuple):
    values: Floats
    earning: Ints  # per state worth +∞: a pair that earns it; `STOP` for the others


def totals(mdp: MDP, system: System) -> Totals:
    """The solution of equations made from this MDP."""
    if mdp.gamma == 1:
        graph = reverse(system)
        loops, label = end_components(system, graph, system.leak == 0)
        if loops.any():
            return _with_loops(mdp, system, graph, loops, label)
    return Totals(optimum(system), np.full(system.state_count, STOP))


def _with_loops(mdp: MDP, system: System, graph: Graph, loops: Flags, label: Ints) -> Totals:
    earning, level = _paying_loops(system, graph, loops, label)
    free, group = end_components(system, graph, loops & (system.reward == 0))
    sure = sure_pairs(system, graph, free | (loops & (earning != STOP)[graph.owner]))
    losing = np.zeros(system.state_count, bool)
    losing[graph.owner] = True
    losing[graph.owner[sure]] = False
    if (earning != STOP).any():
        approach(graph, sure, earning)
        hopeful = approach(graph, np.ones_like(sure), earning.copy())
        if losing[hopeful].any():
            raise NoTotalError(mdp, hopeful[losing[hopeful]], _GAMBLES)

    finite = (sure & (earning == STOP)[graph.owner]).nonzero()[0]
    merged, _, renamed = _merge(system, graph, finite[~free[finite]], np.unique(group[graph.owner[free]]), group)
    values = np.append(optimum(merged), 0)[renamed]
    values[losing], values[earning != STOP] = -np.inf, np.inf
    if level.any():
        _check_settling(mdp, system, graph, level, values)
    return Totals(values, earning)


def _merge(system: System, graph: Graph, pairs: Ints, stops: Ints, group: Ints) -> tuple[System, Ints, Ints]:
    """Equations of only these pairs, with one state for each group, and the choice to stop in some of the groups.

    Also returns the old number of each new pair, and the new number of each old state.
    """
    owner = np.concatenate((stops, group[graph.owner[pairs]]))
    rows = np.concatenate((np.full(len(stops), STOP), pairs))[owner.argsort(kind="stable")]
    counts = np.bincount(owner, minlength=len(group))
    present = counts > 0
    first_pair = np.append(0, counts[present].cumsum()).astype(np.uint32)
    renamed = np.where(present, present.cumsum() - 1, -1)[group]
    return select(system, first_pair, rows, renamed), rows, renamed


def _paying_loops(system: System, graph: Graph, loops: Flags, label: Ints) -> tuple[Ints, Flags]:
    """Choices that hold a paying loop in each component that has one, and the other components' pairs that break even."""
    level, pays = np.zeros_like(loops), loops & (system.reward > 0)
    if not pays.any():
        return np.full(system.state_count, STOP), level
    harmless, _ = end_components(system, graph, loops & (system.reward >= 0))
    earning = choosing(graph, harmless & pays)
    approach(graph, harmless, earning)

    # Where signs are mixed, let the agent stop whenever it likes. Only a loop that pays on average keeps it going.
    while (mixed := np.isin(label, np.setdiff1d(label[graph.owner[pays]], label[earning != STOP]))).any():
        states, pairs = mixed.nonzero()[0], (loops & mixed[graph.owner]).nonzero()[0]
        stopping, rows, _ = _merge(system, graph, pairs, states, np.arange(system.state_count))
        choice, values = stopping.first_pair[:-1].astype(np.int64), np.zeros(system.state_count)
        values[states] = iterate_policies(stopping, choice, system.noise_floor())
        endless = values[states] == np.inf
        if not endless.any():
            _, level[pairs] = (each[pairs] for each in look_ahead(system, values, against_values=True))
            break
        earning[states[endless]] = rows[choice[endless]]
    return earning, level


def _check_settling(mdp: MDP, system: System, graph: Graph, level: Flags, values: Floats) -> None:
    """A loop that breaks even does no harm where leaving is at least as good as the best moment of staying."""
    circling, _ = end_components(system, graph, level)
    states = graph.owner[circling]
    unsettled = states[values[states] < -1e-9 * system.noise_floor()]
    if len(unsettled):
        raise NoTotalError(mdp, unsettled, _CANCELS)
