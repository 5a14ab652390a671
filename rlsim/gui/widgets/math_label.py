"""A wrapping label that typesets the LaTeX between its dollar signs."""

import math

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QLabel

from rlsim.drawing.primitives.math_text import draw_math_text, math_text_height


class MathLabel(QLabel):
    """With no dollar sign in its text, it is an ordinary plain label."""

    def __init__(self, text: str = "", role: str = "") -> None:
        super().__init__(text, textFormat=Qt.TextFormat.PlainText, wordWrap=True)
        self.setProperty("role", role)
        self.setMinimumWidth(1)

    def heightForWidth(self, width: int) -> int:
        if "$" not in self.text():
            return super().heightForWidth(width)
        size, colour = self.fontInfo().pixelSize(), self.palette().windowText().color()
        return math.ceil(math_text_height(self.text(), width, size, colour, self.font().bold()))

    def sizeHint(self) -> QSize:
        hint = super().sizeHint()
        return QSize(1, self.heightForWidth(self.width())) if "$" in self.text() else hint

    def paintEvent(self, event: QPaintEvent) -> None:
        if "$" not in self.text():
            super().paintEvent(event)
            return
        rect = QRectF(self.rect()).adjusted(0, max(self.height() - self.heightForWidth(self.width()), 0) / 2, 0, 0)
        size, colour = self.fontInfo().pixelSize(), self.palette().windowText().color()
        with QPainter(self) as qpainter:
            qpainter.setRenderHint(QPainter.RenderHint.Antialiasing)
            draw_math_text(qpainter, rect, self.text(), size, colour, self.font().bold())
