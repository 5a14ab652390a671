"""LaTeX typeset as vector outlines. It is rlsim's own or a lesson's formula: names never go in it."""

from functools import lru_cache

from PySide6.QtCore import QByteArray, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtSvg import QSvgRenderer

from rlsim.drawing.primitives.text import LEFT, RIGHT, Align

_TYPESET_SIZE = 24  # one size is typeset, and then scaled


def formula_box(latex: str, size: float, colour: QColor) -> QRectF:
    """Where the formula lies with letters `size` pixels high, from the left end of its baseline."""
    box, scale = _renderer(latex, colour.name()).viewBoxF(), size / _TYPESET_SIZE
    return QRectF(box.topLeft() * scale, box.size() * scale)


def formula_size(latex: str, size: float, colour: QColor) -> QSizeF:
    return formula_box(latex, size, colour).size()


def draw_formula(
    qpainter: QPainter, rect: QRectF, latex: str, size: float, colour: QColor, align: Align = LEFT
) -> QRectF:
    """Draws it halfway down `rect`, shrunk if it would not fit, and returns where."""
    natural = formula_size(latex, size, colour)
    fitted = natural.scaled(natural.boundedTo(rect.size()), Qt.AspectRatioMode.KeepAspectRatio)
    target = QRectF(rect.topLeft(), fitted)
    target.moveCenter(rect.center())
    if align & LEFT:
        target.moveLeft(rect.left())
    elif align & RIGHT:
        target.moveRight(rect.right())
    _renderer(latex, colour.name()).render(qpainter, target)
    return target


@lru_cache(maxsize=256)
def _renderer(latex: str, colour: str) -> QSvgRenderer:
    import ziamath  # slow to load, and the first screen has no formula

    ziamath.config.svg2 = False  # Qt draws nothing of SVG 2's symbols
    svg = ziamath.Latex(latex, size=_TYPESET_SIZE, color=colour).svg()
    # With no stroke at all, Qt outlines each letter in black when it writes SVG or PDF.
    return QSvgRenderer(QByteArray(svg.replace("<svg ", '<svg stroke="transparent" ', 1).encode()))
