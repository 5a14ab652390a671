"""Playing cards. The suits are outlines rather than letters of a font, so they look the same everywhere."""

from functools import cache

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen, QTransform

from rlsim.drawing.theme import LIGHT, faded, pixel_font
from rlsim.worlds.blackjack.dealt_cards import Card

ASPECT = 0.7

# A card is drawn on this face and then scaled. It is paper, and so keeps its colours in the dark.
_FACE = QRectF(0, 0, 100 * ASPECT, 100)
_PAPER, _EDGE, _BACK = LIGHT.panel, QColor("#b4bbc9"), LIGHT.wall
_INKS = (LIGHT.ink, LIGHT.bad)


def paint_card(qpainter: QPainter, rect: QRectF, card: Card | None) -> None:
    """None lies face down. The index is large, so that it reads from the back row and under the next card."""
    qpainter.save()
    qpainter.translate(rect.topLeft())
    qpainter.scale(rect.height() / 100, rect.height() / 100)
    qpainter.setPen(Qt.PenStyle.NoPen)
    qpainter.setBrush(faded(LIGHT.ink, 0.14))
    qpainter.drawRoundedRect(_FACE.adjusted(-1.5, 1, 1, 3), 9, 9)
    qpainter.setPen(QPen(_EDGE, 1))
    qpainter.setBrush(_PAPER)
    qpainter.drawRoundedRect(_FACE, 8, 8)
    if card is None:
        _paint_back(qpainter)
    else:
        ink = _INKS[card.suit % 2]
        qpainter.setPen(ink)
        qpainter.setFont(pixel_font(25, bold=True))
        qpainter.drawText(QRectF(5, 3, 60, 30), Qt.AlignmentFlag.AlignVCenter, card.rank)
        qpainter.fillPath(_placed(card.suit, 14, 42, 8), ink)
        qpainter.fillPath(_placed(card.suit, 43, 72, 20), ink)
    qpainter.restore()


def _paint_back(qpainter: QPainter) -> None:
    qpainter.setPen(Qt.PenStyle.NoPen)
    qpainter.setBrush(_BACK)
    qpainter.drawRoundedRect(_FACE.adjusted(5, 5, -5, -5), 4, 4)
    qpainter.fillPath(_lattice(), faded(_PAPER, 0.28))


@cache
def _lattice() -> QPainterPath:
    path = QPainterPath()
    for row in range(5):
        for column in range(4):
            path.addPath(_placed(3, 15.5 + 13 * column, 17 + 16.5 * row, 7.5))
    return path


def _placed(suit: int, x: float, y: float, radius: float) -> QPainterPath:
    return QTransform(radius, 0, 0, radius, x, y).map(_suits()[suit])


@cache
def _suits() -> tuple[QPainterPath, ...]:
    """Spade, heart, club and diamond, each within 1 of the origin."""
    heart = _mirrored((0, 0.95), (0.3, 0.5, 0.95, 0.1, 0.95, -0.4), (0.95, -1.05, 0.15, -1.1, 0, -0.45))
    diamond = _mirrored((0, 1), (0.2, 0.65, 0.5, 0.25, 0.78, 0), (0.5, -0.25, 0.2, -0.65, 0, -1))
    stem = _mirrored((0, -0.2), (0.05, 0.3, 0.05, 0.75, 0.36, 1), (0.2, 1, 0.1, 1, 0, 1))
    spade = QTransform(0.92, 0, 0, -0.85, 0, -0.2).map(heart)
    club = QPainterPath()
    club.setFillRule(Qt.FillRule.WindingFill)
    for x, y, radius in (0, -0.53, 0.45), (-0.5, 0.2, 0.45), (0.5, 0.2, 0.45), (0, 0, 0.25):
        club.addEllipse(QPointF(x, y), radius, radius)
    # Qt flattens curves when it unites paths, so they are united at a size where that cannot be seen.
    large, small = QTransform.fromScale(200, 200), QTransform.fromScale(1 / 200, 1 / 200)
    spade, club = (small.map(large.map(top).united(large.map(stem))) for top in (spade, club))
    return spade, heart, club, diamond


def _mirrored(start: tuple[float, float], *curves: tuple[float, float, float, float, float, float]) -> QPainterPath:
    """A shape from its right half, given as Bézier curves."""
    path = QPainterPath(QPointF(*start))
    for curve in curves:
        path.cubicTo(*curve)
    path.connectPath(QTransform.fromScale(-1, 1).map(path).toReversed())
    return path
