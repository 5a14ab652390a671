"""Whatever points at a state: the selection, the update's two colours, marks and the agent."""

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtGui import QColor, QPainter

from rlsim.core.explanation import TableEntry
from rlsim.drawing.board import Board
from rlsim.drawing.primitives.callouts import EntryLocator
from rlsim.drawing.primitives.shapes import draw_agent, draw_ring, fill_with, inset
from rlsim.drawing.theme import Theme, faded
from rlsim.drawing.visibility import VisibleData


def paint_highlights(qpainter: QPainter, place: EntryLocator, board: Board, shown: VisibleData, theme: Theme) -> None:
    def ring(entry: TableEntry, colour: QColor, width: float) -> None:
        if cell := place(entry):
            width *= theme.scale
            draw_ring(qpainter, inset(cell, -width), faded(theme.panel, colour.alphaF()), width + 2, 3)  # a halo
            draw_ring(qpainter, inset(cell, 1 - width), colour, width, 3)

    for state, strength in board.flash.items():
        if board.mdp and shown.arrows[board.mdp.pairs(state)].any():  # or it would give a hidden change away
            ring(TableEntry(state), faded(theme.accent, strength), 3)
    _paint_traces(qpainter, place, shown, theme)
    agent = board.snapshot.agent if board.snapshot else None
    if agent is not None:
        ring(TableEntry(agent), theme.ink, 1.5)
    for entry in shown.marked:
        ring(entry, theme.muted, 2)
    for mark in board.marks:
        ring(mark.entry, theme.tone(mark.tone), 2)
    if board.selected is not None:
        ring(TableEntry(board.selected), theme.accent, 3)
    for entry, role in shown.highlights:
        ring(entry, theme.role(role), 3)
    if agent is not None and (cell := place(TableEntry(agent))):
        draw_agent(qpainter, cell.topRight(), min(max(0.32 * cell.height(), 6), 14 * theme.scale), theme)


def _paint_traces(qpainter: QPainter, place: EntryLocator, shown: VisibleData, theme: Theme) -> None:
    if shown.traces is None:
        return
    fill_with(qpainter, theme.updated)
    for state in np.flatnonzero(shown.traces > 0.01).tolist():
        if cell := place(TableEntry(state)):
            radius = 4 * min(shown.traces[state], 1) ** 0.5
            qpainter.drawEllipse(cell.topLeft() + QPointF(6, 6), radius, radius)
