"""Which loops pay for ever at γ = 1: the sign of each end component's best average reward."""

from typing import NamedTuple

import numpy as np

from rlsim.core.arrays import Flags, Floats, Ints
from rlsim.mdp.solver.graph import Graph, approach, choosing, end_components
from rlsim.mdp.solver.improvement import Estimate, improve
from rlsim.mdp.solver.lookahead import look_ahead
from rlsim.mdp.solver.optimum import SMALL, optimum, optimum_from
from rlsim.mdp.solver.system import ROUNDING, STOP, System, merge, one_each, select

# Values that a sweep still raises by this share of their size may be on their way to +∞.
_RISING = 1e-3


class Paying(NamedTuple):
    earning: Ints  # per state: a pair that holds a paying loop, or `STOP`. Each paying component has some.
    holding: Flags  # the pairs of those states that keep to their component
    level: Flags  # in the components that do not pay, pairs on which a loop might break even


def paying_loops(system: System, graph: Graph) -> Paying:
    level, pays = np.zeros(len(system.leak), bool), (system.reward > 0) & (system.leak == 0)
    if not pays.any():
        return Paying(np.full(system.state_count, STOP), level, level)
    loops, label = end_components(system, graph, system.leak == 0)
    harmless, _ = end_components(system, graph, loops & (system.reward >= 0))
    earning = choosing(graph, harmless & pays)
    approach(graph, harmless, earning)

    mixed = np.bincount(label[graph.owner[loops & pays]], minlength=len(label)) > 0  # per label
    while True:
        mixed[label[earning != STOP]] = False
        if not mixed.any():
            break
        paying, level = _try_stopping(system, graph, loops & mixed[label][graph.owner], label)
        if not len(paying):
            break
        earning[graph.owner[paying]] = paying
    return Paying(earning, loops & (earning != STOP)[graph.owner], level)


def _try_stopping(system: System, graph: Graph, loops: Flags, label: Ints) -> tuple[Ints, Flags]:
    """Let the agent stop whenever it likes on these loops. Only one that pays on average keeps it going.

    Returns pairs that hold some paying loops or, if there are none, the flags of those on which one might break even.
    Each change of choice is a strict gain, so any loop that the choices close must pay.
    """
    states, level = (choosing(graph, loops) != STOP).nonzero()[0], np.zeros_like(loops)
    stopping, rows, place = merge(system, loops.nonzero()[0], states, np.arange(system.state_count))
    values, choice = np.zeros(len(states)), stopping.first_pair[:-1].astype(np.int64)
    for sweeps in (4, 12, 48, 192) if len(states) > SMALL else ():
        estimate = Estimate(values, choice, stopping.noise_floor())
        for sweep in range(sweeps):
            progress = improve(stopping, estimate, ROUNDING, sweep % 2 == 1)
        chosen = np.bincount(rows[choice] + 1, minlength=len(loops) + 1)[1:] > 0  # all but `STOP`
        paying: Ints = end_components(system, graph, chosen)[0].nonzero()[0]
        if not len(paying) and sweeps > 4 and progress.share > _RISING:
            paying = _paying_laps(system, graph, loops, chosen, np.append(values, -1)[place], label)
        if len(paying):
            return paying, level
        if progress.share < 1e-6:
            break
    values = optimum_from(stopping, choice)
    if values.max() < np.inf:
        level[rows[look_ahead(stopping, values)[1] & (rows != STOP)]] = True
    return rows[choice[values == np.inf]], level


def _paying_laps(system: System, graph: Graph, loops: Flags, chosen: Flags, values: Floats, label: Ints) -> Ints:
    """Pairs that keep returning to a component's best state, in the components where such a lap surely pays.

    Sweeps close a loop only once every state that it may slip to finds the way back worth its cost, which takes longer
    the wider the world is.
    """
    best, rising = np.empty_like(label), values.argsort()
    best[label[rising]] = rising
    best = best[label]
    is_best = best == np.arange(len(best))
    choice = choosing(graph, chosen & is_best[graph.owner])
    near = values >= values[best] / 2  # further off, what was chosen leads into lesser loops
    approach(graph, chosen & near[graph.owner], choice)
    states = approach(graph, loops, choice)
    place = np.full(len(best), -1)
    place[states] = np.arange(len(states))
    rest_of_lap = optimum(select(system, one_each(len(states)), choice[states], np.where(is_best, -1, place)))
    pays = rest_of_lap[place[best[states]]] > 1e-5 * np.abs(rest_of_lap).max(initial=1)
    return np.asarray(choice[states[pays]])
