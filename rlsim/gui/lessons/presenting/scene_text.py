"""A scene's words above the canvas: its text and question, and then what each reveal says."""

import math

from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from rlsim.drawing.primitives.math_text import draw_math_text, math_text_height
from rlsim.gui.session.session import Session
from rlsim.lessons.lesson import Scene

Paragraph = tuple[str, QColor, bool]  # the text, its colour, and whether it is bold

_SIZE, _MIN_SIZE, _GAP = 14.5, 9, 4
_MAX_SHARE_OF_WINDOW = 0.26


class SceneTextView(QWidget):
    """A scene's text, question and reveals. It is as tall as the longest needs, so the canvas never moves."""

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
        """The paragraphs after this many clicks. The latest reveal's text replaces the scene's text."""
        if (scene := self._scene) is None:
            return []
        theme, texts = self._session.theme, [reveal.text for reveal in scene.clicks[:clicks] if reveal.text]
        question = scene.question, theme.accent, True
        paragraphs = [question, (texts[-1], theme.ink, False)] if texts else [(scene.text, theme.ink, False), question]
        return [paragraph for paragraph in paragraphs if paragraph[0]]

    def _fit(self) -> None:
        if self._scene is None or not self.isVisible():
            return
        max_height = self.window().height() * _MAX_SHARE_OF_WINDOW
        self.text_size = round(_SIZE * self._session.theme.scale)
        while (height := self._height(self._scene)) > max_height and self.text_size > _MIN_SIZE:
            self.text_size -= max(1, self.text_size // 12)
        self.setFixedHeight(math.ceil(min(height, max_height)))
        self.update()

    def _height(self, scene: Scene) -> float:
        def height(text: str, colour: QColor, bold: bool) -> float:
            return math_text_height(text, self.width(), self.text_size, colour, bold) + _GAP

        return max(sum(height(*each) for each in self._paragraphs(clicks)) for clicks in range(len(scene.clicks) + 1))
