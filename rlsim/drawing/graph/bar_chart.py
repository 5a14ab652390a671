"""A graph with too many edges to draw, such as the gambler's: values against state, and under them the actions."""

import math
from functools import lru_cache

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QImage, QPainter

from rlsim.core.arrays import Ints
from rlsim.core.explanation import TableEntry
from rlsim.drawing.board import Board
from rlsim.drawing.graph.diagram_layout import PAIR_LAYERS
from rlsim.drawing.primitives.axis_ticks import AXIS_WIDTH, ValueAxis, label_stride
from rlsim.drawing.primitives.margins import content_rect, draw_margins
from rlsim.drawing.primitives.markers import draw_agent, draw_badge, ringed_entries
from rlsim.drawing.primitives.shapes import box_at, inset, painter_state, stroke_with
from rlsim.drawing.primitives.text import LEFT, RIGHT, draw_text, elided, text_width
from rlsim.drawing.theme import Theme, faded, mixed
from rlsim.drawing.visibility import VisibleData, visible_data
from rlsim.mdp.table import MDP

_MAX_ROWS = 400  # more actions than this share rows


class StateBarChart:
    def __init__(self, rect: QRectF, board: Board, theme: Theme) -> None:
        self.rect, self.board, self.theme = rect, board, theme
        unit = theme.scale
        area = content_rect(rect, theme).adjusted(AXIS_WIDTH * unit, 8 * unit, -8 * unit, -38 * unit)
        height = max(area.height() - 36 * unit, 2)
        self.above = QRectF(area.left(), area.top(), area.width(), 0.46 * height)
        self.below = QRectF(area.left(), area.bottom() - 0.54 * height, area.width(), 0.54 * height)
        self.actions, self.rows = _action_rows(board.mdp.action_names if board.mdp else ())
        self.width = area.width() / (board.mdp.state_count if board.mdp else 1)  # of a state's column
        self.height = self.below.height() / max(len(self.actions), 1)  # of an action's row

    def entry_at(self, point: QPointF) -> TableEntry | None:
        mdp = self.board.mdp
        state = math.floor((point.x() - self.above.left()) / self.width)
        if not (mdp and self.above.united(self.below).contains(point) and 0 <= state < mdp.state_count):
            return None
        row = (self.below.bottom() - point.y()) // self.height
        return TableEntry(state, next((pair for pair in mdp.pairs(state) if self.rows[mdp.action[pair]] == row), None))

    def draw(self, qpainter: QPainter) -> None:
        mdp = self.board.mdp
        if mdp is None:
            heading = next((f"Mend it in the table: {fault.message}" for fault in self.board.subject.faults()), "")
            draw_margins(qpainter, self.rect, heading, None, self.theme)
            return
        shown = visible_data(self.board)
        draw_margins(qpainter, self.rect, shown.title, shown.scale, self.theme)
        self._draw_values(qpainter, shown)
        self._draw_actions(qpainter, mdp, shown)
        self._draw_names(qpainter, mdp)
        self._draw_highlights(qpainter, mdp)

    def _column(self, state: int, plot: QRectF) -> QRectF:
        return QRectF(plot.left() + state * self.width, plot.top(), self.width, plot.height())

    def _cell(self, mdp: MDP, pair: int) -> QRectF:
        top = self.below.bottom() - (self.rows[mdp.action[pair]] + 1) * self.height
        return QRectF(self.below.left() + mdp.state_of[pair] * self.width, top, self.width, self.height)

    def _draw_values(self, qpainter: QPainter, shown: VisibleData) -> None:
        axis, theme = ValueAxis.covering(self.above, shown.values), self.theme
        axis.draw(qpainter, theme)
        zero, gap = axis.y(0), min(0.1 * self.width, 2)
        colours = shown.scale.pixels(shown.values, theme).tolist()
        for state, value in enumerate(shown.values.tolist()):
            bar = self._column(state, self.above).adjusted(gap, 0, -gap, 0)
            if math.isnan(value):
                qpainter.fillRect(bar, faded(theme.unknown, 0.6))
                continue
            top, bottom = sorted((axis.y(value), zero))
            qpainter.fillRect(QRectF(bar.left(), top, bar.width(), bottom - top), QColor.fromRgba(colours[state]))
            qpainter.fillRect(QRectF(bar.left(), axis.y(value) - 1, bar.width(), 2), theme.ink)

    def _draw_actions(self, qpainter: QPainter, mdp: MDP, shown: VisibleData) -> None:
        """A cell for every action on offer, and a dot on those of the policy."""
        theme, q = self.theme, shown.q if shown.layer in PAIR_LAYERS else None
        pixels = np.zeros((len(self.actions), mdp.state_count), np.uint32)
        offered = mixed(theme.panel, theme.border, 0.55).rgba()
        pixels[-1 - self.rows[mdp.action], mdp.state_of] = offered if q is None else shown.scale.pixels(q, theme)
        with painter_state(qpainter):
            qpainter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
            qpainter.drawImage(self.below, QImage(pixels.data, *pixels.shape[::-1], QImage.Format.Format_ARGB32))
            largest = min(max(0.8 * min(self.width, self.height), 4), 14)
            for pair in np.flatnonzero(shown.arrows).tolist():
                size = largest * math.sqrt(shown.arrows[pair])
                wrong = shown.losses is not None and shown.losses[pair] > 0
                qpainter.fillRect(box_at(self._cell(mdp, pair).center(), size, size), theme.bad if wrong else theme.ink)
        caption = "A dot marks each of the policy's actions"
        caption += "" if shown.losses is None else ", red where it is wrong"
        line = QRectF(self.rect.left() + 4, self.below.top() - 26 * theme.scale, self.below.width(), 22 * theme.scale)
        draw_text(qpainter, line, caption, theme.muted, 13 * theme.scale, align=LEFT)

    def _draw_names(self, qpainter: QPainter, mdp: MDP) -> None:
        theme, size, plot = self.theme, 13 * self.theme.scale, self.below
        room = size * min(max(map(text_width, mdp.states)) + 1, 8)
        for state in range(0, mdp.state_count, label_stride(room / self.width)):
            line = box_at(QPointF(self._column(state, plot).center().x(), plot.bottom() + size), room, size)
            draw_text(qpainter, line, elided(mdp.states[state], room, size), theme.muted, size)
        line = box_at(QPointF(plot.center().x(), plot.bottom() + 2.3 * size), plot.width(), size)
        draw_text(qpainter, line, "state", theme.muted, size)
        stride, room = label_stride(1.6 * size / self.height), (AXIS_WIDTH - 8) * theme.scale
        for row in range(stride - 1, len(self.actions), stride):
            line = QRectF(plot.left() - room - 8, plot.bottom() - (row + 1) * self.height, room, self.height)
            draw_text(qpainter, line, elided(self.actions[row], room, size), theme.muted, size, align=RIGHT)

    def _draw_highlights(self, qpainter: QPainter, mdp: MDP) -> None:
        board, theme = self.board, self.theme
        for entry, colour in ringed_entries(board, theme, "marked", "selected", "formula", "marks"):
            qpainter.fillRect(self._column(entry.state, self.above), faded(colour, 0.4))
            if entry.pair is not None:
                stroke_with(qpainter, colour, 2)
                qpainter.drawRect(inset(self._cell(mdp, entry.pair), -2))
        for mark in board.marks[:1]:  # more would cover one another
            top = QPointF(self._column(mark.entry.state, self.above).center().x(), self.above.top())
            draw_badge(qpainter, top, mark.text or "!", theme.tone(mark.tone), 12 * theme.scale)
        if board.snapshot and board.snapshot.moves and not board.still:
            move = board.snapshot.moves[-1]
            x = self.above.left() + self.width * (0.5 + move.state + board.motion * (move.next_state - move.state))
            draw_agent(qpainter, QPointF(x, self.above.bottom()), 11 * theme.scale, theme)


@lru_cache(maxsize=4)
def _action_rows(names: tuple[str, ...]) -> tuple[list[str], Ints]:
    """A name for each row from the bottom up, and each action's row. Numbers come first, in order."""
    order = sorted(range(len(names)), key=lambda at: (0, len(names[at]), names[at]) if names[at].isdecimal() else (1,))
    rows = np.argsort(order) * min(len(names), _MAX_ROWS) // max(len(names), 1)
    return list({int(rows[action]): names[action] for action in order}.values()), rows
