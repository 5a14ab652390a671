"""The best values among the policies that end."""

import numpy as np

from rlsim.core.arrays import Floats, Ints
from rlsim.mdp.solver.elimination import eliminate
from rlsim.mdp.solver.graph import approach, choosing, reverse
from rlsim.mdp.solver.system import ROUNDING, System, backup, select, span
from rlsim.numerics.compiling import kernel


def optimum(system: System) -> Floats:
    graph = reverse(system)
    choice = choosing(graph, system.leak > 0)
    approach(graph, np.ones(len(system.leak), bool), choice)
    values, live = np.zeros(system.state_count), choice >= 0
    renamed = np.where(live, live.cumsum() - 1, -1)
    first = np.append(system.first_pair[:-1][live], system.first_pair[-1])
    solved = select(system, first, np.arange(len(system.leak)), renamed)
    values[live] = iterate_policies(solved, choice[live], system.noise_floor())
    return values


def iterate_policies(system: System, choice: Ints, floor: float) -> Floats:
    while True:
        values = eliminate(system, choice)
        if not np.isfinite(values).all() or not _improve(system, values, choice, floor):
            return values


@kernel
def _improve(system: System, values: Floats, choice: Ints, floor: float) -> bool:
    changed = False
    for state in range(len(choice)):
        best = backup(system, choice[state], values)
        best += ROUNDING * max(abs(best), floor)
        for pair in span(system.first_pair, state):
            q = backup(system, pair, values)
            if q > best:
                best, choice[state], changed = q, pair, True
    return changed
