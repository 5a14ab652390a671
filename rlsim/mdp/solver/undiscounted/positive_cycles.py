"""Finding the loops with a positive average reward, which are worth +∞ at γ = 1.

A loop here is an end component: a set of states and pairs that a policy can stay in for ever.
"""

from typing import NamedTuple

import numpy as np

from rlsim.core.arrays import Flags, Floats, Ints
from rlsim.mdp.solver.action_values import action_values
from rlsim.mdp.solver.equations import ROUNDING, STOP, Equations, merge, one_pair_each, select
from rlsim.mdp.solver.optimal_values import SMALL_WORLD, optimal_values, optimal_values_from
from rlsim.mdp.solver.policy_iteration import Estimate, improve
from rlsim.mdp.solver.reachability import ReverseGraph, end_components, first_pairs, search_backwards

# Values that a sweep still raises by this share of their size may be on their way to +∞.
_RISING = 1e-3

# Values that it raises by less than this share have stopped rising.
_STEADY = 1e-6

# A large world is searched for a positive loop after each of these numbers of sweeps, before it is solved outright.
_SWEEP_COUNTS = 4, 12, 48, 192

# A round trip surely pays if its reward is above this share of the largest value on the way.
_SURE_GAIN = 1e-5


class PositiveCycles(NamedTuple):
    earning: Ints  # per state: a pair that holds a paying loop, or `STOP`. Each paying component has some.
    holding: Flags  # the pairs of those states that keep to their component
    level: Flags  # in the components that do not pay, pairs on which a loop might break even


def positive_cycles(system: Equations, graph: ReverseGraph) -> PositiveCycles:
    level, pays = np.zeros(len(system.leak), bool), (system.reward > 0) & (system.leak == 0)
    if not pays.any():
        return PositiveCycles(np.full(system.state_count, STOP), level, level)
    loops, label = end_components(system, graph, system.leak == 0)
    harmless, _ = end_components(system, graph, loops & (system.reward >= 0))
    earning = first_pairs(graph, harmless & pays)
    search_backwards(graph, harmless, earning)

    mixed = np.bincount(label[graph.owner[loops & pays]], minlength=len(label)) > 0  # per label
    while True:
        mixed[label[earning != STOP]] = False
        if not mixed.any():
            break
        paying, level = _optimal_stopping(system, graph, loops & mixed[label][graph.owner], label)
        if not len(paying):
            break
        earning[graph.owner[paying]] = paying
    return PositiveCycles(earning, loops & (earning != STOP)[graph.owner], level)


def _optimal_stopping(system: Equations, graph: ReverseGraph, loops: Flags, label: Ints) -> tuple[Ints, Flags]:
    """Let the agent stop whenever it likes on these loops. Only one that pays on average keeps it going.

    Returns pairs that hold some paying loops or, if there are none, the flags of those on which one might break even.
    Each change of choice is a strict gain, so any loop that the choices close must pay.
    """
    states, level = (first_pairs(graph, loops) != STOP).nonzero()[0], np.zeros_like(loops)
    stopping, rows, place = merge(system, loops.nonzero()[0], states, np.arange(system.state_count))
    values, choice = np.zeros(len(states)), stopping.first_pair[:-1].astype(np.int64)
    for sweeps in _SWEEP_COUNTS if len(states) > SMALL_WORLD else ():
        estimate = Estimate(values, choice, stopping.noise_floor())
        for sweep in range(sweeps):
            progress = improve(stopping, estimate, ROUNDING, sweep % 2 == 1)
        chosen = np.bincount(rows[choice] + 1, minlength=len(loops) + 1)[1:] > 0  # all but `STOP`
        paying: Ints = end_components(system, graph, chosen)[0].nonzero()[0]
        if not len(paying) and sweeps > _SWEEP_COUNTS[0] and progress.share > _RISING:
            paying = _positive_round_trips(system, graph, loops, chosen, np.append(values, -1)[place], label)
        if len(paying):
            return paying, level
        if progress.share < _STEADY:
            break
    values = optimal_values_from(stopping, choice)
    if values.max() < np.inf:
        level[rows[action_values(stopping, values)[1] & (rows != STOP)]] = True
    return rows[choice[values == np.inf]], level


def _positive_round_trips(
    system: Equations, graph: ReverseGraph, loops: Flags, chosen: Flags, values: Floats, label: Ints
) -> Ints:
    """Pairs that keep returning to a component's best state, in the components where such a round trip surely pays.

    Sweeps close a loop only once every state that it may slip to finds the way back worth its cost, which takes longer
    the wider the world is.
    """
    best, rising = np.empty_like(label), values.argsort()
    best[label[rising]] = rising
    best = best[label]
    is_best = best == np.arange(len(best))
    choice = first_pairs(graph, chosen & is_best[graph.owner])
    near = values >= values[best] / 2  # further off, what was chosen leads into lesser loops
    search_backwards(graph, chosen & near[graph.owner], choice)
    states = search_backwards(graph, loops, choice)
    place = np.full(len(best), -1)
    place[states] = np.arange(len(states))
    trip = select(system, one_pair_each(len(states)), choice[states], np.where(is_best, -1, place))
    rest_of_trip = optimal_values(trip)
    pays = rest_of_trip[place[best[states]]] > _SURE_GAIN * np.abs(rest_of_trip).max(initial=1)
    return np.asarray(choice[states[pays]])
