"""Fills in the boards that step together with the live one."""

from itertools import chain, repeat

from PySide6.QtCore import QObject

from rlsim.core.progress import StopReason
from rlsim.drawing.board import Board
from rlsim.gui.compare.document import ComparisonDocument
from rlsim.gui.session.session import Session
from rlsim.gui.widgets.labels import set_role
from rlsim.gui.workspace.board_area import BoardArea
from rlsim.runs.legend_labels import board_captions
from rlsim.runs.metrics import progress_text
from rlsim.runs.snapshot import Snapshot

_ENDINGS = {
    StopReason.CONVERGED: "converged",
    StopReason.DIVERGED: "diverged",
    StopReason.EXHAUSTED: "can go no further",
}


class SideBySideBoards(QObject):
    def __init__(self, session: Session, comparisons: ComparisonDocument, boards: BoardArea) -> None:
        super().__init__(boards)
        self._session, self._comparisons, self._boards = session, comparisons, boards
        self._captions: list[str] = []
        comparisons.changed.connect(self._make_room)
        session.document.changed.connect(self._make_room)
        for signal in session.boardChanged, session.themeChanged:
            signal.connect(self._fill)

    @property
    def captioned(self) -> list[tuple[str, Board]]:
        """Every board on show, the live one first."""
        boards = [self._session.board, *(frame.view.board for frame in self._boards.competitors)]
        return list(zip(self._captions, boards, strict=True)) if self._captions else []

    def _make_room(self) -> None:
        boards = spec.boards if (spec := self._comparisons.active) else ()
        self._captions = board_captions(boards, self._session.document.subject)
        if len(boards[1:]) != len(self._boards.competitors):
            self._boards.set_competitor_count(len(boards[1:]))
            set_role(self._boards.live.caption, "heading")
        self._fill()

    def _fill(self) -> None:
        if not self._captions:
            return
        composer, frames = self._session.composer, [self._boards.live, *self._boards.competitors]
        bare = Board(composer.board.subject, view=composer.view)
        for frame, board in zip(frames[1:], chain(composer.competitors, repeat(bare)), strict=False):
            frame.view.show_board(board, self._session.theme)
        self._boards.share_scale()
        for index, (frame, (caption, board)) in enumerate(zip(frames, self.captioned, strict=True)):
            set_role(frame.caption, "highlighted" if index == composer.highlighted else "heading")
            if frame.caption.text() != caption:
                frame.caption.setText(caption)
                self._boards.fit_remarks()
            frame.remark.setText(_remark(board.snapshot) if board.snapshot else "")
            diverged = board.snapshot and board.snapshot.stop is StopReason.DIVERGED
            set_role(frame.remark, "problem" if diverged else "note")


def _remark(snapshot: Snapshot) -> str:
    if not snapshot.counts.ticks and not snapshot.stop.final:
        return ""
    cut = f"{snapshot.counts.cut:,} cut short" if snapshot.counts.cut else ""
    return " · ".join(filter(None, [_ENDINGS.get(snapshot.stop), progress_text(snapshot), cut]))
