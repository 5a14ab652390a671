"""Q from V by a one-step lookahead, and the rule for which actions tie."""

import numpy as np

from rlsim.core.arrays import Flags, Floats
from rlsim.mdp.solver.equations import Equations, backup, span
from rlsim.numerics.interpreting import lazy_kernel
from rlsim.numerics.jit import at, rule

# Actions tie when their values differ by less than this share of the terms that were summed to get them.
TIE = 1e-12
MAX_NOISE = 1e-9  # a larger value is never taken for 0, however large its terms


def action_values(system: Equations, values: Floats, tolerance: float = TIE) -> tuple[Floats, Flags]:
    """Per pair: its value, and whether that ties with the best of its state's pairs."""
    q, best = np.empty(len(system.reward)), np.empty(len(system.reward), bool)
    _action_values(system, values, tolerance, TIE * system.noise_floor(), q, best)
    return q, best


@lazy_kernel
def _action_values(system: Equations, values: Floats, tolerance: float, least: float, q: Floats, best: Flags) -> None:
    for state in range(len(values)):
        top, leader = -np.inf, at(0)
        for pair in span(system.first_pair, state):
            q[pair] = backup(system, pair, values)
            if np.isnan(q[pair]):
                q[pair] = _infinite_backup(system, pair, values)
            top, leader = max(top, q[pair]), pair if q[pair] > top else leader
        margin = max(tolerance * _size(system, leader, values), least) if np.isfinite(top) else 0.0
        for pair in span(system.first_pair, state):
            best[pair] = q[pair] >= top - margin


@rule
def _infinite_backup(system: Equations, pair: int, values: Floats) -> float:
    total = 0.0
    for outcome in span(system.first_outcome, pair):
        total += system.weight[outcome] * values[system.next_state[outcome]] if system.weight[outcome] else 0.0
    # No gain makes up for the risk of losing for ever.
    return -np.inf if np.isnan(total) else float(system.reward[pair] + system.gamma * total)


@rule
def _size(system: Equations, pair: int, values: Floats) -> float:
    """The sum of the terms of a pair's value, with their signs left off."""
    total = 0.0
    for outcome in span(system.first_outcome, pair):
        total += system.weight[outcome] * abs(values[system.next_state[outcome]]) if system.weight[outcome] else 0.0
    return float(min(abs(system.reward[pair]) + system.gamma * total, 1e308))


@lazy_kernel
def clear_noise(system: Equations, policy: Floats, values: Floats, q: Floats) -> None:
    """Write 0 for each value that is only the rounding left when its terms cancel. Truly tiny values stay."""
    for state in range(len(values)):
        total, is_small = 0.0, abs(values[state]) < MAX_NOISE
        for pair in span(system.first_pair, state):
            if is_small or abs(q[pair]) < MAX_NOISE:
                size = _size(system, pair, values)
                total += policy[pair] * size
                if abs(q[pair]) < min(TIE * size, MAX_NOISE):
                    q[pair] = 0.0
        if is_small and abs(values[state]) < TIE * total:
            values[state] = 0.0
