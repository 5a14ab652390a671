"""Where the nodes of a search tree go, from left to right. Each gets room in proportion to the leaves under it."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from rlsim.runs.search.snapshots import TreeSnapshot

_MOST_NODES = 150


class Span(NamedTuple):
    left: float
    width: float
    depth: int  # how many actions lead from the root to the node, or to the edge's own node

    @property
    def middle(self) -> float:
        return self.left + self.width / 2


class SearchTreeLayout:
    """Of a large tree it keeps the present path, and the most visited nodes and root actions."""

    def __init__(self, tree: TreeSnapshot, actions: int, width: float, column: float) -> None:
        """Each of the root's `actions` that is shown gets a `column` at least."""
        visits = tree.edges["visits"][:actions] if len(tree.edges) else np.zeros(actions, int)
        parent, edge_of = tree.nodes["parent"].tolist(), tree.nodes["edge"].tolist()
        self.path_edges = [edge_of[node] for node in tree.path[1:]] + (
            [] if tree.next_edge is None else [tree.next_edge]
        )
        ranked = dict.fromkeys([*self.path_edges[:1], *np.argsort(-visits, kind="stable").tolist()])
        self.root_edges = sorted(list(ranked)[: max(1, int(width / column))])

        # A node has at least the visits of any under it, and a lower number. So those kept hang together.
        kept = {*np.argsort(-tree.nodes["visits"], kind="stable")[:_MOST_NODES].tolist(), *tree.path} - {0}
        self._children: dict[int, list[int]] = defaultdict(list)  # by edge
        self._edges: dict[int, set[int]] = defaultdict(set)  # by node
        for node in sorted(kept):
            self._children[edge_of[node]].append(node)
            self._edges[parent[node]].add(edge_of[node])
        if tree.path and tree.next_edge is not None:
            self._edges[tree.path[-1]].add(tree.next_edge)
        self._leaves: dict[int, int] = {}
        for node in sorted(kept, reverse=True):
            self._leaves[node] = max(1, sum(map(self._edge_leaves, self._edges[node])))

        self.nodes: dict[int, Span] = {}
        self.edges: dict[int, Span] = {}
        self.owner: dict[int, int] = {}  # the node that each edge leaves
        self._place(width, column)

    def _edge_leaves(self, edge: int) -> int:
        return max(1, sum(self._leaves[node] for node in self._children[edge]))

    def _place(self, width: float, column: float) -> None:
        leaves = np.array([self._edge_leaves(edge) for edge in self.root_edges])
        least = min(column, width / len(leaves))
        widths = least + (width - least * len(leaves)) * leaves / leaves.sum()
        lefts = np.cumsum(widths) - widths
        waiting = [(edge, 0, Span(x, room, 0)) for edge, x, room in zip(self.root_edges, lefts, widths, strict=True)]
        while waiting:
            edge, owner, span = waiting.pop()
            self.edges[edge], self.owner[edge] = span, owner
            left, each = span.left, span.width / self._edge_leaves(edge)
            for node in self._children[edge]:
                self.nodes[node], start = Span(left, each * self._leaves[node], span.depth + 1), left
                for below in sorted(self._edges[node]):
                    waiting.append((below, node, Span(start, each * self._edge_leaves(below), span.depth + 1)))
                    start += each * self._edge_leaves(below)
                left += each * self._leaves[node]
