"""The improvement half of policy iteration: value iteration in place that remembers each state's choice."""

from typing import NamedTuple

import numpy as np

from rlsim.core.arrays import Floats, Ints
from rlsim.mdp.solver.system import ROUNDING, System, backup, span
from rlsim.numerics.compiling import at, kernel, rule

# Layers that a wave keeps sweeping. At slip 0.2 each sweep leaves 0.39 of the error, so these leave only rounding.
_DEPTH = 36

# Outcomes backed up per call of a kernel, between which Ctrl+C gets through.
_SLICE = 20_000_000


class Estimate(NamedTuple):
    values: Floats
    choice: Ints  # per state: a pair
    floor: float  # the size of a value counts as at least this


class Progress(NamedTuple):
    switches: int  # states that changed their choice
    change: float  # the largest change of a value
    share: float  # the largest as a share of its value's size
    lead: float  # the least by which a choice beats its runner-up


@rule
def _improve(system: System, estimate: Estimate, margin: float, states: range) -> Progress:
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
    return Progress(switches, change, share, lead)


@kernel
def improve(system: System, estimate: Estimate, margin: float, backwards: bool) -> Progress:
    """One sweep, in which a state keeps its choice unless another wins by a margin: a share of the value's size."""
    count = len(estimate.choice)
    return _improve(system, estimate, margin, range(count - 1, -1, -1) if backwards else range(count))


@kernel
def guess_values(system: System, estimate: Estimate) -> None:
    """For states in order of distance from a goal: the values of their choice, were every setback only a pause."""
    values, choice, _ = estimate
    for state in range(len(choice)):
        total, leaving = system.reward[choice[state]], system.leak[choice[state]]
        for outcome in span(system.first_outcome, choice[state]):
            if system.next_state[outcome] < state:
                total += system.weight[outcome] * values[system.next_state[outcome]]
                leaving += system.weight[outcome]
        values[state] = total / leaving if leaving else 0.0


def find_layers(system: System, choice: Ints) -> Ints:
    """For states in order of distance from a goal, with a choice that heads there: where each distance begins."""
    bounds = np.zeros(system.state_count + 1, np.int64)
    return bounds[: _find_layers(system, choice, bounds) + 1]


@kernel
def _find_layers(system: System, choice: Ints, bounds: Ints) -> int:
    """A layer ends before the first state whose choice leads to no earlier layer."""
    layers = 0
    for state in range(1, len(choice)):
        joins = False
        for outcome in span(system.first_outcome, choice[state]):
            joins |= system.next_state[outcome] < bounds[layers]
        if not joins:
            layers += 1
            bounds[layers] = state
    bounds[layers + 1] = len(choice)
    return layers + 1


def send_wave(system: System, estimate: Estimate, layers: Ints) -> None:
    """Sweep a band of layers again and again, moving it out by one each time.

    A value depends mostly on nearer states and a little on the next few. Whole sweeps would work on far states while
    the near ones are still wrong, and so would take longer per state the larger the world is.
    """
    head, depth = 1, min(_DEPTH, len(layers))
    while head < len(layers) + depth:
        head = _advance(system, estimate, layers, depth, head)


@kernel
def _advance(system: System, estimate: Estimate, layers: Ints, depth: int, head: int) -> int:
    last, work, per_state = len(layers) - 1, 0, len(system.weight) // layers[-1] + 1
    while head <= last + depth and work < _SLICE:
        first, end = layers[max(head - depth, 0)], layers[min(head, last)]
        _improve(system, estimate, ROUNDING, range(first, end))
        work += (end - first) * per_state
        head += 1
    return head
