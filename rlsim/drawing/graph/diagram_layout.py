"""A diagram laid out on the page: where its states, edges and labels go, and what the labels may say."""

import math
from collections.abc import Mapping
from functools import cached_property, lru_cache
from itertools import compress
from typing import NamedTuple, cast

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPolygonF

from rlsim.core.explanation import TableEntry, format_number
from rlsim.drawing.board import Board
from rlsim.drawing.graph import label_text
from rlsim.drawing.graph.edge_routing import ActionRoute, OutcomeEdge, route_edges
from rlsim.drawing.graph.fitting import MAX_STRETCH, fitted_style
from rlsim.drawing.graph.label_text import DiagramStyle, LabelText, is_even_fan
from rlsim.drawing.graph.obstacles import corners_of
from rlsim.drawing.primitives.margins import content_rect
from rlsim.drawing.primitives.shapes import box_at, polygon_of
from rlsim.drawing.primitives.text import SMALLEST_TEXT
from rlsim.drawing.theme import Theme
from rlsim.drawing.visibility import visible_data
from rlsim.runs.view_state import BoardLayer, Hideable
from rlsim.worlds.graph import Graph
from rlsim.worlds.graph.auto_layout import MAX_DRAWN_ROWS, ComplexPoints

PAIR_LAYERS = BoardLayer.Q, BoardLayer.VISITS, BoardLayer.ERROR  # those that put a number on each action

_VIEW_KEYS = "left", "top", "width", "height"  # of a camera, in the graph's units
_HELD = "held-width"  # marks a camera that only keeps the diagram still while it is edited, on a canvas this wide
_WANTED_TEXT, _LARGEST_TEXT = 15, 22  # pixels, before the theme's scale


class GraphElement(NamedTuple):
    """A state, one of its actions, or one outcome of that. By name, so that a graph with faults has parts too."""

    state: str
    action: str | None = None
    row: int | None = None


class EdgeLabel(NamedTuple):
    part: GraphElement
    box: QRectF
    words: LabelText


class DiagramLayout:
    def __init__(self, rect: QRectF, board: Board, theme: Theme) -> None:
        self.rect, self.board, self.theme = rect, board, theme
        self.graph = cast(Graph, board.subject)
        self.shown = visible_data(board) if board.mdp else None
        self.q = self.shown.q if self.shown and self.shown.layer in PAIR_LAYERS else None
        self.legend_below = rect.width() < 1.6 * rect.height()  # where width is what the diagram is short of
        self.area = content_rect(rect, theme, self.legend_below)
        self._camera = self._usable(board.view.camera)
        self.is_panned = bool(self._camera) and _HELD not in self._camera
        self.style = self._style()
        self.routing = route_edges(self.graph, self.style)
        self.names = list(self.routing.places)
        self.states, self.pairs = set(self.names), list(range(len(self.routing.routes)))  # those to draw
        # Of a hidden model, it is not known whether a state is terminal until the agent has been there.
        self.known = set(compress(self.names, self.shown.model) if self.shown else self.names)
        self.terminal = self.known.intersection(self.graph.terminal)
        self.unit, self._origin = self._fit()
        self.radius, self.text_size = self.routing.radius * self.unit, self.style.em * self.unit
        self.labelled = self.text_size >= SMALLEST_TEXT

    def camera_with(self, place: complex, point: QPointF, unit: float) -> dict[str, float]:
        """The camera that draws `place` at `point`, with `unit` pixels to each of the graph's units."""
        near = place + complex(self.area.left() - point.x(), self.area.top() - point.y()) / unit
        view = near.real, near.imag, self.area.width() / unit, self.area.height() / unit
        return dict(zip(_VIEW_KEYS, view, strict=True), em=self.style.em, stretch=self.style.stretch)

    def held_camera(self) -> dict[str, float]:
        """One that keeps this view while the diagram fits in it. On a canvas of another width it has no effect."""
        return self.camera_with(0j, self.point(0j), self.unit) | {_HELD: self.rect.width()}

    def position(self, place: complex) -> tuple[float, float]:
        """A place as a graph's file holds it."""
        return place.real / self.style.stretch, place.imag

    def point(self, place: complex) -> QPointF:
        at = self._origin + place * self.unit
        return QPointF(at.real, at.imag)

    def place(self, point: QPointF) -> complex:
        return (complex(point.x(), point.y()) - self._origin) / self.unit

    def state_box(self, name: str) -> QRectF:
        return box_at(self.point(self.routing.places[name]), 2 * self.radius, 2 * self.radius)

    def box_around(self, place: complex, size: complex) -> QRectF:
        """`size` is in the graph's units."""
        return box_at(self.point(place), size.real * self.unit, size.imag * self.unit)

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
        labelled = (pair for pair in forks if not is_even_fan(routes[pair].transitions, self.style))
        return [self._outcome_label(routes[pair], branch) for pair in labelled for branch in self.branches[pair]]

    def _usable(self, camera: Mapping[str, float]) -> Mapping[str, float]:
        whole = all(key in camera for key in _VIEW_KEYS) and min(camera["width"], camera["height"]) > 0
        return camera if whole and camera.get(_HELD, self.rect.width()) == self.rect.width() else {}

    def _style(self) -> DiagramStyle:
        secretive = bool(self.board.view.hidden & {Hideable.MODEL, Hideable.MEANS})
        style = DiagramStyle(numbers=self.q is not None, secretive=secretive)
        if camera := self._camera:
            em, stretch = np.clip(
                [camera.get("em", style.em), camera.get("stretch", 1)], [0.01, 1], [1000, MAX_STRETCH]
            ).tolist()
            return style._replace(em=em, stretch=stretch)
        room = complex(self.area.width(), self.area.height())
        return fitted_style(self.graph, style, room, _WANTED_TEXT * self.theme.scale**0.5)

    def _fit(self) -> tuple[float, complex]:
        camera, area, (near, far) = self._camera, self.area, self.routing.corners
        largest = math.inf if camera else _LARGEST_TEXT * self.theme.scale / self.style.em
        if camera:
            corner = complex(camera["left"], camera["top"])
            view = [corner, corner + complex(camera["width"], camera["height"])]
            near, far = corners_of(np.array(view if self.is_panned else [*view, near, far]))
        unit = min(area.width() / (far - near).real, area.height() / (far - near).imag, largest)
        return unit, complex(area.center().x(), area.center().y()) - (near + far) / 2 * unit

    def _action_label(self, route: ActionRoute, travelled: bool) -> EdgeLabel:
        part, rows = GraphElement(route.source, route.action), route.transitions
        if not self.labelled:
            return EdgeLabel(part, self.box_around(route.hub, self.style.em * (1.2 + 1.2j)), LabelText(""))
        words = LabelText(label_text.shortened(route.action))
        if travelled:
            words = label_text.action_text(rows, self.style, self._hides_reward(route.branches[0]))
        return EdgeLabel(
            part, self.box_around(route.hub, self.style.em * label_text.action_size(words, self.style)), words
        )

    def _outcome_label(self, route: ActionRoute, branch: OutcomeEdge) -> EdgeLabel:
        probability = "?" if self.hides(Hideable.MODEL, route.source) else format_number(branch.transition.p)
        shared = label_text.shares_reward(route.transitions, self.style)
        reward = "" if shared else label_text.reward_words(branch.transition, self._hides_reward(branch))
        words = label_text.outcome_text(probability, reward)
        box = self.box_around(branch.middle, self.style.em * label_text.outcome_size(words))
        return EdgeLabel(GraphElement(route.source, route.action, branch.row), box, words)

    def _hides_reward(self, branch: OutcomeEdge) -> bool:
        source, fixed = branch.transition.source, isinstance(branch.transition.reward, int | float)
        return self.hides(Hideable.MEANS, source) or (self.hides(Hideable.MODEL, source) and not fixed)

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


class ArrowShape(NamedTuple):
    shaft: QPolygonF
    head: QPolygonF


@lru_cache(maxsize=4 * MAX_DRAWN_ROWS)
def edge_shapes(route: ActionRoute, head: float) -> tuple[QPolygonF, dict[int, ArrowShape]]:
    """Its stem, and each row's arrow, whose head is `head` long."""
    return _polygon(route.stem), {branch.row: _arrow(branch.path, head) for branch in route.branches}


def _arrow(path: ComplexPoints, length: float) -> ArrowShape:
    tip = path[-1]
    shaft = path[np.abs(path - tip) > length]
    back = (shaft[-1] if len(shaft) else path[0]) - tip
    back *= length / (abs(back) or 1)
    head = tip + back * np.array([0, 1 + 0.4j, 1 - 0.4j])
    return ArrowShape(_polygon(np.append(shaft, tip + back)), _polygon(head))


def _polygon(path: ComplexPoints) -> QPolygonF:
    return polygon_of(np.column_stack([path.real, path.imag]))
