"""The small things that every painter draws: text, arrows, rings, the agent and the legend."""

import math
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache
from typing import Any

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QLinearGradient, QPainter, QPainterPath, QPen, QPolygonF
from shiboken6 import VoidPtr

from rlsim.core.arrays import Floats
from rlsim.core.explanation import format_number
from rlsim.drawing.colour_scale import ColourScale
from rlsim.drawing.theme import Theme, pixel_font, text_colour_on

Align = Qt.AlignmentFlag
SMALLEST_TEXT = 8  # pixels; anything less is left out rather than drawn unreadable
LEGIBLE_TEXT = 10  # a number that would be smaller drops digits, or gives way to its arrow and colour
LEGEND_WIDTH, HORIZONTAL_LEGEND_HEIGHT = 66, 34  # at text scale 1

_noted: ContextVar[list[QRectF] | None] = ContextVar("noted", default=None)


@contextmanager
def painter_state(qpainter: QPainter) -> Iterator[None]:
    """Antialiased drawing that leaves the painter as it was."""
    qpainter.save()
    qpainter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.TextAntialiasing)
    try:
        yield
    finally:
        qpainter.restore()


@contextmanager
def record_text_boxes() -> Iterator[list[QRectF]]:
    """A list that gathers the boxes of the text that is drawn within."""
    token = _noted.set(boxes := list[QRectF]())
    try:
        yield boxes
    finally:
        _noted.reset(token)


def pen(colour: QColor, width: float = 1.0, dashed: bool = False) -> QPen:
    style = Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine
    return QPen(colour, width, style, Qt.PenCapStyle.RoundCap, Qt.PenJoinStyle.RoundJoin)


def fill_with(qpainter: QPainter, colour: QColor) -> None:
    """Shapes drawn next are filled, with no outline."""
    qpainter.setPen(Qt.PenStyle.NoPen)
    qpainter.setBrush(colour)


def stroke_with(qpainter: QPainter, colour: QColor, width: float = 1.0, dashed: bool = False) -> None:
    """Shapes drawn next are outlined, with no fill."""
    qpainter.setPen(pen(colour, width, dashed))
    qpainter.setBrush(Qt.BrushStyle.NoBrush)


def box_at(centre: QPointF, width: float, height: float) -> QRectF:
    return QRectF(centre.x() - width / 2, centre.y() - height / 2, width, height)


def inset(rect: QRectF, margin: float) -> QRectF:
    return rect.adjusted(margin, margin, -margin, -margin)


@lru_cache(maxsize=8192)
def text_width(text: str, bold: bool = False) -> float:
    """The width of plain text, as a multiple of its size."""
    return QFontMetricsF(pixel_font(100, bold)).horizontalAdvance(text) / 100


def strip_leading_zero(numeral: str) -> str:
    """−.25 for −0.25, where room is short."""
    return re.sub(r"^(\D*)0\.", r"\1.", numeral)


@lru_cache(maxsize=256)
def _font(size: int, bold: bool) -> QFont:
    return pixel_font(size, bold)


def draw_text(
    qpainter: QPainter,
    rect: QRectF,
    text: str,
    colour: QColor,
    size: float,
    bold: bool = False,
    align: Align = Align.AlignHCenter,
) -> bool:
    """One line of plain text, shrunk to fit the width of `rect`. False where it would be too small to draw."""
    fitted = int(min(size + 0.5, rect.width() / max(text_width(text, bold), 0.1)))
    if fitted < SMALLEST_TEXT:
        return False
    qpainter.setFont(_font(fitted, bold))
    qpainter.setPen(colour)
    qpainter.drawText(rect, align.value | _ONE_CENTRED_LINE, text)
    if text and (noted := _noted.get()) is not None:
        spare = rect.width() - fitted * text_width(text, bold)
        left = rect.left() + {Align.AlignLeft: 0, Align.AlignRight: spare}.get(align, spare / 2)
        noted.append(QRectF(left, rect.center().y() - fitted / 2, rect.width() - spare, fitted))
    return True


_ONE_CENTRED_LINE = Align.AlignVCenter.value | Qt.TextFlag.TextSingleLine.value | Qt.TextFlag.TextDontClip.value


def draw_first_fitting(
    qpainter: QPainter, rect: QRectF, spellings: Iterable[str], colour: QColor, size: float, bold: bool = False
) -> None:
    """The first of the spellings that fits at a legible size, if any does."""
    if text := next((each for each in spellings if LEGIBLE_TEXT * text_width(each, bold) <= rect.width()), ""):
        draw_text(qpainter, rect, text, colour, max(size, LEGIBLE_TEXT), bold)


def number_formats(value: float, scale: ColourScale) -> Iterator[str]:
    """From the fullest to the briefest."""
    for finer in 0, -1:
        yield (text := scale.text(value, finer))
        yield strip_leading_zero(text)


def badge_box(centre: QPointF, text: str, size: float) -> QRectF:
    return box_at(centre, size * max(text_width(text, True) + 0.9, 1.5), size * 1.5)


def draw_badge(
    qpainter: QPainter, centre: QPointF, text: str, colour: QColor, size: float, rim: QColor | None = None
) -> QRectF:
    """A few words on a pill of `colour`. Returns the pill."""
    pill = badge_box(centre, text, size)
    fill_with(qpainter, colour)
    if rim:
        qpainter.setPen(pen(rim, 1.2))
    qpainter.drawRoundedRect(pill, pill.height() / 2, pill.height() / 2)
    draw_text(qpainter, pill, text, text_colour_on(colour), size, bold=True)
    return pill


def draw_ring(qpainter: QPainter, rect: QRectF, colour: QColor, width: float, radius: float) -> None:
    """A rounded outline that lies just inside `rect`."""
    stroke_with(qpainter, colour, width)
    qpainter.drawRoundedRect(inset(rect, width / 2), radius, radius)


def polygon_of(screen: Floats) -> QPolygonF:
    """Filled through its memory, as pyqtgraph does: a QPointF for each corner would cost as much as painting it."""
    polygon = QPolygonF()
    if screen.size:
        polygon.resize(screen.size // 2)
        memory: Any = VoidPtr(polygon.data(), 8 * screen.size, True)  # type: ignore[call-arg, arg-type]
        np.frombuffer(memory)[:] = screen.ravel()
    return polygon


def regular_polygon(centre: QPointF, radius: float, corners: int, turn: float) -> QPolygonF:
    """`turn` is the angle of its first corner, in degrees."""
    angles = np.radians(turn + np.arange(corners) * 360 / corners)
    return polygon_of(radius * np.column_stack([np.cos(angles), np.sin(angles)])).translated(centre)


def arrow_shape(tail: QPointF, tip: QPointF, width: float) -> QPolygonF:
    """An arrow whose shaft is `width` thick. A short one has a smaller head."""
    length = math.hypot((tip - tail).x(), (tip - tail).y())
    if length == 0:
        return QPolygonF()
    along = (tip - tail) / length
    across = QPointF(-along.y(), along.x())
    head = min(2.1 * width + 2, 0.75 * length)
    neck, wing, shaft = tip - along * head, across * (0.72 * head), across * min(width / 2, 0.3 * head)
    return QPolygonF([tail + shaft, neck + shaft, neck + wing, tip, neck - wing, neck - shaft, tail - shaft])


def draw_arrow(qpainter: QPainter, tail: QPointF, tip: QPointF, colour: QColor, width: float) -> None:
    if not (shape := arrow_shape(tail, tip, width)).isEmpty():  # an empty one is an error in a PDF
        fill_with(qpainter, colour)
        qpainter.drawPolygon(shape)


def draw_curved_arrow(
    qpainter: QPainter, path: QPainterPath, colour: QColor, width: float, dashed: bool = False
) -> None:
    """`path` with a head at its end."""
    stroke_with(qpainter, colour, width, dashed)
    qpainter.drawPath(path)
    angle = math.radians(path.angleAtPercent(1))
    along = QPointF(math.cos(angle), -math.sin(angle)) * width
    draw_arrow(qpainter, path.currentPosition() - along * 4, path.currentPosition() + along * 2.5, colour, width * 1.5)


def draw_agent(qpainter: QPainter, centre: QPointF, radius: float, theme: Theme) -> None:
    """A small robot's face on a disc."""
    with painter_state(qpainter):
        qpainter.translate(centre)
        qpainter.scale(radius, radius)
        qpainter.setPen(pen(theme.panel, 0.15))
        qpainter.setBrush(theme.ink)
        qpainter.drawEllipse(QPointF(), 1, 1)
        if radius < 6:
            return
        fill_with(qpainter, theme.panel)
        qpainter.drawRoundedRect(QRectF(-0.52, -0.26, 1.04, 0.74), 0.26, 0.26)
        qpainter.drawRect(QRectF(-0.04, -0.5, 0.08, 0.3))
        qpainter.drawEllipse(QPointF(0, -0.54), 0.11, 0.11)
        fill_with(qpainter, theme.ink)
        for side in (-1, 1):
            qpainter.drawEllipse(QPointF(0.22 * side, 0.1), 0.115, 0.115)


def draw_pin(qpainter: QPainter, centre: QPointF, height: float, colour: QColor) -> None:
    """The map pin that marks a start."""
    pin = QPainterPath(QPointF(0, 0.5))
    pin.arcTo(QRectF(-0.34, -0.5, 0.68, 0.68), -30, 240)
    pin.closeSubpath()
    pin.addEllipse(QPointF(0, -0.16), 0.13, 0.13)
    with painter_state(qpainter):
        qpainter.translate(centre)
        qpainter.scale(height, height)
        qpainter.fillPath(pin, colour)


def draw_legend(qpainter: QPainter, rect: QRectF, scale: ColourScale, theme: Theme) -> None:
    """An upright colour bar with its numbers, halfway down a `rect` about `LEGEND_WIDTH` wide."""
    unit = theme.scale
    bar = QRectF(rect.left(), 0, 12 * unit, min(200 * unit, rect.height() - 16 * unit))
    bar.moveTop(rect.center().y() - bar.height() / 2)
    _draw_shades(qpainter, bar, QLinearGradient(bar.bottomLeft(), bar.topLeft()), scale, theme)
    left = bar.right() + 6 * unit
    for share, label in _legend_labels(scale).items():
        line = QRectF(left, bar.bottom() - share * bar.height() - 10, rect.right() - left, 20)
        draw_text(qpainter, line, label, theme.muted, 13 * unit, align=Align.AlignLeft)


def legend_width(scale: ColourScale, theme: Theme) -> float:
    """The least in which an upright legend's numbers can be read."""
    return (18 + 11 * max(map(text_width, _legend_labels(scale).values()))) * theme.scale


def draw_horizontal_legend(qpainter: QPainter, rect: QRectF, scale: ColourScale, theme: Theme) -> None:
    """The same lying down, in the middle of a `rect` about `HORIZONTAL_LEGEND_HEIGHT` high."""
    unit = theme.scale
    width = min(200 * unit, rect.width() - 70 * unit)
    bar = QRectF(rect.center().x() - width / 2, rect.top(), width, 10 * unit)
    _draw_shades(qpainter, bar, QLinearGradient(bar.topLeft(), bar.topRight()), scale, theme)
    for share, label in _legend_labels(scale).items():
        line = box_at(QPointF(bar.left() + share * width, bar.bottom() + 11 * unit), 66 * unit, 20)
        draw_text(qpainter, line, label, theme.muted, 13 * unit)


def _draw_shades(qpainter: QPainter, bar: QRectF, shades: QLinearGradient, scale: ColourScale, theme: Theme) -> None:
    shares = [stop / 16 if scale.counts else stop / 8 - 1 for stop in range(17)]
    for stop, pixel in enumerate(theme.value_pixels(shares, scale.counts).tolist()):
        shades.setColorAt(stop / 16, QColor.fromRgba(pixel))
    qpainter.setPen(pen(theme.border))
    qpainter.setBrush(shades)
    qpainter.drawRoundedRect(bar, 3 * theme.scale, 3 * theme.scale)


def _legend_labels(scale: ColourScale) -> dict[float, str]:
    """By their share of the way up the bar."""
    if scale.counts:
        return {0.0: "0", 1.0: scale.text(scale.limit)}
    above, below = ("≥", "≤") if scale.clipped else ("", "")
    return {0.0: f"{below}−{format_number(scale.limit)}", 0.5: "0", 1.0: f"{above}+{format_number(scale.limit)}"}
