"""A priority queue and a search tree at one moment, as a snapshot's `extra` holds them."""

from dataclasses import dataclass
from typing import NamedTuple

from rlsim.algorithms.search.tree import SearchPhase
from rlsim.core.arrays import Record


class QueueEntry(NamedTuple):
    pair: int
    priority: float
    is_new: bool = False  # it joined the queue, or moved up, in the last tick


@dataclass(frozen=True, eq=False)
class QueueSnapshot:
    front: tuple[QueueEntry, ...]  # the first few that are waiting, in order
    length: int
    taken: QueueEntry | None  # what the last tick took out and updated
    updates: int  # since the run began


@dataclass(frozen=True, eq=False)
class TreeSnapshot:
    """See `rlsim.algorithms.search.tree` for the nodes and the edges. The root's edges come first."""

    nodes: Record
    edges: Record
    phase: SearchPhase
    simulation: int  # the one under way, from 1
    simulations: int  # in a whole search
    ticks_left: int  # until the search is finished
    path: tuple[int, ...]  # the nodes that this simulation has passed, from the root
    next_edge: int | None  # by which selection is about to leave the tree; or the root's edge that the agent then took
    roll_out: tuple[int, ...]  # the first states that it passed
    roll_out_steps: int
    roll_out_ended: bool
    roll_out_return: float
