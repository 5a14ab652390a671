"""The arrays that hold a search tree. A node is a state, with an edge for each of its actions.

Under an edge is a node for each next state that the search has drawn. Node 0 is the root, so as a link 0 means none.
"""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from rlsim.algorithms.engine.action_selection import pairs_of
from rlsim.algorithms.engine.allocator import Allocator, record_dtype
from rlsim.core.arrays import Ints, Record
from rlsim.core.errors import InputError
from rlsim.mdp.table import Table
from rlsim.numerics.jit import at, rule

MAX_EDGES = 10_000_000
ROLL_OUT_KEPT = 64  # the states of a roll-out that are kept, to be drawn


class SearchPhase(IntEnum):
    """What the last tick did. The four phases of a simulation come in this order."""

    WAITING = 0  # nothing yet, or the move that the last search chose
    SELECTION = 1
    EXPANSION = 2
    ROLL_OUT = 3
    BACKUP = 4


NODE = record_dtype(
    state=np.int32,
    terminated=bool,
    first_edge=np.int32,
    parent=np.int32,
    edge=np.int32,  # the parent's, which leads here
    sibling=np.int32,  # the next node under that edge
    visits=np.int32,
    reward=float,  # on the way here, in the latest simulation to come this way
)
EDGE = record_dtype(pair=np.int32, child=np.int32, visits=np.int32, q=float)


class Tree(NamedTuple):
    nodes: Record
    edges: Record
    roll_out: Ints  # the states that the latest one passed
    search: Record


def allocate_tree(allocator: Allocator, simulations: int) -> Tree:
    most_actions = int(allocator.mdp.action_counts.max())
    if (edges := (simulations + 1) * most_actions) > MAX_EDGES:
        most = MAX_EDGES // most_actions - 1
        raise InputError(
            f"simulations: with {most_actions:,} actions in a state, a tree has room for at most {most:,}."
        )
    search = allocator.record(
        phase=int,
        simulations=int,  # that are finished
        node_count=int,
        edge_count=int,
        leaf=int,  # the last node on this simulation's path
        edge=int,  # by which the path leaves the tree, or NONE if it ends inside; then the outcome that was drawn:
        outcome=int,
        reward=float,
        roll_out_steps=int,
        roll_out_ended=bool,
        roll_out_return=float,
    )
    nodes, roll_out = allocator.buffer(simulations + 1, dtype=NODE), allocator.buffer(ROLL_OUT_KEPT, dtype=np.int32)
    return Tree(nodes, allocator.buffer(edges, dtype=EDGE), roll_out, search)


@rule
def add_node(table: Table, tree: Tree, state: int, terminated: bool) -> int:
    """A node with no parent yet, and with an untried edge for each action."""
    search, number = tree.search, tree.search.node_count
    node = tree.nodes[at(number)]
    node.state, node.terminated, node.first_edge, node.visits = state, terminated, search.edge_count, 0
    search.node_count += 1
    if not terminated:
        first, end = pairs_of(table, state)
        for pair in range(first, end):
            edge = tree.edges[at(search.edge_count)]
            edge.pair, edge.child, edge.visits, edge.q = pair, 0, 0, 0.0
            search.edge_count += 1
    return int(number)


@rule
def edges_of(table: Table, node: Record) -> tuple[int, int]:
    first, end = pairs_of(table, node.state)
    return int(np.int64(node.first_edge)), int(node.first_edge + end - first)


@rule
def find_child(table: Table, tree: Tree, edge: int, outcome: int) -> int:
    """The node under an edge that stands for this outcome, or 0."""
    child, state, terminated = tree.edges[at(edge)].child, table.next_state[at(outcome)], table.ends[at(outcome)]
    while child != 0 and (tree.nodes[at(child)].state != state or tree.nodes[at(child)].terminated != terminated):
        child = tree.nodes[at(child)].sibling
    return int(np.int64(child))


def path_to(nodes: Record, node: int) -> list[int]:
    """The nodes from the root to this one."""
    path = [node]
    while path[-1] != 0:
        path.append(int(nodes["parent"][path[-1]]))
    return path[::-1]
