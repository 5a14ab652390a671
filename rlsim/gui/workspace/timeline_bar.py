"""Under the canvas: how far the run has got, a slider that reaches any earlier moment, and why it stopped."""

from PySide6.QtCore import QSignalBlocker, Qt, QTimer
from PySide6.QtWidgets import QWidget

from rlsim.core.progress import StopReason
from rlsim.drawing.hiding import may_show_exact
from rlsim.gui.session.session import Session
from rlsim.gui.widgets.labels import ElidedLabel, label, note, set_role
from rlsim.gui.widgets.layouts import column, row
from rlsim.gui.widgets.slider import MarkedSlider
from rlsim.runs.metrics import progress_text
from rlsim.runs.snapshot import Snapshot

_SEEK_MS = 20
_MAX_NOTCHES = 1_000_000  # a slider counts only to 2³¹


class TimelineBar(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._begin = self._end = 0
        self.slider = MarkedSlider("Timeline", 0)
        self.progress, self.status = ElidedLabel("note"), note()
        self.buttons = row(spacing=0)
        words = row(self.progress, self.status, spacing=14, stretch=(0, 1))
        words.setAlignment(self.progress, Qt.AlignmentFlag.AlignTop)
        top = row(label("Timeline", "note"), self.slider, self.buttons, spacing=10)
        self.setLayout(column(top, words, spacing=0, margins=(6, 0, 0, 0)))
        self._wanted = self._board_index = 0
        self._due = QTimer(self, singleShot=True, interval=_SEEK_MS)
        self._due.timeout.connect(lambda: session.run.seek(self._wanted, self._board_index))
        self.slider.valueChanged.connect(self._seek)
        session.boardChanged.connect(self._show_board)
        self._show_board()

    def _seek(self, notch: int) -> None:
        """A drag sends more positions than can be replayed, so only the latest is used."""
        self._wanted = self._begin + notch * (self._end - self._begin) // max(self.slider.maximum(), 1)
        if not self._due.isActive():
            self._due.start()

    def _show_board(self) -> None:
        composer = self._session.composer
        board = composer.focus
        snapshot, self._board_index = board.snapshot, 0 if board is composer.board else composer.highlighted
        seeking = None if self._board_index else self._session.run.frame.seeking  # it counts the first board's ticks
        self.progress.setText(progress_text(snapshot) if snapshot else "")
        self.status.setText(self._status(snapshot, seeking))
        set_role(self.status, "problem" if snapshot and snapshot.stop is StopReason.DIVERGED else "note")
        if not self.slider.isSliderDown():
            self._begin, self._end = (snapshot.begin, snapshot.end) if snapshot else (0, 0)
            length = self._end - self._begin
            tick = seeking if seeking is not None else snapshot.counts.ticks if snapshot else 0
            with QSignalBlocker(self.slider):
                self.slider.setMaximum(min(length, _MAX_NOTCHES))
                self.slider.setValue(min(max(tick - self._begin, 0), length) * self.slider.maximum() // max(length, 1))
                self.slider.setEnabled(length > 0)

    def _status(self, snapshot: Snapshot | None, seeking: int | None) -> str:
        if snapshot is None:
            return "" if self._session.settled or self._session.analysis.trouble else "Working it out…"
        if seeking:
            return f"Replaying to that moment: {min(snapshot.counts.ticks / seeking, 1):.0%}"
        if snapshot.counts.ticks < snapshot.end and snapshot.setup.subject is not self._session.document.subject:
            return "This is the world as it was at that moment."
        # A planner that has settled may say how it differs from the exact answer.
        if snapshot.stop is StopReason.CONVERGED and not may_show_exact(self._session.composer.focus):
            return "Converged."
        return snapshot.message or ("Paused at a breakpoint." if snapshot.stop is StopReason.BREAKPOINT else "")
