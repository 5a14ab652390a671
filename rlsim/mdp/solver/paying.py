"""Which loops pay for ever at γ = 1: the sign of each end component's best average reward."""

from typing import NamedTuple

import numpy as np

from rlsim.core.arrays import Flags, Floats, Ints
from rlsim.mdp.solver.graph import Graph, approach, choosing, end_components, reverse
from rlsim.mdp.solver.improvement import Estimate, improve
from rlsim.mdp.solver.lookahead import look_ahead
from rlsim.mdp.solver.optimum import SMALL, optimum_from
from rlsim.mdp.solver.system import ROUNDING, STOP, System, merge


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

    # Where signs are mixed, let the agent stop whenever it likes. Only a loop that pays on average keeps it going.
    while (mixed := np.isin(label, np.setdiff1d(label[graph.owner[loops & pays]], label[earning != STOP]))).any():
        states, pairs = mixed.nonzero()[0], (loops & mixed[graph.owner]).nonzero()[0]
        stopping, rows, _ = merge(system, pairs, states, np.arange(system.state_count))
        choice = stopping.first_pair[:-1].astype(np.int64)
        values = _stopping_values(stopping, choice)
        endless = values == np.inf
        if not endless.any():
            level[rows[look_ahead(stopping, values)[1] & (rows != STOP)]] = True
            break
        earning[states[endless]] = rows[choice[endless]]
    return Paying(earning, loops & (earning != STOP)[graph.owner], level)


def _stopping_values(stopping: System, choice: Ints) -> Floats:
    """Improve on stopping everywhere: the optimal values, unless some turn out to be +∞ first.

    Each change of choice is a strict gain, so any loop that the choices close must pay. In a large world a few sweeps
    usually close one if there is one.
    """
    if len(choice) > SMALL:
        estimate, graph = Estimate(np.zeros(len(choice)), choice, stopping.noise_floor()), reverse(stopping)
        for sweeps in 4, 12, 48, 192:
            for sweep in range(sweeps):
                progress = improve(stopping, estimate, ROUNDING, sweep % 2 == 1)
            chosen = np.bincount(choice, minlength=len(stopping.leak)) > 0
            closed = end_components(stopping, graph, chosen)[0][choice]
            if closed.any():
                return np.where(closed, np.inf, 0)
            if progress.share < 1e-6:
                break
    return optimum_from(stopping, choice)
