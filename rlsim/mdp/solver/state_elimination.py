"""A policy's values by eliminating one state after another: Gaussian elimination that never subtracts.

Each pivot is summed from the ways out of its state (Grassmann, Taksar and Heyman, 1985). So the values keep nearly all
their digits however long episodes last, where an ordinary LU loses one for each factor of ten.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from rlsim.core.arrays import Floats, Ints
from rlsim.mdp.solver.equations import Equations, backup, length, one_pair_each, select, span
from rlsim.numerics.interpreting import lazy_kernel
from rlsim.numerics.jit import at, rule

# Multiplications per call of the kernel, between which Ctrl+C gets through.
_WORK_PER_CALL = 50_000_000


def eliminate(system: Equations, choice: Ints, order: Ints | None = None) -> Floats:
    """The values of taking pair `choice[s]` in each state s. A loop that never ends gives ±∞, or NaN if it is free."""
    count = len(choice)
    if order is not None:
        place = order.argsort()
        return eliminate(select(system, one_pair_each(count), choice[order], place), np.arange(count))[place]
    return triangulate(system, choice)[1]


def triangulate(system: Equations, choice: Ints) -> tuple[Equations, Floats]:
    """Each state's equation in terms of later states alone, and the values that those give."""
    count = len(choice)
    rows = np.empty(32 * count), np.empty(32 * count, np.uint32), np.empty(count), np.empty(count)
    reduced = Equations(system.first_pair, np.zeros(count + 1, np.uint32), *rows)
    values, row, later, done = np.empty(count), np.zeros(count), np.empty(count, np.uint32), 0
    while (done := _eliminate(system, choice, reduced, done, row, later, values)) < count:
        if int(reduced.first_outcome[done]) + count > len(reduced.weight):
            reduced = reduced._replace(weight=_doubled(reduced.weight), next_state=_doubled(reduced.next_state))
    return reduced, values


def _doubled(array: NDArray[Any]) -> NDArray[Any]:
    longer = np.empty(2 * len(array), array.dtype)
    longer[: len(array)] = array
    return longer


@lazy_kernel
def _eliminate(
    system: Equations, choice: Ints, reduced: Equations, done: int, row: Floats, later: Ints, values: Floats
) -> int:
    """Rewrite each state's equation in terms of later states alone, then read the values off from the last one back.

    `row` holds the equation at hand, a weight per state, and `later` lists the later states in it.
    """
    count, work = len(choice), 0
    for state in range(done, count):
        end = np.int64(reduced.first_outcome[state])
        if work > _WORK_PER_CALL or end + count > len(reduced.weight):
            return state
        pair = choice[state]
        reward, leak, earliest = system.reward[pair], system.leak[pair], state
        listed = _add(system, pair, system.gamma, state, row, later, 0)
        for outcome in span(system.first_outcome, pair):
            earliest = min(earliest, int(np.int64(system.next_state[outcome])))
        for earlier in range(earliest, state):
            share = row[at(earlier)]
            if share > 0:
                row[at(earlier)] = 0
                reward += share * reduced.reward[earlier]
                leak += share * reduced.leak[earlier]
                listed = _add(reduced, earlier, share, state, row, later, listed)
                work += length(reduced.first_outcome, earlier)
        work += state - earliest
        row[state], leaving = 0, leak
        for index in range(listed):
            leaving += row[later[index]]
        for index in range(listed):
            reduced.weight[end + index], reduced.next_state[end + index] = row[later[index]] / leaving, later[index]
            row[later[index]] = 0
        reduced.reward[state] = reward / leaving
        reduced.leak[state] = leak / leaving if leaving else 1.0
        reduced.first_outcome[state + 1] = end + listed
    for state in range(count - 1, -1, -1):
        values[state] = backup(reduced, state, values)
    return count


@rule
def _add(system: Equations, pair: int, share: float, state: int, row: Floats, later: Ints, listed: int) -> int:
    for outcome in span(system.first_outcome, pair):
        target, weight = system.next_state[outcome], share * system.weight[outcome]
        if row[target] == 0 and target > state and weight > 0:
            later[at(listed)] = target
            listed += 1
        row[target] += weight
    return listed
