"""A widget that shows one board: all there is to a pinned board, and the base of every canvas."""

from dataclasses import replace

from PySide6.QtCore import QEvent, QPointF, QRectF
from PySide6.QtGui import QHelpEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QToolTip, QWidget

from rlsim.core.explanation import TableEntry
from rlsim.drawing.board import Board
from rlsim.drawing.painter import BoardPainter, painter_for
from rlsim.drawing.primitives.markers import draw_badge
from rlsim.drawing.run_forms import shown_run_form
from rlsim.drawing.theme import Theme, faded
from rlsim.drawing.visibility import visible_data
from rlsim.gui.canvases.state_tooltip import entry_tooltip
from rlsim.gui.widgets.labels import plain_tooltip


class BoardView(QWidget):
    def __init__(self, board: Board, theme: Theme) -> None:
        super().__init__()
        self.board, self.theme = board, theme
        self._colour_limit: float | None = None
        self.setAccessibleName(f"The {board.subject.kind}")
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(120, 120)

    @property
    def painter(self) -> BoardPainter:
        return painter_for(self.board.subject)

    @property
    def area(self) -> QRectF:
        """Where the painter draws."""
        return QRectF(self.rect())

    def show_board(self, board: Board, theme: Theme) -> None:
        self.board, self.theme = board, theme
        self.update()

    @property
    def drawn_board(self) -> Board:
        """The board on the colour scale that it shares with those beside it."""
        return replace(self.board, colour_limit=self._colour_limit) if self._colour_limit else self.board

    def share_scale(self, limit: float | None) -> None:
        if limit != self._colour_limit:
            self._colour_limit = limit
            self.update()

    def entry_at(self, point: QPointF) -> TableEntry | None:
        return (shown_run_form(self.board) or self.painter).entry_at(point, self.area, self.board, self.theme)

    def tooltip(self, point: QPointF) -> str:
        """Plain text about what is at `point`."""
        entry = self.entry_at(point)
        return entry_tooltip(self.board, entry) if entry else ""

    def draw_board(self, qpainter: QPainter) -> None:
        self.painter.paint(qpainter, self.area, self.drawn_board, self.theme)

    def draw_overlay(self, qpainter: QPainter) -> None:
        """Draw what belongs to editing and never to a figure: handles, a rubber band."""

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as qpainter:
            qpainter.fillRect(self.rect(), self.theme.panel)
            qpainter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self.draw_board(qpainter)
            if (tables := self.board.learned) and tables.is_outdated and not visible_data(self.board).is_exact:
                qpainter.fillRect(self.rect(), faded(self.theme.panel, 0.5))
                size = 13 * self.theme.scale
                draw_badge(qpainter, QPointF(self.area.center().x(), size), "Out of date", self.theme.bad, size)
            if not shown_run_form(self.board):
                self.draw_overlay(qpainter)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            tooltip = BoardView.tooltip if shown_run_form(self.board) else type(self).tooltip
            QToolTip.showText(event.globalPos(), plain_tooltip(tooltip(self, QPointF(event.pos()))), self)
            return True
        return super().event(event)
