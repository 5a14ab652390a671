"""What a reader of the window could not read: text that is cut short, tiny or overprinted, and panels that scroll."""

from typing import NamedTuple
from unittest.mock import patch

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QFontMetrics, QFontMetricsF, QPainter, QPolygonF
from PySide6.QtWidgets import QAbstractButton, QLabel, QScrollArea, QTabBar, QWidget


class PaintedText(NamedTuple):
    text: str
    ink: QPolygonF  # round its letters
    size: int
    widget: QWidget


def legibility_flaws(window, smallest):
    """Each as a sentence. `smallest` is the least height of painted letters, in pixels."""
    painted, elided = _paint(window)
    return [
        *(f"{_name(area)} scrolls" for area in _in_sight(window, QScrollArea) if area.verticalScrollBar().maximum()),
        *(f"“{text}” is cut short" for text in (*elided, *_squeezed(window), *_over_the_edge(painted))),
        *(f"“{each.text}” is {each.size} pixels high" for each in painted if each.size < smallest),
        *(f"“{one.text}” and “{other.text}” overlap" for one, other in _overlapping(painted)),
    ]


def _paint(window):
    """Each line that rlsim's own painters draw, and each that they elide."""
    painted, elided, draw, elide = [], [], QPainter.drawText, QFontMetrics.elidedText

    def note_drawing(qpainter, place, *rest):
        draw(qpainter, place, *rest)
        widget, text, metrics = qpainter.device(), rest[-1], QFontMetricsF(qpainter.font())
        if not isinstance(place, QPointF):
            place = metrics.boundingRect(QRectF(place), int(rest[0]), text).topLeft() + QPointF(0, metrics.ascent())
        ink = qpainter.worldTransform().map(QPolygonF(metrics.tightBoundingRect(text).translated(place)))
        if isinstance(widget, QWidget) and text.strip():
            painted.append(PaintedText(text, ink, qpainter.font().pixelSize(), widget))

    def note_eliding(metrics, text, *rest):
        if (fitted := elide(metrics, text, *rest)) != text:
            elided.append(text)
        return fitted

    with patch.object(QPainter, "drawText", note_drawing), patch.object(QFontMetrics, "elidedText", note_eliding):
        window.grab()
    return painted, elided


def _squeezed(window):
    for label in _in_sight(window, QLabel):
        wraps = label.wordWrap()
        lacks = (
            label.heightForWidth(label.width()) - label.height() if wraps else label.sizeHint().width() - label.width()
        )
        if label.text() and lacks > 1:
            yield label.text()
    for button in _in_sight(window, QAbstractButton):
        under_icon = button.property("role") == "tool"
        needs = button.fontMetrics().horizontalAdvance(button.text()) if under_icon else button.sizeHint().width() - 10
        if button.text() and needs > button.width():  # it can do without its padding
            yield button.text()
    for bar in _in_sight(window, QTabBar):
        if bar.sizeHint().width() > bar.width():
            yield bar.tabText(bar.count() - 1)


def _over_the_edge(painted):
    for each in painted:
        if not QRectF(each.widget.rect().adjusted(-1, -1, 1, 1)).contains(each.ink.boundingRect()):
            yield each.text


def _overlapping(painted):
    """Only texts whose boxes meet are tested letter by letter."""
    left, top, right, bottom = np.array([each.ink.boundingRect().getCoords() for each in painted]).reshape(-1, 4).T
    reach = (left[:, None] <= right) & (top[:, None] <= bottom)
    pairs = ((painted[one], painted[other]) for one, other in np.argwhere(np.triu(reach & reach.T, 1)))
    return [(one, other) for one, other in pairs if one.widget is other.widget and one.ink.intersects(other.ink)]


def _in_sight(window, kind):
    return [each for each in window.findChildren(kind) if each.isVisible()]


def _name(area):
    """That of the first of rlsim's own widgets in it, or else round it."""
    inside = [each for each in area.widget().children() if isinstance(each, QWidget) and each.isVisible()]
    around = area.parentWidget()
    return type(around if type(around).__module__.startswith("rlsim") else inside[0]).__name__
