"""A widget that shows the small plot of an update."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from rlsim.core.explanation import Sketch, format_number
from rlsim.drawing.sketch import draw_sketch
from rlsim.drawing.theme import LIGHT, Theme

_WIDTH, _LEAST_HEIGHT, _HEIGHT = 190, 110, 170


class SketchView(QWidget):
    def __init__(self) -> None:
        super().__init__(accessibleName="Plot of this update", visible=False)
        self.sketch: Sketch | None = None
        self._theme = LIGHT

    def show_sketch(self, sketch: Sketch | None, theme: Theme) -> None:
        self.sketch, self._theme = sketch, theme
        self.setVisible(sketch is not None)
        if sketch:
            x, y = map(format_number, sketch.point)
            self.setAccessibleDescription(f"{sketch.y_label} is {y} where the {sketch.x_label} is {x}.")
            self.setFixedWidth(round(_WIDTH * theme.scale))
            self.setMinimumHeight(round(_LEAST_HEIGHT * theme.scale))
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.sketch:
            with QPainter(self) as qpainter:
                rect = QRectF(0, 0, self.width(), min(self.height(), _HEIGHT * self._theme.scale))
                draw_sketch(qpainter, rect, self.sketch, self._theme)
