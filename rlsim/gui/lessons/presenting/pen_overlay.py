"""The large pointer and the pen, for presenting."""

from PySide6.QtCore import QEvent, QObject, QPointF, Qt
from PySide6.QtGui import QColor, QCursor, QMouseEvent, QPainter, QPaintEvent, QPixmap, QPolygonF
from PySide6.QtWidgets import QWidget

from rlsim.drawing.primitives.shapes import pen
from rlsim.drawing.theme import Theme

_ARROW = (0, 0), (0, 34), (8, 27), (14, 40), (21, 37), (15, 24), (26, 24)


def large_cursor(theme: Theme) -> QCursor:
    size, edge = round(44 * theme.scale), 2
    picture = QPixmap(size, size)
    picture.fill(Qt.GlobalColor.transparent)
    with QPainter(picture) as qpainter:
        qpainter.setRenderHint(QPainter.RenderHint.Antialiasing)
        qpainter.setPen(pen(QColor("white"), edge))
        qpainter.setBrush(theme.bad)
        qpainter.drawPolygon(QPolygonF([QPointF(x * theme.scale + edge, y * theme.scale + edge) for x, y in _ARROW]))
    return QCursor(picture, edge, edge)


class PenOverlay(QWidget):
    """A transparent layer over its host. The mouse passes through it unless the pen is in use."""

    def __init__(self, host: QWidget, theme: Theme) -> None:
        super().__init__(host, accessibleName="Pen marks", visible=False)
        self.theme = theme
        self.strokes: list[QPolygonF] = []
        self._host = host
        host.installEventFilter(self)
        self.take_pen(False)

    def take_pen(self, taken: bool) -> None:
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents, not taken)
        self.setCursor(Qt.CursorShape.CrossCursor)
        self.setGeometry(self._host.rect())
        self.setVisible(taken or bool(self.strokes))
        self.raise_()

    def erase(self) -> None:
        self.strokes = []
        self.update()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:  # the marks would no longer lie on what they marked
            self.setGeometry(self._host.rect())
            self.erase()
        return False

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.strokes.append(QPolygonF([event.position(), event.position() + QPointF(0.1, 0)]))
        self.update()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.strokes:
            self.strokes[-1].append(event.position())
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as qpainter:
            qpainter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for colour, width in (self.theme.panel, 5), (self.theme.bad, 3):  # the outline shows on any background
                qpainter.setPen(pen(colour, width * self.theme.scale))
                for stroke in self.strokes:
                    qpainter.drawPolyline(stroke)
