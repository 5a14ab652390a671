"""An order of elimination that keeps the equations short: nested dissection (George and Liu, 1978).

A band of states cuts the world in two. Eliminating each half first, in the same way, never links it to the other.
"""

from typing import NamedTuple

import numpy as np

from rlsim.core.arrays import Ints
from rlsim.mdp.solver.equations import Equations, span
from rlsim.numerics.jit import kernel, rule

# The level of a state whose place in the order is final.
_PLACED = 2**62

# Parts of up to this many states are not cut further.
_LEAF = 8

# A hub has this many times more neighbours than the average state.
_HUB = 10

# States searched per call of the kernel, between which Ctrl+C gets through.
_WORK_PER_CALL = 2_000_000


class _Search(NamedTuple):
    first_link: Ints
    neighbour: Ints
    level: Ints  # per state. Every search counts on from the last, so a lower level means not yet seen.
    queue: Ints


def nested_dissection(system: Equations) -> tuple[Ints, float]:
    """The states in order, and roughly how many multiplications eliminating them will take."""
    from scipy.sparse import csr_array  # slow to import, and few worlds come this far

    count, first = system.state_count, system.first_outcome[system.first_pair]
    links = csr_array((system.weight[: first[-1]] > 0, system.next_state[: first[-1]], first), (count, count))
    links = links + links.T
    # A hub, such as the start that every cliff leads back to, would make every band wide, so it goes last.
    degree = np.diff(links.indptr)
    hubs = degree > _HUB * max(degree.mean(), 1)
    order, level = hubs.argsort(kind="stable"), np.where(hubs, _PLACED, 0)
    first_link, neighbour = links.indptr.astype(np.uint32), links.indices.astype(np.uint32)
    search = _Search(first_link, neighbour, level, np.empty_like(order))
    parts, hub_count = np.zeros((count + 1, 2), np.int64), int(hubs.sum())
    parts[0, 1] = count - hub_count
    waiting, floor, cost = 1, 1, float(hub_count) ** 3
    while waiting:
        waiting, floor, cost = _dissect(search, order, parts, waiting, floor, cost)
    return order, cost


@kernel
def _dissect(
    search: _Search, order: Ints, parts: Ints, waiting: int, floor: int, cost: float
) -> tuple[int, int, float]:
    """Cut the waiting parts, each a range of `order`, and leave what is outside each band waiting in turn."""
    level, queue, work = search.level, search.queue, 0
    while waiting and work < _WORK_PER_CALL:
        waiting -= 1
        begin, stop = parts[waiting, 0], parts[waiting, 1]
        first, unseen = begin, floor
        for place in range(begin, stop):
            if level[order[place]] >= unseen:
                continue
            # A search from anywhere ends at an edge of its piece, and one from there has narrow levels.
            end = _breadth_first(search, order[place], first, floor)
            floor = level[queue[end - 1]] + 1
            _breadth_first(search, queue[end - 1], first, floor)
            floor = level[queue[end - 1]] + 1
            if end - first > _LEAF:
                band = _cut(search, first, end)
                parts[waiting, 0], parts[waiting, 1] = first, band
                waiting += 1
                cost += float(end - band) ** 3
            first = end
        for place in range(begin, stop):
            order[place] = queue[place]
        work += stop - begin
    return waiting, floor, cost


@rule
def _breadth_first(search: _Search, root: int, first: int, floor: int) -> int:
    """A breadth-first search, queued from place `first` on. Returns where its queue ends."""
    search.queue[first], search.level[root], end = root, floor, first + 1
    while first < end:
        state = search.queue[first]
        first += 1
        for link in span(search.first_link, state):
            if search.level[search.neighbour[link]] < floor:
                search.level[search.neighbour[link]] = search.level[state] + 1
                search.queue[end] = search.neighbour[link]
                end += 1
    return end


@rule
def _cut(search: _Search, first: int, end: int) -> int:
    """Move the middle level to the end of the queue, for good, and return where it begins."""
    level, queue = search.level, search.queue
    middle, rest = level[queue[(first + end) // 2]], first
    for place in range(first, end):
        state = queue[place]
        if level[state] == middle:
            level[state] = _PLACED
        else:
            queue[place], queue[rest] = queue[rest], state
            rest += 1
    return rest
