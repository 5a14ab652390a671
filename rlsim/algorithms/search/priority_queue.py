"""A queue of pairs as a binary heap, in which a waiting pair's priority can be raised. Ties go to the lower number."""

from typing import NamedTuple

import numpy as np

from rlsim.algorithms.engine.allocator import Allocator
from rlsim.core.arrays import Floats, Ints, Record
from rlsim.numerics.jit import at, rule


class PriorityQueue(NamedTuple):
    priority: Floats  # per pair: 0 unless it is waiting. Only this outlives an edit that renumbers the pairs.
    heap: Ints  # the waiting pairs, each ahead of those at twice its place plus 1 and plus 2
    place: Ints  # per waiting pair: where it is in the heap
    status: Record  # its `length`


def allocate_queue(allocator: Allocator) -> PriorityQueue:
    heap, place = (allocator.buffer(allocator.mdp.pair_count, dtype=np.int32) for _ in range(2))
    return PriorityQueue(allocator.per_pair("priority"), heap, place, allocator.record(length=int))


@rule
def push(queue: PriorityQueue, pair: int, priority: float) -> bool:
    """Queue a pair, and return whether that changed anything. One that is waiting keeps the higher priority."""
    if not priority > queue.priority[at(pair)]:
        return False
    place = queue.place[at(pair)] if queue.priority[at(pair)] > 0 else queue.status.length
    queue.status.length += place == queue.status.length
    queue.priority[at(pair)] = priority
    while place > 0 and _is_ahead(queue, pair, queue.heap[at((place - 1) >> 1)]):
        _put(queue, place, queue.heap[at((place - 1) >> 1)])
        place = (place - 1) >> 1
    _put(queue, place, pair)
    return True


@rule
def pop(queue: PriorityQueue) -> tuple[int, float]:
    """Take out the pair with the highest priority, and return both."""
    queue.status.length -= 1
    first, last, place = queue.heap[0], queue.heap[at(queue.status.length)], 0
    while 2 * place + 1 < queue.status.length:
        child = 2 * place + 1
        if child + 1 < queue.status.length and _is_ahead(queue, queue.heap[at(child + 1)], queue.heap[at(child)]):
            child += 1
        if not _is_ahead(queue, queue.heap[at(child)], last):
            break
        _put(queue, place, queue.heap[at(child)])
        place = child
    _put(queue, place, last)
    priority, queue.priority[at(first)] = queue.priority[at(first)], 0.0
    return int(np.int64(first)), priority


@rule
def rebuild(queue: PriorityQueue) -> None:
    """Fill an empty heap from the priorities."""
    for pair in range(len(queue.priority)):
        if queue.priority[pair] != 0:
            priority, queue.priority[pair] = queue.priority[pair], 0.0
            push(queue, pair, priority)


@rule
def _is_ahead(queue: PriorityQueue, pair: int, other: int) -> bool:
    mine, theirs = queue.priority[at(pair)], queue.priority[at(other)]
    return bool((mine > theirs) | ((mine == theirs) & (pair < other)))


@rule
def _put(queue: PriorityQueue, place: int, pair: int) -> None:
    queue.heap[at(place)], queue.place[at(pair)] = pair, place
