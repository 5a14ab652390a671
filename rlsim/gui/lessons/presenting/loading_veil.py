"""Covers the canvas while a scene is slow to open."""

from PySide6.QtCore import QEvent, QObject, QRectF, Qt, QTimer
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from rlsim.drawing.primitives.text import draw_text
from rlsim.gui.lessons.scenes import ScenesPlugin

_PATIENCE_MS = 150
_WORDS = "Opening the scene…"


class LoadingVeil(QWidget):
    """Until its run has arrived, a scene's board is not the one that its text describes, and may show the answer."""

    def __init__(self, scenes: ScenesPlugin, covered: QWidget) -> None:
        super().__init__(covered, accessibleName=_WORDS)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.hide()
        self._scenes, self._session, self._covered = scenes, scenes.session, covered
        self._patience = QTimer(self, singleShot=True, interval=_PATIENCE_MS)
        self._patience.timeout.connect(self._cover)
        scenes.opened.connect(self._begin)
        for signal in self._session.run.changed, self._session.pipeline.analysed:
            signal.connect(self._lift_if_ready)
        covered.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self.setGeometry(self._covered.rect())
        return False

    def paintEvent(self, event: QPaintEvent) -> None:
        theme = self._session.theme
        with QPainter(self) as qpainter:
            qpainter.fillRect(self.rect(), theme.panel)
            draw_text(qpainter, QRectF(self.rect()), _WORDS, theme.muted, 16 * theme.scale)

    def _begin(self) -> None:
        if self._scenes.scene and not self._session.settled:
            self._patience.start()
        else:
            self._lift()

    def _cover(self) -> None:
        self.raise_()
        self.show()

    def _lift_if_ready(self) -> None:
        if self._session.settled or self._session.run.frame.playing:
            self._lift()

    def _lift(self) -> None:
        self._patience.stop()
        self.hide()
