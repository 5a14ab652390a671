"""The agent's latest path through the first two axes of a continuous world."""

from typing import cast

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from rlsim.core.explanation import format_number
from rlsim.drawing.board import Board
from rlsim.drawing.painter import BoardPainter
from rlsim.drawing.primitives.markers import draw_agent
from rlsim.drawing.primitives.shapes import box_at, inset, polygon_of, stroke_with
from rlsim.drawing.primitives.text import draw_text
from rlsim.drawing.theme import Theme
from rlsim.runs.view_state import BoardLayer
from rlsim.worlds.continuous import ContinuousWorld


class PhasePlot(BoardPainter):
    layers = (BoardLayer.VALUES,)

    def _draw(self, qpainter: QPainter, rect: QRectF, board: Board, theme: Theme) -> None:
        size = 14 * theme.scale
        plot, axes = inset(rect, 2.5 * size), list(cast(ContinuousWorld, board.subject).ranges().items())[:2]
        stroke_with(qpainter, theme.border)
        qpainter.drawRect(plot)
        for (name, ends), way, y in zip(
            axes, ("across", "up"), (plot.bottom() + size, plot.top() - size), strict=False
        ):
            caption = "{} {}, from {} to {}".format(name, way, *map(format_number, ends))
            draw_text(
                qpainter, box_at(QPointF(plot.center().x(), y), plot.width(), 2 * size), caption, theme.muted, size
            )
        if (snapshot := board.snapshot) is None or snapshot.observations is None or len(axes) < 2:
            return
        low, high = np.array([ends for _, ends in axes]).T
        shares = ((snapshot.observations[:, :2] - low) / (high - low)).clip(0, 1)
        screen = shares * (plot.width(), -plot.height()) + (plot.left(), plot.bottom())
        if moves := [move for move in snapshot.moves if move.episode == snapshot.moves[-1].episode]:
            stroke_with(qpainter, theme.accent, 2)
            qpainter.drawPolyline(polygon_of(screen[moves[0].state : moves[-1].next_state + 1]))
        draw_agent(qpainter, QPointF(*screen[moves[-1].next_state if moves else -1]), 0.7 * size, theme)
