"""Whatever points at a state: the selection, the update's two colours, marks and the agent."""

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtGui import QColor, QPainter

from rlsim.core.explanation import Entry
from rlsim.drawing.board import Board
from rlsim.drawing.callouts import Places
from rlsim.drawing.marks import draw_agent, draw_ring, fill_with, inset
from rlsim.drawing.shown import Shown
from rlsim.drawing.theme import Theme, faded


def paint_pointers(qpainter: QPainter, place: Places, board: Board, shown: Shown, theme: Theme) -> None:
    def ring(entry: Entry, colour: QColor, width: float) -> None:
        if cell := place(entry):
            width *= theme.scale
            draw_ring(qpainter, inset(cell, -width), faded(theme.panel, colour.alphaF()), width + 2, 3)  # a halo
            draw_ring(qpainter, inset(cell, 1 - width), colour, width, 3)

    for state, strength in board.flash.items():
        if board.mdp and shown.arrows[board.mdp.pairs(state)].any():  # or it would give a hidden change away
            ring(Entry(state), faded(theme.accent, strength), 3)
    _paint_traces(qpainter, place, shown, theme)
    agent = board.snapshot.agent if board.snapshot else None
    if agent is not None:
        ring(Entry(agent), theme.ink, 1.5)
    for entry in shown.marked:
        ring(entry, theme.muted, 2)
    for mark in board.marks:
        ring(mark.entry, theme.tone(mark.tone), 2)
    if board.selected is not None:
        ring(Entry(board.selected), theme.accent, 3)
    for entry, role in shown.highlights:
        ring(entry, theme.role(role), 3)
    if agent is not None and (cell := place(Entry(agent))):
        draw_agent(qpainter, cell.topRight(), min(max(0.32 * cell.height(), 6), 14 * theme.scale), theme)


def _paint_traces(qpainter: QPainter, place: Places, shown: Shown, theme: Theme) -> None:
    if shown.traces is None:
        return
    fill_with(qpainter, theme.updated)
    for state in np.flatnonzero(shown.traces > 0.01).tolist():
        if cell := place(Entry(state)):
            radius = 4 * min(shown.traces[state], 1) ** 0.5
            qpainter.drawEllipse(cell.topLeft() + QPointF(6, 6), radius, radius)
