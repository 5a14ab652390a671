"""Policy improvement, as an in-place sweep of value iteration that also records each state's greedy action."""

from typing import NamedTuple

import numpy as np

from rlsim.core.arrays import Floats, Ints
from rlsim.mdp.solver.equations import ROUNDING, Equations, backup, span
from rlsim.numerics.jit import at, kernel, rule

# A sweep that changes no value by more than this share of its size has converged.
SETTLED = 5 * ROUNDING


class Estimate(NamedTuple):
    """The values and the policy found so far."""

    values: Floats
    choice: Ints  # per state: a pair
    floor: float  # the size of a value counts as at least this


class SweepResult(NamedTuple):
    """What one sweep changed."""

    switches: int  # states that changed their choice
    change: float  # the largest change of a value
    share: float  # the largest as a share of its value's size
    lead: float  # the smallest gap between a state's best action and its second best


@rule
def improve_states(system: Equations, estimate: Estimate, margin: float, states: range) -> SweepResult:
    values, choice, floor = estimate
    switches, change, share, lead = 0, 0.0, 0.0, np.inf
    for state in states:
        old, held = values[at(state)], at(choice[at(state)])
        size = max(abs(old), floor)
        top = second = kept = -np.inf
        chosen = held
        for pair in span(system.first_pair, state):
            q = backup(system, pair, values)
            chosen, kept = pair if q > top else chosen, q if pair == held else kept
            top, second = max(top, q), max(second, min(top, q))
        switch = top > kept + margin * size
        values[at(state)], choice[at(state)] = top if switch else kept, chosen if switch else held
        switches += switch
        change, share, lead = max(change, abs(top - old)), max(share, abs(top - old) / size), min(lead, top - second)
    return SweepResult(switches, change, share, lead)


@kernel
def improve(system: Equations, estimate: Estimate, margin: float, backwards: bool) -> SweepResult:
    """One sweep, in which a state keeps its choice unless another wins by a margin: a share of the value's size."""
    count = len(estimate.choice)
    return improve_states(system, estimate, margin, range(count - 1, -1, -1) if backwards else range(count))
