"""Policy iteration (Sutton and Barto, section 4.3).

Each policy is evaluated exactly by state elimination, and improved by an in-place sweep that records greedy actions.
"""

from typing import NamedTuple

import numpy as np

from rlsim.core.arrays import Floats, Ints
from rlsim.mdp.solver.action_values import TIE
from rlsim.mdp.solver.equations import ROUNDING, STOP, Equations, backup, select, span
from rlsim.mdp.solver.reachability import ReverseGraph, first_pairs, search_backwards
from rlsim.mdp.solver.state_elimination import eliminate
from rlsim.numerics.interpreting import lazy_kernel
from rlsim.numerics.jit import at, rule

# Pairs of sweeps between two evaluations of a large world. They cost far less than an evaluation, and often spare one.
_LARGE_WORLD_SWEEPS = 8

# Pairs whose promise is within this share of the best count as equally promising.
EQUALLY_PROMISING = 1e-9


def policy_iteration(system: Equations, choice: Ints, order: Ints | None = None) -> Floats:
    """Improve a policy that ends, in place, and return the optimal values. Stops early if some value is infinite."""
    floor, margin = system.noise_floor(), ROUNDING
    while True:
        values = eliminate(system, choice, order)
        if not system.has_choices or not np.isfinite(values).all():
            return values
        switches, _, share, _ = improve(system, Estimate(values, choice, floor), margin, False)
        if not switches:
            return values
        if share < TIE:  # rounding must not swap tied actions for ever
            margin *= 2
        for backwards in (True, False) * (1 if order is None else _LARGE_WORLD_SWEEPS):
            improve(system, Estimate(values, choice, floor), margin, backwards)


def first_policy(system: Equations, graph: ReverseGraph, slack: float = EQUALLY_PROMISING) -> tuple[Ints, Ints]:
    """The states in order of distance from the most promising pairs, and a policy that heads for those and ends."""
    choice, apart = np.full(system.state_count, STOP), np.ones(len(system.leak), bool)
    _choose_most_promising(system, slack, choice)
    order = search_backwards(graph, apart, choice)
    if len(order) < graph.live_count:
        apart = (choice == STOP)[graph.owner]
        others = first_pairs(graph, (system.leak > 0) & apart)
        order = np.append(search_backwards(graph, apart, others), order)  # they cannot reach the rest, so go first
        choice = np.maximum(choice, others)
    return order, choice


@lazy_kernel
def _choose_most_promising(system: Equations, slack: float, choice: Ints) -> None:
    """Choose the pairs that would pay the most if they could be repeated until the episode ended."""
    top = -np.inf
    for pair in range(len(system.leak)):
        if system.leak[pair] > 0:
            top = max(top, system.reward[pair] / system.leak[pair])
    for state in range(len(choice)):
        for pair in span(system.first_pair, state):
            if system.leak[pair] > 0 and system.reward[pair] / system.leak[pair] >= top - slack * abs(top):
                choice[state] = pair
                break


def reordered(system: Equations, order: Ints, choice: Ints, fold: bool = True) -> tuple[Equations, Ints]:
    """The equations of just these states, in this order, and the same choice in their terms."""
    renamed, first_pair = np.full(system.state_count, -1, np.int32), np.zeros(len(order) + 1, np.uint32)
    pairs, new_choice = np.empty(len(system.leak), np.int32), np.empty_like(order)
    _renumber(system, order, choice, renamed, first_pair, pairs, new_choice)
    return select(system, first_pair, pairs[: first_pair[-1]], renamed, fold), new_choice


@lazy_kernel
def _renumber(
    system: Equations, order: Ints, choice: Ints, renamed: Ints, first_pair: Ints, pairs: Ints, new_choice: Ints
) -> None:
    count = 0
    for place, state in enumerate(order):
        renamed[state], new_choice[place] = place, count + choice[state] - system.first_pair[state]
        for pair in span(system.first_pair, state):
            pairs[count] = pair
            count += 1
        first_pair[place + 1] = count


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


@lazy_kernel
def improve(system: Equations, estimate: Estimate, margin: float, backwards: bool) -> SweepResult:
    """One sweep, in which a state keeps its choice unless another wins by a margin: a share of the value's size."""
    count = len(estimate.choice)
    return improve_states(system, estimate, margin, range(count - 1, -1, -1) if backwards else range(count))
