"""Graph searches: which states can reach a goal, which surely can, and which can loop for ever."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rlsim.core.arrays import Flags, Ints
from rlsim.mdp.solver.equations import STOP, Equations, length, span
from rlsim.numerics.interpreting import lazy_kernel
from rlsim.numerics.jit import at, rule


class ReverseGraph(NamedTuple):
    """A system's outcomes, listed by the state that they enter."""

    first_entry: NDArray[np.uint32]  # per state, and one more
    pair: NDArray[np.uint32]  # per entry
    likely: Flags  # per entry: no other outcome of its pair is more so
    owner: Ints  # per pair: its state
    live_count: int  # of the states that have pairs


def reverse_graph(system: Equations) -> ReverseGraph:
    count = len(system.weight)
    first_entry = np.zeros(system.state_count + 2, np.uint32)
    live_count = int(np.count_nonzero(system.first_pair[1:] > system.first_pair[:-1]))
    graph = ReverseGraph(first_entry, np.empty(count, np.uint32), np.empty(count, bool), system.owners(), live_count)
    _reverse(system, graph)
    return graph._replace(first_entry=first_entry[:-1])


@lazy_kernel
def _reverse(system: Equations, graph: ReverseGraph) -> None:
    """A counting sort. Counts are kept two places up, so that filling leaves each state's start in its own place."""
    first = graph.first_entry
    for outcome in range(system.first_outcome[-1]):
        first[system.next_state[at(outcome)] + at(2)] += system.weight[at(outcome)] > 0
    for state in range(2, len(first)):
        first[state] += first[state - 1]
    for pair in range(len(system.reward)):
        most = 0.0
        for outcome in span(system.first_outcome, pair):
            most = max(most, system.weight[outcome])
        for outcome in span(system.first_outcome, pair):
            if system.weight[outcome] > 0:
                place = system.next_state[outcome] + at(1)
                graph.pair[first[place]], graph.likely[first[place]] = pair, system.weight[outcome] == most
                first[place] += 1


def first_pairs(graph: ReverseGraph, pairs: Flags) -> Ints:
    """Per state: the first of these pairs that is its own, or `STOP`."""
    choice, backwards = np.full(len(graph.first_entry) - 1, STOP), pairs.nonzero()[0][::-1]
    choice[graph.owner[backwards]] = backwards
    return choice


def search_backwards(graph: ReverseGraph, usable: Flags, choice: Ints, use_unlikely: bool = True) -> Ints:
    """Search backwards from the states that have a `choice`, and give each state found a usable pair that leads there.

    Returns all those states, nearest first. An outcome that is not its pair's likeliest is followed only where there
    is no other way, and only if `use_unlikely`.
    """
    order = np.empty_like(choice)
    return order[: _approach(graph, usable, choice, use_unlikely, order)]


@lazy_kernel
def _approach(graph: ReverseGraph, usable: Flags, choice: Ints, use_unlikely: bool, order: Ints) -> int:
    """A breadth-first search by likely entries. Whenever it runs dry, a second one goes on to the next unlikely one."""
    found = done = behind = tried = 0
    for state in range(len(choice)):
        if choice[state] != STOP:
            order[found] = state
            found += 1
    while found < graph.live_count and (done < found or (use_unlikely and behind < found)):
        if done < found:
            for entry in span(graph.first_entry, order[done]):
                if graph.likely[entry]:
                    found = _admit(graph, entry, usable, choice, order, found)
            done += 1
        elif tried < length(graph.first_entry, order[behind]):
            found = _admit(graph, graph.first_entry[order[behind]] + tried, usable, choice, order, found)
            tried += 1
        else:
            behind, tried = behind + 1, 0
    return found


@rule
def _admit(graph: ReverseGraph, entry: int, usable: Flags, choice: Ints, order: Ints, found: int) -> int:
    pair = graph.pair[at(entry)]
    source = at(graph.owner[pair])
    if choice[source] != STOP or not usable[pair]:
        return found
    choice[source], order[found] = pair, source
    return found + 1


def sure_pairs(system: Equations, graph: ReverseGraph, goals: Flags) -> Flags:
    """The pairs after which an end, or one of the `goals` (pairs that can be kept to for ever), can be made certain."""
    sure, arrives = np.ones(len(goals), bool), goals | (system.leak > 0)
    while True:
        choice = first_pairs(graph, sure & arrives)
        search_backwards(graph, sure, choice)
        lost = sure & (choice == STOP)[graph.owner]
        if not lost.any():
            return sure
        sure &= ~lost
        _prune(system, graph, sure, arrives, np.empty_like(choice), np.empty_like(choice))


def end_components(system: Equations, graph: ReverseGraph, among: Flags) -> tuple[Flags, Ints]:
    """The largest sets of these pairs that can be kept to for ever, each visiting all of its states.

    Returns the pairs, and per state a label that those of one component share: the number of one of them.
    """
    inside, nothing = among & (system.leak == 0), np.zeros(len(among), bool)
    label = np.arange(system.state_count)
    scratch = np.empty((5, system.state_count), np.int64)
    while inside.any():
        _prune(system, graph, inside, nothing, scratch[0], scratch[1])
        _label_components(graph, inside, label, scratch)
        if not _drop_crossings(graph, inside, label):
            return inside, label
    return inside, np.arange(system.state_count)


@rule
def _moves(system: Equations, pair: int, state: int) -> bool:
    moves = False
    for outcome in span(system.first_outcome, pair):
        moves |= system.weight[outcome] > 0 and system.next_state[outcome] != state
    return moves


@lazy_kernel
def _prune(system: Equations, graph: ReverseGraph, kept: Flags, arrives: Flags, ways_out: Ints, stuck: Ints) -> None:
    """Drop every pair that may enter another state from which no kept pair moves or arrives, until none is left."""
    count = 0
    for state in range(len(ways_out)):
        ways_out[state] = 0
        for pair in span(system.first_pair, state):
            ways_out[state] += kept[pair] and (arrives[pair] or _moves(system, pair, state))
        if ways_out[state] == 0 < length(system.first_pair, state):
            stuck[count] = state
            count += 1
    while count:
        count -= 1
        state = stuck[count]
        for entry in span(graph.first_entry, state):
            pair = graph.pair[entry]
            source = graph.owner[pair]
            if kept[pair] and source != state:
                kept[pair] = False
                ways_out[source] -= 1
                if ways_out[source] == 0:
                    stuck[count] = source
                    count += 1


@lazy_kernel
def _label_components(graph: ReverseGraph, kept: Flags, label: Ints, scratch: Ints) -> None:
    """Tarjan's strongly connected components, with `path` in place of recursion."""
    rank, low, cursor, path, unlabelled = scratch[0], scratch[1], scratch[2], scratch[3], scratch[4]
    for state in range(len(label)):
        label[state], rank[state], cursor[state] = -1, -1, graph.first_entry[state]
    for root in range(len(label)):
        depth, path[0], height = int(rank[root] < 0), root, 0
        while depth:
            state = path[depth - 1]
            if rank[state] < 0:
                rank[state], low[state], unlabelled[height] = height, height, state
                height += 1
            if cursor[state] == graph.first_entry[state + 1]:
                depth -= 1
                while low[state] == rank[state] < height:
                    height -= 1
                    label[unlabelled[height]] = state
                continue
            pair = graph.pair[cursor[state]]
            source = graph.owner[pair]
            if kept[pair] and rank[source] < 0:
                path[depth] = source
                depth += 1
                continue
            if kept[pair] and label[source] < 0:
                low[state] = min(low[state], low[source])
            cursor[state] += 1


@lazy_kernel
def _drop_crossings(graph: ReverseGraph, kept: Flags, label: Ints) -> bool:
    dropped = False
    for state in range(len(label)):
        for entry in span(graph.first_entry, state):
            pair = graph.pair[entry]
            if kept[pair] and label[graph.owner[pair]] != label[state]:
                kept[pair], dropped = False, True
    return dropped
