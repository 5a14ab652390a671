"""The base class of panels that follow the board, which limits how often they refresh."""

import time

from PySide6.QtCore import QTimer, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from rlsim.gui.session.session import Session

_LEAST_MS = 66  # between refreshes, so that a drag on the canvas stays smooth
_CANVAS_FIRST_MS = 12  # a refresh waits this long, so that the canvas is painted before the plots are
_DRAG_MS = 150  # edits that come closer together than this are a drag
READABLE_SPEED = 12  # steps a second


class ThrottledPanel(QWidget):
    """A panel refreshes only while it is visible, and less often while its numbers change too fast to read."""

    refreshed = Signal()
    throttle_ms = 200

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self._due = QTimer(self, singleShot=True)
        self._due.timeout.connect(self._catch_up)
        self._refreshed = 0.0
        self._dragging = False
        self._rest = QTimer(self, singleShot=True, interval=_DRAG_MS)
        self._rest.timeout.connect(self._come_to_rest)
        session.document.undo_stack.indexChanged.connect(self._note_edit)
        session.boardChanged.connect(self._ask)
        session.themeChanged.connect(self._ask)

    @property
    def too_fast_to_read(self) -> bool:
        """Whether the numbers are changing too fast to read, in a run or under a drag."""
        run = self.session.run
        return self._dragging or (run.playing and (run.speed > READABLE_SPEED or not run.frame.paced))

    def refresh(self) -> None:
        raise NotImplementedError

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def _note_edit(self) -> None:
        self._dragging = self._rest.isActive()
        self._rest.start()

    def _come_to_rest(self) -> None:
        if self._dragging:
            self._dragging = False
            self._ask()

    def _ask(self) -> None:
        if self.isVisible():
            waited = 1000 * (time.perf_counter() - self._refreshed)
            interval = self.throttle_ms if self.too_fast_to_read else _LEAST_MS
            self._due.start(round(max(interval - waited, _CANVAS_FIRST_MS)))

    def _catch_up(self) -> None:
        self._refreshed = time.perf_counter()
        self.refresh()
        self.refreshed.emit()
