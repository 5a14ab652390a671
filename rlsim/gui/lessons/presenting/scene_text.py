"""A scene's words above the canvas: its text and question, and then what each reveal says."""

import math

from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from rlsim.drawing.primitives.math_text import draw_math_text, math_text_height
from rlsim.gui.session.session import Session
from rlsim.lessons.lesson import Scene

Paragraph = tuple[str, QColor, bool]  # and whether it is bold

_SIZE, _SMALLEST, _GAP = 14.5, 9, 4
_MAX_OF_WINDOW = 0.26


class SceneTextView(QWidget):
    """It is as high as the scene's longest words need, so that the canvas stays still through the reveals."""

    def __init__(self, session: Session) -> None:
        super().__init__(accessibleName="The scene's text")
        self._session = session
        self._scene: Scene | None = None
        self._clicks = 0
        self.text_size = _SIZE
        session.themeChanged.connect(self._fit)

    @property
    def text(self) -> str:
        return "\n".join(text for text, _, _ in self._paragraphs(self._clicks))

    def show_scene(self, scene: Scene | None, clicks: int) -> None:
        self._scene, self._clicks = scene, clicks
        self.setAccessibleDescription(self.text)
        self.setVisible(bool(scene and (scene.text or scene.question or scene.answer)))
        self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def showEvent(self, event: QShowEvent) -> None:
        self._fit()

    def paintEvent(self, event: QPaintEvent) -> None:
        room = QRectF(self.rect())
        with QPainter(self) as qpainter:
            qpainter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for text, colour, bold in self._paragraphs(self._clicks):
                room.setTop(room.top() + draw_math_text(qpainter, room, text, self.text_size, colour, bold) + _GAP)

    def _paragraphs(self, clicks: int) -> list[Paragraph]:
        """What a reveal says takes the place of the text."""
        if (scene := self._scene) is None:
            return []
        theme, said = self._session.theme, [reveal.text for reveal in scene.clicks[:clicks] if reveal.text]
        question = scene.question, theme.accent, True
        paragraphs = [question, (said[-1], theme.ink, False)] if said else [(scene.text, theme.ink, False), question]
        return [paragraph for paragraph in paragraphs if paragraph[0]]

    def _fit(self) -> None:
        if self._scene is None or not self.isVisible():
            return
        most = self.window().height() * _MAX_OF_WINDOW
        self.text_size = round(_SIZE * self._session.theme.scale)
        while (height := self._height(self._scene)) > most and self.text_size > _SMALLEST:
            self.text_size -= max(1, self.text_size // 12)
        self.setFixedHeight(math.ceil(min(height, most)))
        self.update()

    def _height(self, scene: Scene) -> float:
        return max(
            sum(
                math_text_height(text, self.width(), self.text_size, colour, bold) + _GAP for text, colour, bold in each
            )
            for each in map(self._paragraphs, range(len(scene.clicks) + 1))
        )
