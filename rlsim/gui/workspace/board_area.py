"""The live canvas, and beside it the exact answer and any pinned moments."""

import math
from dataclasses import replace
from functools import partial

import shiboken6
from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QSizePolicy, QWidget

from rlsim.drawing.board import Board
from rlsim.gui.canvases.board_view import BoardView
from rlsim.gui.session.session import Session, SessionState
from rlsim.gui.widgets.buttons import button
from rlsim.gui.widgets.labels import ElidedLabel
from rlsim.gui.widgets.layouts import column, discard, row
from rlsim.lessons.lesson import MAX_PINNED
from rlsim.runs.metrics import progress_text
from rlsim.runs.view_state import BoardLayer

_LONG_REMARK = "converged · 1,000 episodes · 100,000 steps"  # a fixed one, so that nothing moves as counts grow
_GAP = 5  # on each side of where two boards meet
_WITH_A_HOLE = 0.6  # boards must be this much larger for a ragged last row to be worth it


class CaptionedBoard(QWidget):
    """A board under its caption."""

    captured: SessionState  # of a pinned one: what a scene needs to bring it back

    def __init__(self, view: BoardView, parent: QWidget) -> None:
        super().__init__(parent)
        self.view = view
        view.setMinimumSize(1, 1)  # or a short frame would cut it off
        self.caption = ElidedLabel("heading")
        self.caption.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.top, self.remark = row(self.caption), ElidedLabel("note")
        self.remark.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.remark.hide()
        self._words = column(self.top, self.remark, spacing=0)
        self.setLayout(column(self._words, view, spacing=0))
        self.show()

    @property
    def has_room_for_remark(self) -> bool:
        needed = self.caption.sizeHint().width() + self.fontMetrics().horizontalAdvance(_LONG_REMARK)
        return not self.remark.isHidden() and needed < self.contentsRect().width() - 12

    def put_remark(self, beside: bool) -> None:
        """Beside the caption, it leaves the board more height."""
        self._words.setDirection(QBoxLayout.Direction.LeftToRight if beside else QBoxLayout.Direction.TopToBottom)
        self._words.setSpacing(12 * beside)
        for words, side in (self.caption, Qt.AlignmentFlag.AlignRight), (self.remark, Qt.AlignmentFlag.AlignLeft):
            words.setAlignment((side if beside else Qt.AlignmentFlag.AlignHCenter) | Qt.AlignmentFlag.AlignVCenter)


class BoardArea(QWidget):
    """All boards follow the live one's view, so a change of layer or a turn of a surface shows in each."""

    left = Signal()  # by the mouse
    canvasChanged = Signal()
    competitorsChanged = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(minimumWidth=160, minimumHeight=130)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self._session = session
        self.canvas = session.editor.canvas(session)
        self.live = CaptionedBoard(self.canvas, self)
        self.exact: CaptionedBoard | None = None
        self.pinned: list[CaptionedBoard] = []
        self.competitors: list[CaptionedBoard] = []
        self._wants_exact = False
        self._foot = 0
        session.unloading.connect(self._drop_canvas)
        session.loaded.connect(self._make_canvas)
        session.boardChanged.connect(self._follow)
        session.themeChanged.connect(self._follow)
        self._arrange()

    @property
    def frames(self) -> list[CaptionedBoard]:
        """All that are in sight, in order."""
        return [*self.pinned, self.live, *self.competitors, *filter(None, [self.exact])]

    def show_exact_beside(self, wanted: bool) -> None:
        self._wants_exact = wanted
        if self.exact:
            discard(self.exact)
        self.exact = None
        if wanted and BoardLayer.EXACT in self.canvas.painter.layers:
            self.exact = CaptionedBoard(BoardView(self._session.board, self._session.theme), self)
            self.exact.caption.setText("Exact")
        self._arrange()

    def set_competitor_count(self, count: int) -> None:
        """Room for boards that step together with the live one. The caller fills them in, and all their captions."""
        for framed in self.competitors:
            discard(framed)
        self.competitors = [
            CaptionedBoard(BoardView(self._session.board, self._session.theme), self) for _ in range(count)
        ]
        for framed in self.live, *self.competitors:
            framed.remark.setVisible(count > 0)
        self._arrange()
        self.competitorsChanged.emit()

    def fit_remarks(self) -> None:
        """All go beside their captions or none, so that the boards stay level."""
        beside = all(framed.has_room_for_remark for framed in (self.live, *self.competitors))
        for framed in self.frames:
            framed.put_remark(beside)

    def reserve_banner_space(self, host: QWidget, foot: int) -> None:
        """Leave room for a banner, if it is here that it floats."""
        foot = min(foot, self.height() // 3) if host is self else 0
        if foot != self._foot:
            self._foot = foot
            self._arrange_if_whole()

    def pin(self) -> None:
        if len(self.pinned) == MAX_PINNED:
            self._session.tell(f"At most {MAX_PINNED} boards can be pinned. Unpin one first.")
            return
        self.add_pinned(self._session.board, self._session.capture())

    def add_pinned(self, board: Board, captured: SessionState) -> None:
        framed = CaptionedBoard(BoardView(replace(board, selected=None, predicting=False), self._session.theme), self)
        framed.captured = captured
        framed.top.addWidget(button("", "mdi6.close", partial(self._unpin, framed), "Unpin this board"))
        framed.top.setStretch(0, 1)
        self.pinned.append(framed)
        self._arrange()

    def unpin_all(self) -> None:
        for framed in list(self.pinned):
            self._unpin(framed)

    def leaveEvent(self, event: QEvent) -> None:
        self.left.emit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange_if_whole()

    def _arrange_if_whole(self) -> None:
        if shiboken6.isValid(self.live):  # the window may lay itself out halfway through a load
            self._arrange()

    def _unpin(self, framed: CaptionedBoard) -> None:
        self.pinned.remove(framed)
        discard(framed)
        self._arrange()

    def _drop_canvas(self) -> None:
        """At once rather than later, so that its slots never meet a subject of another kind."""
        if self.competitors:
            self.set_competitor_count(0)
        shiboken6.delete(self.live)

    def _make_canvas(self) -> None:
        self.canvas = self._session.editor.canvas(self._session)
        self.live = CaptionedBoard(self.canvas, self)
        self.live.lower()
        self.unpin_all()
        self.show_exact_beside(self._wants_exact)
        self.canvasChanged.emit()

    def _follow(self) -> None:
        board, theme = self._session.board, self._session.theme
        for framed in self.pinned:
            if framed.view.board.view is not board.view or framed.view.theme is not theme:
                framed.view.show_board(replace(framed.view.board, view=board.view), theme)
        if self.exact:
            self.exact.view.show_board(replace(board, view=board.view.changed(layer=BoardLayer.EXACT), marks=()), theme)
        named = len({_algorithms(framed.view.board) for framed in self.pinned} | {_algorithms(board)}) > 1
        for framed in self.pinned:
            framed.caption.setText(_caption(framed.view.board, named))
        if (self.pinned or self.exact) and not self.competitors:
            self.live.caption.setText(f"Now: {_caption(board, named)}")

    def _arrange(self) -> None:
        frames, room = self.frames, self.height() - self._foot
        self.live.caption.setVisible(len(frames) > 1)
        aspects = self.canvas.painter.aspects(self._session.board)

        def board_size(columns: int) -> float:
            width, height = self.width() / columns, room / math.ceil(len(frames) / columns)
            size = max(min(width, height * aspect) / math.sqrt(aspect) for aspect in aspects)
            return size if len(frames) % columns == 0 else size * _WITH_A_HOLE

        columns = max(range(1, len(frames) + 1), key=board_size)
        width, height = self.width() // columns, room // math.ceil(len(frames) / columns)
        for index, framed in enumerate(frames):
            framed.setGeometry(index % columns * width, index // columns * height, width, height)
            gap = round(_GAP * self._session.theme.scale) * (columns > 1)
            framed.setContentsMargins(gap * (index % columns > 0), 0, gap * (index % columns < columns - 1), 0)
            framed.caption.setMinimumHeight(24)
        self.fit_remarks()
        self._follow()


def _algorithms(board: Board) -> str:
    return ", ".join(choice.algorithm.title for choice in board.snapshot.setup.choices) if board.snapshot else ""


def _caption(board: Board, named: bool) -> str:
    """The algorithm is `named` only where it tells the boards apart."""
    snapshot = board.snapshot
    if snapshot is None or not snapshot.counts.ticks:
        return "before the run"
    count = progress_text(snapshot).partition(" · ")[0]
    return f"{count} · {_algorithms(board)}" if named else count
