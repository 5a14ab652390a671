"""A diagram laid out on the page: where its states, edges and labels go, and what the labels may say."""

from functools import cached_property, lru_cache
from itertools import compress
from typing import NamedTuple, cast

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPolygonF

from rlsim.core.explanation import TableEntry, format_number
from rlsim.drawing.board import Board
from rlsim.drawing.graph.edge_routing import RADIUS, ActionRoute, OutcomeEdge, route_edges
from rlsim.drawing.primitives.margins import content_rect
from rlsim.drawing.primitives.shapes import box_at, polygon_of
from rlsim.drawing.primitives.text import LEGIBLE_TEXT, text_width
from rlsim.drawing.theme import Theme
from rlsim.drawing.visibility import visible_data
from rlsim.runs.view_state import BoardLayer, Hideable
from rlsim.worlds.graph import Graph
from rlsim.worlds.graph.auto_layout import MAX_DRAWN_ROWS, ComplexPoints
from rlsim.worlds.reward_text import reward_label

CAMERA_KEYS = "left", "top", "width", "height"  # the view, in the graph's units; without them the whole graph is fitted
PAIR_LAYERS = BoardLayer.Q, BoardLayer.VISITS, BoardLayer.ERROR  # those that put a number on each action

_LARGEST_UNIT = 220  # pixels between neighbours, when fitting
_SMALLEST_LABELLED = 48
_LONGEST_LABEL = 22
_HEAD = 0.105


class GraphElement(NamedTuple):
    """A state, one of its actions, or one outcome of that. By name, so that a graph with faults has parts too."""

    state: str
    action: str | None = None
    row: int | None = None


class EdgeLabel(NamedTuple):
    part: GraphElement
    box: QRectF
    text: str
    reward: str


class DiagramLayout:
    def __init__(self, rect: QRectF, board: Board, theme: Theme) -> None:
        self.rect, self.board, self.theme = rect, board, theme
        self.graph = cast(Graph, board.subject)
        self.routing = route_edges(self.graph)
        self.names = list(self.routing.places)
        self.states, self.pairs = set(self.names), list(range(len(self.routing.routes)))  # those to draw
        self.shown = visible_data(board) if board.mdp else None
        self.q = self.shown.q if self.shown and self.shown.layer in PAIR_LAYERS else None
        # Of a hidden model, it is not known whether a state is terminal until the agent has been there.
        self.known = set(compress(self.names, self.shown.model) if self.shown else self.names)
        self.terminal = self.known.intersection(self.graph.terminal)
        self.area = content_rect(rect, theme)
        self.unit, self._origin = self._fit()
        self.radius = RADIUS * self.unit
        self.text_size = max(min(min(self.unit * 0.105, 17) * theme.scale, self.unit * 0.15), LEGIBLE_TEXT)
        self.outcome_text_size = max(0.9 * self.text_size, LEGIBLE_TEXT)
        self.labelled = self.unit >= _SMALLEST_LABELLED
        self.cramped = self.text_size > 0.115 * self.unit  # an action's label has room for its name or its number

    def point(self, place: complex) -> QPointF:
        at = self._origin + place * self.unit
        return QPointF(at.real, at.imag)

    def place(self, point: QPointF) -> complex:
        return (complex(point.x(), point.y()) - self._origin) / self.unit

    def state_box(self, name: str) -> QRectF:
        return box_at(self.point(self.routing.places[name]), 2 * self.radius, 2 * self.radius)

    def box_of(self, part: GraphElement) -> QRectF | None:
        """Where a part is drawn, if it is."""
        if part.action is None:
            return self.state_box(part.state) if part.state in self.states else None
        labels = *self.action_labels.values(), *self.outcome_labels
        return next((label.box for label in labels if label.part == part), None)

    def part_of(self, entry: TableEntry) -> GraphElement:
        action = None if entry.pair is None else self.routing.routes[entry.pair].action
        return GraphElement(self.names[entry.state], action)

    def place_of(self, entry: TableEntry) -> QRectF | None:
        return self.box_of(self.part_of(entry)) if self.shown else None

    def part_at(self, point: QPointF) -> GraphElement | None:
        """What is under the pointer: a label, else a state, else an edge."""
        for label in (*self.outcome_labels, *self.action_labels.values()):
            if label.box.contains(point):
                return label.part
        if (name := self.state_at(point)) is not None:
            return GraphElement(name)
        at, reach = self.place(point), max(6 / self.unit, 0.04)
        for route, branches in zip(self.routing.routes, self.branches, strict=True):
            for branch in branches:
                if np.abs(branch.path - at).min() < reach:
                    return GraphElement(route.source, route.action, branch.row if len(route.branches) > 1 else None)
            if branches and np.abs(route.stem - at).min() < reach:
                return GraphElement(route.source, route.action)
        return None

    def state_at(self, point: QPointF) -> str | None:
        return next((name for name in reversed(self.names) if self.state_box(name).contains(point)), None)

    def entry_at(self, point: QPointF) -> TableEntry | None:
        part, mdp = self.part_at(point), self.board.mdp
        if part is None or mdp is None:
            return None
        state = mdp.state_named(part.state)
        return TableEntry(state, None if part.action is None else mdp.pair_named(state, part.action))

    def hides(self, secret: Hideable, state: str) -> bool:
        return secret in self.board.view.hidden and state not in self.board.view.revealed

    @cached_property
    def branches(self) -> list[tuple[OutcomeEdge, ...]]:
        """Per pair: the branches to draw. Of a hidden model, only those that the agent has been along."""
        return [
            tuple(each for each in route.branches if each.row in self._travelled)
            if self.hides(Hideable.MODEL, route.source)
            else route.branches
            for route in self.routing.routes
        ]

    @cached_property
    def action_labels(self) -> dict[int, EdgeLabel]:
        """By pair: the label on each action's hub."""
        routes = self.routing.routes
        known = (pair for pair in self.pairs if routes[pair].source in self.known)
        return {pair: self._action_label(routes[pair], bool(self.branches[pair])) for pair in known}

    @cached_property
    def outcome_labels(self) -> list[EdgeLabel]:
        """The labels on the branches of actions that have several outcomes."""
        routes = self.routing.routes
        forks = (pair for pair in self.pairs if len(routes[pair].branches) > 1 and self.labelled)
        return [self._outcome_label(routes[pair], branch) for pair in forks for branch in self.branches[pair]]

    def _fit(self) -> tuple[float, complex]:
        camera, area = self.board.view.camera, self.area
        near, far = self.routing.corners
        size, largest = far - near, _LARGEST_UNIT * self.theme.scale
        if all(key in camera for key in CAMERA_KEYS) and min(camera["width"], camera["height"]) > 0:
            near, size = complex(camera["left"], camera["top"]), complex(camera["width"], camera["height"])
            largest = 10 * _LARGEST_UNIT
        unit = min(area.width() / size.real, area.height() / size.imag, largest)
        return unit, complex(area.center().x(), area.center().y()) - (near + size / 2) * unit

    def _action_label(self, route: ActionRoute, travelled: bool) -> EdgeLabel:
        part, centre, size = GraphElement(route.source, route.action), self.point(route.hub), self.text_size
        if not self.labelled:
            return EdgeLabel(part, box_at(centre, 0.2 * self.unit, 0.2 * self.unit), "", "")
        if self.q is not None and self.cramped:
            return EdgeLabel(part, box_at(centre, 4.1 * size, 1.55 * size), "", "")
        text, reward = _short(route.action), ""
        if len(route.branches) == 1 and travelled:
            p = route.branches[0].transition.p
            text += "" if p == 1 else f" (p {format_number(p)})"
            reward = self._reward(route.branches[0])
        width = max(label_width(text, reward), 0 if self.q is None else 3.2) + 0.9
        return EdgeLabel(part, box_at(centre, size * width, size * (1.55 if self.q is None else 2.6)), text, reward)

    def _outcome_label(self, route: ActionRoute, branch: OutcomeEdge) -> EdgeLabel:
        text = "?" if self.hides(Hideable.MODEL, route.source) else format_number(branch.transition.p)
        reward, size = self._reward(branch), self.outcome_text_size
        box = box_at(self.point(branch.middle), size * (label_width(text, reward) + 0.4), size * 1.25)
        return EdgeLabel(GraphElement(route.source, route.action, branch.row), box, text, reward)

    def _reward(self, branch: OutcomeEdge) -> str:
        source, _, _, _, reward, ends = branch.transition
        fixed = isinstance(reward, int | float)
        hidden = self.hides(Hideable.MEANS, source) or (self.hides(Hideable.MODEL, source) and not fixed)
        text = "?" if hidden else "" if reward == 0 else _short(reward_label(reward))
        return f"{text} ends".strip() if ends else text

    @cached_property
    def _travelled(self) -> set[int]:
        """The rows that recent moves took, and those of every certain action that has been tried."""
        mdp, snapshot = self.board.mdp, self.board.snapshot
        if mdp is None or mdp.detail is None or snapshot is None:
            return set()
        rows = {int(mdp.detail[move.outcome]) for move in snapshot.moves if move.outcome >= 0}
        if snapshot.tables and snapshot.tables.pair_visits is not None:
            tried = (self.routing.routes[pair].branches for pair in np.flatnonzero(snapshot.tables.pair_visits))
            rows |= {branches[0].row for branches in tried if len(branches) == 1}
        return rows


def label_width(text: str, reward: str) -> float:
    """As a multiple of the text's size."""
    return text_width(text) + (0.4 + text_width(reward, True) if reward else 0)


def _short(text: str) -> str:
    return text if len(text) <= _LONGEST_LABEL else text[: _LONGEST_LABEL - 1] + "…"


class ArrowShape(NamedTuple):
    shaft: QPolygonF
    head: QPolygonF


@lru_cache(maxsize=4 * MAX_DRAWN_ROWS)
def edge_shapes(route: ActionRoute) -> tuple[QPolygonF, dict[int, ArrowShape]]:
    """Its stem, and each row's arrow."""
    return _polygon(route.stem), {branch.row: _arrow(branch.path) for branch in route.branches}


def _arrow(path: ComplexPoints) -> ArrowShape:
    tip = path[-1]
    shaft = path[np.abs(path - tip) > _HEAD]
    back = (shaft[-1] if len(shaft) else path[0]) - tip
    back *= _HEAD / (abs(back) or 1)
    head = tip + back * np.array([0, 1 + 0.42j, 1 - 0.42j])
    return ArrowShape(_polygon(np.append(shaft, tip + back)), _polygon(head))


def _polygon(path: ComplexPoints) -> QPolygonF:
    return polygon_of(np.column_stack([path.real, path.imag]))
