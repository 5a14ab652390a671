"""The live canvas, and beside it the exact answer and any pinned moments."""

import math
from dataclasses import replace
from functools import partial

import shiboken6
from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from rlsim.drawing.board import Board
from rlsim.drawing.run_forms import shown_run_form
from rlsim.drawing.shared_scale import shared_limits
from rlsim.drawing.sweep_boards import sweep_board, sweep_captions
from rlsim.gui.canvases.board_view import BoardView
from rlsim.gui.session.session import Session, SessionState
from rlsim.gui.widgets.buttons import button
from rlsim.gui.widgets.labels import ElidedLabel, set_role
from rlsim.gui.widgets.layouts import column, discard, row, set_horizontal
from rlsim.lessons.lesson import MAX_PINNED
from rlsim.runs.metrics import progress_text
from rlsim.runs.view_state import BoardLayer, SweepBeside

_LONG_REMARK = "converged · 1,000 episodes · 100,000 steps"  # fixed, so the layout does not move as counts grow
_GAP = 5  # on each side of where two boards meet
_RAGGED_PENALTY = 0.6  # a layout with an incomplete last row counts as this much of its size


class CaptionedBoard(QWidget):
    """A board under its caption."""

    captured: SessionState  # for a pinned board: what a scene needs to restore it

    def __init__(self, view: BoardView, parent: QWidget) -> None:
        super().__init__(parent)
        self.view = view
        view.setMinimumSize(1, 1)  # or a short frame would cut it off
        self.caption = ElidedLabel("heading")
        self.caption.setMinimumHeight(24)
        self._top, self.remark = row(self.caption), ElidedLabel("note")
        self.remark.hide()
        self._words = column(self._top, self.remark, spacing=0)
        self.setLayout(column(self._words, view, spacing=0))
        self.show()

    def add_button(self, made: QWidget) -> None:
        """Put a button after the caption. It takes no more height, so that the boards stay level."""
        made.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Ignored)
        self._top.addWidget(made)
        self._top.setStretch(0, 1)

    @property
    def has_room_for_remark(self) -> bool:
        needed = self.caption.sizeHint().width() + self.fontMetrics().horizontalAdvance(_LONG_REMARK)
        return not self.remark.isHidden() and needed < self.contentsRect().width() - 12

    def put_remark(self, beside: bool) -> None:
        """Put the remark beside the caption, which leaves the board more height, or under it."""
        set_horizontal(self._words, beside)
        self._words.setSpacing(12 if beside else 0)
        for words, side in (self.caption, Qt.AlignmentFlag.AlignRight), (self.remark, Qt.AlignmentFlag.AlignLeft):
            words.setAlignment((side if beside else Qt.AlignmentFlag.AlignHCenter) | Qt.AlignmentFlag.AlignVCenter)


class BoardArea(QWidget):
    """All boards share the live board's view, so a change of layer or a rotation shows in each."""

    left = Signal()  # the mouse has left the area
    canvasChanged = Signal()
    competitorsChanged = Signal()
    frameCountChanged = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(minimumWidth=160, minimumHeight=130)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self._session = session
        self.canvas = session.editor.canvas(session)
        self.live = CaptionedBoard(self.canvas, self)
        self.exact: CaptionedBoard | None = None
        self.sweep: CaptionedBoard | None = None  # beside a planner: the last sweep, or the greedy policy
        self._sweep_beside = SweepBeside.NOTHING
        self.companion: CaptionedBoard | None = None  # what goes on inside the algorithm, such as its search tree
        self.pinned: list[CaptionedBoard] = []
        self.competitors: list[CaptionedBoard] = []
        self._wants_exact = False
        self._banner_height = 0
        self._frame_count = 1
        session.unloading.connect(self._drop_canvas)
        session.loaded.connect(self._make_canvas)
        session.boardChanged.connect(self._follow)
        session.themeChanged.connect(self._follow)
        self._arrange()

    @property
    def frames(self) -> list[CaptionedBoard]:
        """All visible boards, in order."""
        pair = [self.sweep, self.live] if self._sweep_beside is SweepBeside.PREVIOUS else [self.live, self.sweep]
        return [*self.pinned, *filter(None, [*pair, self.companion]), *self.competitors, *filter(None, [self.exact])]

    def show_exact_beside(self, wanted: bool) -> None:
        self._wants_exact = wanted
        if self.exact:
            discard(self.exact)
        self.exact = None
        if wanted and BoardLayer.EXACT in self.canvas.painter.layers:
            self.exact = self._new_frame(self._session.board)
            self.exact.caption.setText(self.canvas.painter.exact_title.removesuffix(" answer"))
        self._arrange()

    def set_companion(self, board: Board | None) -> CaptionedBoard | None:
        """Make a frame beside the live board, or remove it. The caller sets its caption and keeps it up to date."""
        if self.companion:
            discard(self.companion)
        self.companion = self._new_frame(board) if board else None
        self._arrange()
        return self.companion

    def set_competitor_count(self, count: int) -> None:
        """Make frames for the boards that step with the live one. The caller sets their boards and captions."""
        for frame in self.competitors:
            discard(frame)
        self.competitors = [self._new_frame(self._session.board) for _ in range(count)]
        for frame in self.live, *self.competitors:
            frame.remark.setVisible(count > 0)
        self._arrange()
        self.competitorsChanged.emit()

    def fit_remarks(self) -> None:
        """Put all remarks beside their captions or none, so that the boards stay level."""
        beside = all(frame.has_room_for_remark for frame in (self.live, *self.competitors))
        for frame in self.frames:
            frame.put_remark(beside)

    def share_scale(self) -> None:
        """Put all the boards on one colour scale. Call it after giving them new boards."""
        boards = [self._session.board if frame is self.live else frame.view.board for frame in self.frames]
        for frame, limit in zip(self.frames, shared_limits(boards), strict=True):
            frame.view.share_scale(limit)

    def reserve_banner_space(self, host: QWidget, foot: int) -> None:
        """Leave room at the bottom for a banner, if this area is its host."""
        foot = min(foot, self.height() // 3) if host is self else 0
        if foot != self._banner_height:
            self._banner_height = foot
            self._arrange()

    def pin(self) -> None:
        if len(self.pinned) == MAX_PINNED:
            self._session.tell(f"At most {MAX_PINNED} boards can be pinned. Unpin one first.")
        else:
            self.add_pinned(self._session.board, self._session.capture())

    def add_pinned(self, board: Board, captured: SessionState) -> None:
        frame = self._new_frame(replace(board, selected=None, predicting=False))
        frame.captured = captured
        frame.add_button(button("", "mdi6.close", partial(self._unpin, frame), "Unpin this board"))
        self.pinned.append(frame)
        self._arrange()

    def unpin_all(self) -> None:
        for frame in list(self.pinned):
            self._unpin(frame)

    def best_layout(self, width: float, height: float) -> tuple[float, int]:
        """How large the pictures can be in this room, and the number of columns that makes them so."""
        board, count = self._session.board, len(self.frames)
        form = shown_run_form(board)
        aspects = (form.aspect,) if form else self.canvas.painter.aspects(board)

        def picture_size(columns: int) -> float:
            across, down = width / columns, height / math.ceil(count / columns)
            size = max(min(across, down * aspect) / math.sqrt(aspect) for aspect in aspects)
            return size if count % columns == 0 else size * _RAGGED_PENALTY

        columns = max(range(1, count + 1), key=picture_size)
        return picture_size(columns), columns

    def leaveEvent(self, event: QEvent) -> None:
        self.left.emit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def _new_frame(self, board: Board) -> CaptionedBoard:
        return CaptionedBoard(BoardView(board, self._session.theme), self)

    def _unpin(self, frame: CaptionedBoard) -> None:
        self.pinned.remove(frame)
        discard(frame)
        self._arrange()

    def _drop_canvas(self) -> None:
        """Delete the canvas at once, so that its slots never see a subject of another kind."""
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
        self._follow_sweeps(None if self.competitors or self.pinned else sweep_board(board))
        for frame in self.pinned:
            if frame.view.board.view is not board.view or frame.view.theme is not theme:
                frame.view.show_board(replace(frame.view.board, view=board.view), theme)
        if self.exact:
            exact = replace(board, view=board.view.changed(layer=BoardLayer.EXACT), marks=(), still=True)
            self.exact.view.show_board(exact, theme)
        named = len({_algorithms(frame.view.board) for frame in self.pinned} | {_algorithms(board)}) > 1
        for frame in self.pinned:
            frame.caption.setText(_caption(frame.view.board, named))
        if self.sweep:
            for frame, caption in zip((self.live, self.sweep), sweep_captions(board), strict=True):
                frame.caption.setText(caption)
                set_role(frame.caption, "title")
        elif (self.pinned or self.exact or self.companion) and not self.competitors:
            self.live.caption.setText(f"Now: {_caption(board, named)}")
        if not self.competitors:  # their boards are still to come
            self.share_scale()

    def _follow_sweeps(self, board: Board | None) -> None:
        """A slow edit leaves the live board without a run for a moment, in which the layout must not move."""
        live = self._session.board
        if self.sweep and live.snapshot is None and live.view.sweep_beside is self._sweep_beside:
            board = replace(live, selected=None)
        beside = board.view.sweep_beside if board else SweepBeside.NOTHING
        if beside is not self._sweep_beside:
            if self.sweep:
                discard(self.sweep)
                set_role(self.live.caption, "heading")
            self._sweep_beside, self.sweep = beside, self._new_frame(board) if board else None
            self._arrange()
        elif self.sweep and board:
            self.sweep.view.show_board(board, self._session.theme)

    def _arrange(self) -> None:
        if not shiboken6.isValid(self.live):  # the window may lay itself out halfway through a load
            return
        frames, room = self.frames, self.height() - self._banner_height
        self.live.caption.setVisible(len(frames) > 1)
        _, columns = self.best_layout(self.width(), room)
        width, height = self.width() // columns, room // math.ceil(len(frames) / columns)
        for index, frame in enumerate(frames):
            frame.setGeometry(index % columns * width, index // columns * height, width, height)
            gap = round(_GAP * self._session.theme.scale) * (columns > 1)
            frame.setContentsMargins(gap * (index % columns > 0), 0, gap * (index % columns < columns - 1), 0)
        self.fit_remarks()
        self._follow()
        if len(frames) != self._frame_count:
            self._frame_count = len(frames)
            self.frameCountChanged.emit()


def _algorithms(board: Board) -> str:
    return ", ".join(choice.algorithm.title for choice in board.snapshot.setup.choices) if board.snapshot else ""


def _caption(board: Board, named: bool) -> str:
    """The caption of a pinned or live board. With `named`, it includes the algorithm."""
    snapshot = board.snapshot
    if snapshot is None or not snapshot.counts.ticks:
        return "before the run"
    count = progress_text(snapshot).partition(" · ")[0]
    return f"{count} · {_algorithms(board)}" if named else count
