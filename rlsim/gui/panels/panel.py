"""What the panels that follow the board have in common."""

import time

from PySide6.QtCore import QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from rlsim.gui.models.session import Session

_LEAST_MS = 66  # between refreshes, which leaves a drag on the canvas its frames
_CANVAS_FIRST_MS = 12  # a refresh waits this long, so that the canvas is painted before the plots are
READABLE_SPEED = 12  # steps a second


class BoardPanel(QWidget):
    """It is refreshed only while it is in sight, and only a few times a second when nobody could read more."""

    blur_ms = 200

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self._due = QTimer(self, singleShot=True)
        self._due.timeout.connect(self._catch_up)
        self._refreshed = 0.0
        session.boardChanged.connect(self._ask)
        session.themeChanged.connect(self._ask)

    @property
    def blurred(self) -> bool:
        """Whether the run is going too fast to follow update by update."""
        run = self.session.run
        return run.playing and (run.speed > READABLE_SPEED or not run.frame.paced)

    def refresh(self) -> None:
        raise NotImplementedError

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def _ask(self) -> None:
        if self.isVisible():
            waited = 1000 * (time.monotonic() - self._refreshed)
            self._due.start(round(max((self.blur_ms if self.blurred else _LEAST_MS) - waited, _CANVAS_FIRST_MS)))

    def _catch_up(self) -> None:
        self._refreshed = time.monotonic()
        self.refresh()
