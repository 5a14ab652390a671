"""A search tree, with the present phase picked out, and the exact Q beside the estimate of each of the root's actions.

As in a backup diagram, a state is an open circle, an action a dot, and the end of an episode a square.
"""

import math

from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QColor, QPainter, QPolygonF

from rlsim.algorithms.search.tree import SearchPhase
from rlsim.core.explanation import format_number
from rlsim.core.phrases import count_phrase
from rlsim.drawing.board import Board
from rlsim.drawing.primitives.markers import badge_box, draw_badge
from rlsim.drawing.primitives.shapes import box_at, draw_arrow, fill_with, pen, stroke_with
from rlsim.drawing.primitives.text import LEFT, LEGIBLE_TEXT, RIGHT, draw_first_fitting, draw_text, elided, text_width
from rlsim.drawing.search.tree_layout import SearchTreeLayout
from rlsim.drawing.theme import Theme, faded, text_colour_on
from rlsim.runs.search.snapshots import TreeSnapshot
from rlsim.runs.view_state import Hideable

_PHASE_NAMES = {
    SearchPhase.SELECTION: "Selection",
    SearchPhase.EXPANSION: "Expansion",
    SearchPhase.ROLL_OUT: "Roll-out",
    SearchPhase.BACKUP: "Backup",
}
_SHORT_NAMES = {SearchPhase.SELECTION: "Select", SearchPhase.EXPANSION: "Expand"}
_NARROW_PHASE = 72  # with less room than this for each phase, the short names are used
_TEXT, _LINE = 12, 16
_COLUMN, _WIDEST_CARD = 72, 92  # for one of the root's actions
_TALLEST_LEVEL, _ROLL_OUT_ROOM = 52, 46
_MOST_ZIGZAGS = 9


class TreePicture:
    def __init__(self, rect: QRectF, board: Board, tree: TreeSnapshot, theme: Theme) -> None:
        assert board.mdp
        assert board.snapshot
        self._rect, self._board, self._tree, self._theme, self._mdp = rect, board, tree, theme, board.mdp
        self._root = int(tree.nodes[0]["state"]) if len(tree.nodes) else board.snapshot.upcoming or 0
        self._pairs, unit = self._mdp.pairs(self._root), theme.scale
        self._hidden = frozenset() if self._mdp.states[self._root] in board.view.revealed else board.view.hidden
        self._layout = SearchTreeLayout(tree, len(self._pairs), rect.width(), _COLUMN * unit)
        self._root_at = QPointF(rect.center().x(), rect.top() + 42 * unit)
        self._cards_top = rect.top() + 68 * unit
        self._cards_bottom = self._cards_top + (4 * _LINE + 6) * unit
        levels = max((span.depth for span in self._layout.nodes.values()), default=1)
        room = rect.bottom() - _ROLL_OUT_ROOM * unit - self._cards_bottom
        self._level = max(1.0, min(_TALLEST_LEVEL * unit, room / levels))
        self._colour = {SearchPhase.ROLL_OUT: theme.source, SearchPhase.BACKUP: theme.updated}.get(
            tree.phase, theme.accent
        )

    def draw(self, qpainter: QPainter) -> None:
        self._draw_phases(qpainter)
        self._draw_branches(qpainter)
        self._draw_roll_out(qpainter)
        self._draw_nodes(qpainter)
        for edge in self._layout.root_edges:
            self._draw_card(qpainter, edge)
        self._draw_root(qpainter)

    def _draw_phases(self, qpainter: QPainter) -> None:
        theme, width = self._theme, self._rect.width() / len(_PHASE_NAMES)
        names = _PHASE_NAMES | _SHORT_NAMES if width < _NARROW_PHASE * theme.scale else _PHASE_NAMES
        for place, (phase, name) in enumerate(names.items()):
            pill = QRectF(self._rect.left() + place * width + 2, self._rect.top(), width - 4, 22 * theme.scale)
            now = phase is self._tree.phase
            fill_with(qpainter, self._colour if now else faded(theme.muted, 0.12))
            qpainter.drawRoundedRect(pill, pill.height() / 2, pill.height() / 2)
            ink = text_colour_on(self._colour) if now else theme.muted
            draw_text(qpainter, pill.adjusted(4, 0, -4, 0), name, ink, _TEXT * theme.scale, bold=now)

    def _draw_root(self, qpainter: QPainter) -> None:
        theme, tree, size = self._theme, self._tree, _TEXT * self._theme.scale
        name = elided(self._mdp.states[self._root], self._rect.width() / 4, size)
        pill = draw_badge(qpainter, self._root_at, name, theme.panel, size, rim=theme.ink)
        left = QRectF(self._rect.left(), pill.top(), pill.left() - self._rect.left() - 8, pill.height())
        count = f"{tree.simulation:,} of {tree.simulations:,}"
        if LEGIBLE_TEXT * text_width(f"Simulation {count}") <= left.width():
            count = f"Simulation {count}"
        draw_text(qpainter, left, count if len(tree.nodes) else "Step to search", theme.muted, size, align=LEFT)
        if left_out := len(self._pairs) - len(self._layout.root_edges):
            right = left.translated(self._rect.right() - left.right(), 0)
            draw_text(qpainter, right, f"and {count_phrase(left_out, 'more action')}", theme.muted, size, align=RIGHT)

    def _draw_branches(self, qpainter: QPainter) -> None:
        """A branch is as thick as its share of the simulations."""
        layout, tree, unit = self._layout, self._tree, self._theme.scale
        edge_of, visits = tree.nodes["edge"].tolist(), tree.nodes["visits"].tolist()
        tries = tree.edges["visits"].tolist() or [0] * len(self._pairs)
        branches = [(self._into_edge(edge), tries[edge], edge in layout.path_edges) for edge in layout.edges]
        for node in layout.nodes:
            line = QLineF(self._edge_at(edge_of[node]), self._node_at(node))
            branches.append((line, visits[node], node in tree.path))
        for line, count, on_path in sorted(branches, key=lambda branch: branch[2]):
            width = unit * (0.8 + 3.2 * math.sqrt(count / max(1, tree.simulation, 20)))
            if on_path and tree.phase is SearchPhase.BACKUP and line.length() > 14 * unit:
                draw_arrow(qpainter, line.p2(), line.pointAt(4 * unit / line.length()), self._colour, 2.8 * unit)
            else:
                stroke_with(
                    qpainter, self._colour if on_path else faded(self._theme.muted, 0.5), 3 * unit if on_path else width
                )
                qpainter.drawLine(line)

    def _draw_nodes(self, qpainter: QPainter) -> None:
        layout, tree, theme = self._layout, self._tree, self._theme
        for edge, span in layout.edges.items():
            if span.depth:
                on_path = edge in layout.path_edges
                fill_with(qpainter, self._colour if on_path else theme.muted)
                radius = 0.6 * self._radius(span.width, on_path)
                qpainter.drawEllipse(self._edge_at(edge), radius, radius)
        ended = tree.nodes["terminated"].tolist()
        for node, span in sorted(layout.nodes.items(), key=lambda item: item[0] in tree.path):
            on_path, centre = node in tree.path, self._node_at(node)
            radius, ink = self._radius(span.width, on_path), self._colour if on_path else theme.muted
            fill_with(qpainter, ink if ended[node] else theme.panel, pen(ink, min(1.4 * theme.scale, radius / 2)))
            (qpainter.drawRect if ended[node] else qpainter.drawEllipse)(box_at(centre, 2 * radius, 2 * radius))
        if len(tree.path) > 1:
            is_new = tree.phase is SearchPhase.EXPANSION and tree.nodes[tree.path[-1]]["visits"] == 0
            name = elided(
                self._mdp.states[int(tree.nodes[tree.path[-1]]["state"])], 90 * theme.scale, _TEXT * theme.scale
            )
            self._draw_label(qpainter, self._node_at(tree.path[-1]), name, self._colour if is_new else theme.panel)

    def _draw_roll_out(self, qpainter: QPainter) -> None:
        tree, unit = self._tree, self._theme.scale
        if not tree.roll_out_steps:
            return
        start = self._node_at(tree.path[-1])
        end = QPointF(start.x(), self._rect.bottom() - 26 * unit)
        turns = max(1, min(tree.roll_out_steps, _MOST_ZIGZAGS, int((end.y() - start.y()) / (6 * unit))))
        zigzag = [
            QLineF(start, end).pointAt(turn / turns) + QPointF((-1) ** turn * 5 * unit, 0) for turn in range(1, turns)
        ]
        stroke_with(qpainter, self._colour, 2 * unit)
        qpainter.drawPolyline(QPolygonF([start, *zigzag, end]))
        if tree.roll_out_ended:
            qpainter.fillRect(box_at(end, 8 * unit, 8 * unit), self._colour)
        steps = count_phrase(tree.roll_out_steps, "step") + ("" if tree.roll_out_ended else ", cut off")
        words = f"{steps}: return {format_number(tree.roll_out_return)}"
        self._draw_label(qpainter, end + QPointF(0, 16 * unit), words, self._colour)

    def _draw_label(self, qpainter: QPainter, centre: QPointF, text: str, fill: QColor) -> None:
        """Words on a pill, moved sideways if need be to stay in the picture."""
        size = (_TEXT - 1) * self._theme.scale
        half = badge_box(centre, text, size).width() / 2
        x = min(max(centre.x(), self._rect.left() + half), self._rect.right() - half)
        draw_badge(qpainter, QPointF(x, centre.y()), text, fill, size, rim=self._colour)

    def _draw_card(self, qpainter: QPainter, edge: int) -> None:
        """One of the root's actions: its name, its visits, the search's estimate, and the exact answer."""
        theme, tree, exact, pair = self._theme, self._tree, self._board.exact, self._pairs[edge]
        span, unit, on_path = self._layout.edges[edge], theme.scale, edge in self._layout.path_edges
        width = min(span.width - 4, _WIDEST_CARD * unit)
        card = QRectF(self._edge_at(edge).x() - width / 2, self._cards_top, width, self._cards_bottom - self._cards_top)
        fill_with(qpainter, theme.panel, pen(self._colour, 2 * unit) if on_path else pen(theme.border, 1.2))
        qpainter.drawRoundedRect(card, 6 * unit, 6 * unit)
        lines = [
            QRectF(card.left() + 5 * unit, card.top() + (3 + _LINE * row) * unit, width - 10 * unit, _LINE * unit)
            for row in range(4)
        ]
        size, backed_up = _TEXT * unit, on_path and tree.phase is SearchPhase.BACKUP
        name = elided(self._mdp.action_name(pair), lines[0].width(), 0.85 * size)
        draw_text(qpainter, lines[0], name, theme.ink, size + unit, bold=True)
        visits, q = (int(tree.edges[edge]["visits"]), float(tree.edges[edge]["q"])) if len(tree.edges) else (0, 0)
        is_secret = Hideable.VALUES in self._hidden or (backed_up and self._board.predicting)
        self._draw_number(qpainter, lines[1], "N", visits, theme.muted)
        self._draw_number(
            qpainter,
            lines[2],
            "Q",
            None if is_secret or not visits else q,
            theme.updated if backed_up else theme.ink,
            bold=True,
        )
        if exact and not self._hidden:
            is_best = bool(exact.best[pair])
            self._draw_number(qpainter, lines[3], "Q*", exact.q[pair], theme.ink if is_best else theme.muted, is_best)

    def _draw_number(
        self, qpainter: QPainter, line: QRectF, symbol: str, value: float | None, colour: QColor, bold: bool = False
    ) -> None:
        size = _TEXT * self._theme.scale
        draw_text(qpainter, line, symbol, self._theme.muted, size, align=LEFT)
        spellings = (
            ["?"] if value is None else [*(format_number(value, digits) for digits in (3, 2, 1)), f"{value:.0f}"]
        )
        draw_first_fitting(qpainter, line.adjusted(1.4 * size, 0, 0, 0), spellings, colour, size, bold)

    def _radius(self, room: float, on_path: bool) -> float:
        usual = min(5.5 * self._theme.scale, 0.24 * self._level)
        return max(usual, 3) if on_path else max(1.2, min(usual, 0.42 * room))

    def _node_at(self, node: int) -> QPointF:
        span = self._layout.nodes[node]
        return QPointF(self._rect.left() + span.middle, self._cards_bottom + (span.depth - 0.3) * self._level)

    def _edge_at(self, edge: int) -> QPointF:
        """For one of the root's actions, the foot of its card."""
        span = self._layout.edges[edge]
        below = (span.depth + 0.2) * self._level if span.depth else 0
        return QPointF(self._rect.left() + span.middle, self._cards_bottom + below)

    def _into_edge(self, edge: int) -> QLineF:
        end, owner = self._edge_at(edge), self._layout.owner[edge]
        if owner:
            return QLineF(self._node_at(owner), end)
        return QLineF(self._root_at + QPointF(0, 8 * self._theme.scale), QPointF(end.x(), self._cards_top))
