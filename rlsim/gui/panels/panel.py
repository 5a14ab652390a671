"""What the panels that follow the board have in common."""

from PySide6.QtCore import QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from rlsim.gui.models.session import Session

READABLE_SPEED = 12  # steps a second


class BoardPanel(QWidget):
    """It is refreshed only while it is in sight, and only a few times a second when nobody could read more."""

    blur_ms = 200

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self._due = QTimer(self, singleShot=True)
        self._due.timeout.connect(self.refresh)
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
        if self.isVisible() and not (self.blurred and self._due.isActive()):
            self._due.start(self.blur_ms if self.blurred else 0)
