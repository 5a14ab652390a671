"""A text world's canvas. A click opens a word of the tree, and a drag across the plot of reward against KL sets β."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QMouseEvent, QPainter

from rlsim.core.errors import InputError
from rlsim.core.rounding import significant
from rlsim.drawing.board import Board
from rlsim.drawing.primitives.markers import draw_badge
from rlsim.drawing.text.painter import FRONTIER, METHODS, frontier_plot, methods_of
from rlsim.gui.canvases.canvas import Canvas
from rlsim.gui.session.background import result_or_error
from rlsim.gui.session.session import Session
from rlsim.runs.rlhf.paths import UsualMethods


class TextCanvas(Canvas):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.setAccessibleName("The text world's responses")
        self._asked: UsualMethods | None = None
        self._tracer = session.background()
        self._tracer.done.connect(self._show_paths)
        session.unloading.connect(self._stop_tracing)

    @property
    def is_tracing(self) -> bool:
        """Whether the methods' paths are to be shown, and are still being worked out."""
        return self.board.view.form == METHODS and self.board.mdp is not None and not methods_of(self.board).is_traced

    @property
    def drawn_board(self) -> Board:
        """Until the methods have been run in the background, the plot has no paths but the run's own."""
        board = super().drawn_board
        if not self.is_tracing:
            return board
        if (methods := methods_of(board)) != self._asked:
            self._asked = methods
            self._tracer.request(partial(result_or_error, methods.paths, partial(self._check_wanted, methods)))
        return replace(board, view=board.view.changed(form=FRONTIER))

    def draw_overlay(self, qpainter: QPainter) -> None:
        if self.is_tracing:
            centre, size = QRectF(self.rect()).center(), 14 * self.theme.scale
            draw_badge(qpainter, centre, "Running PPO, GRPO and DPO…", self.theme.muted, size)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons() & Qt.MouseButton.LeftButton:
            self._drag_beta(event.position())

    def _drag_beta(self, point: QPointF) -> None:
        choice, board = self.session.choices[0], self.drawn_board
        is_plot = board.mdp and board.view.form in (FRONTIER, METHODS)
        if (
            is_plot
            and choice.algorithm.regularized
            and (beta := frontier_plot(self.area, board, self.theme).beta_at(point))
        ):
            with self.session.reporting():
                parameters = choice.parameters.changed(kl=significant(beta, 2))
                self.session.change_parameters(parameters, "Change KL penalty", self._gesture)

    def _check_wanted(self, methods: UsualMethods) -> None:
        if self.session.closed or methods != self._asked:
            raise InputError("")  # nobody needs telling

    def _show_paths(self, paths: object) -> None:
        if isinstance(paths, InputError) and str(paths):
            self.session.tell(str(paths))
            self.session.change_view(form=FRONTIER)
        self.update()

    def _stop_tracing(self) -> None:
        self._asked = None
        self._tracer.close()
        self._tracer.deleteLater()
