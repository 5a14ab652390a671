"""From the values of states to those of actions, and which of them tie."""

import numpy as np

from rlsim.core.arrays import Flags, Floats
from rlsim.mdp.solver.system import System, span
from rlsim.numerics.compiling import kernel

# Actions tie when their values differ by less than this share of the terms that were summed to get them.
TIE = 1e-12


def look_ahead(system: System, values: Floats) -> tuple[Floats, Flags]:
    """Per pair: its value, and whether that ties with the best of its state's pairs."""
    q, best = np.empty(len(system.reward)), np.empty(len(system.reward), bool)
    _look_ahead(system, values, system.noise_floor(), q, best)
    return q, best


@kernel
def _look_ahead(system: System, values: Floats, floor: float, q: Floats, best: Flags) -> None:
    for state in range(len(values)):
        top, size = -np.inf, floor
        for pair in span(system.first_pair, state):
            total, terms = system.reward[pair], abs(system.reward[pair])
            for outcome in span(system.first_outcome, pair):
                if system.weight[outcome] > 0:
                    term = system.weight[outcome] * values[system.next_state[outcome]]
                    total, terms = total + term, terms + abs(term)
            q[pair] = -np.inf if np.isnan(total) else total  # no gain makes up for the risk of losing for ever
            if total > top:
                top, size = total, max(terms, floor) if np.isfinite(terms) else 0.0
        for pair in span(system.first_pair, state):
            best[pair] = q[pair] >= top - TIE * size
