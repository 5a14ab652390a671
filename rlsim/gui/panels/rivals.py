"""Fills in the boards that step together with the live one."""

from itertools import chain, repeat

from PySide6.QtCore import QObject

from rlsim.core.progress import Stop
from rlsim.drawing.board import Board
from rlsim.gui.models.contests import Contests
from rlsim.gui.models.session import Session
from rlsim.gui.panels.boards import Boards
from rlsim.gui.widgets.labels import set_role
from rlsim.runs.counting import progress_text
from rlsim.runs.labels import captions_of
from rlsim.runs.snapshot import Snapshot


class Rivals(QObject):
    def __init__(self, session: Session, contests: Contests, boards: Boards) -> None:
        super().__init__(boards)
        self._session, self._contests, self._boards = session, contests, boards
        self._captions: list[str] = []
        contests.changed.connect(self._make_room)
        session.document.changed.connect(self._make_room)
        for signal in session.boardChanged, session.themeChanged:
            signal.connect(self._fill)

    @property
    def captioned(self) -> list[tuple[str, Board]]:
        """Every board on show, the live one first."""
        boards = [self._session.board, *(framed.view.board for framed in self._boards.rivals)]
        return list(zip(self._captions, boards, strict=True)) if self._captions else []

    def _make_room(self) -> None:
        contest = self._contests.contest
        contestants = contest.boards if contest and not self._contests.waiting else ()
        self._captions = captions_of(contestants, self._session.document.subject)
        if len(contestants[1:]) != len(self._boards.rivals):
            self._boards.make_rivals(len(contestants[1:]))
            set_role(self._boards.live.caption, "heading")
        self._fill()

    def _fill(self) -> None:
        if not self._captions:
            return
        stage, frames = self._session.stage, [self._boards.live, *self._boards.rivals]
        bare = Board(stage.board.subject, view=stage.view)
        for framed, board in zip(frames[1:], chain(stage.rivals, repeat(bare)), strict=False):
            framed.view.show_board(board, self._session.theme)
        for index, (framed, (caption, board)) in enumerate(zip(frames, self.captioned, strict=True)):
            set_role(framed.caption, "highlighted" if index == stage.highlighted else "heading")
            if framed.caption.text() != caption:
                framed.caption.setText(caption)
                self._boards.fit_remarks()
            framed.remark.setText(_remark(board.snapshot) if board.snapshot else "")
            set_role(framed.remark, "problem" if board.snapshot and board.snapshot.stop is Stop.DIVERGED else "note")


def _remark(snapshot: Snapshot) -> str:
    if not snapshot.counts.ticks and not snapshot.stop.final:
        return ""
    ending = {Stop.CONVERGED: "converged", Stop.DIVERGED: "diverged", Stop.EXHAUSTED: "can go no further"}
    cut = f"{snapshot.counts.cut:,} cut short" if snapshot.counts.cut else ""
    return " · ".join(filter(None, [ending.get(snapshot.stop), progress_text(snapshot), cut]))
