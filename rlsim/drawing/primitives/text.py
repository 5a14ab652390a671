"""Single lines of plain text, fitted to the room that they have, and badges with text on them."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter

from rlsim.drawing.colour_scale import ColourScale
from rlsim.drawing.primitives.shapes import box_at, fill_with, pen
from rlsim.drawing.theme import pixel_font, text_colour_on

LEFT, CENTRE, RIGHT = Qt.AlignmentFlag.AlignLeft, Qt.AlignmentFlag.AlignHCenter, Qt.AlignmentFlag.AlignRight
SMALLEST_TEXT = 8  # pixels; anything less is left out rather than drawn unreadable
LEGIBLE_TEXT = 10  # a number that would be smaller drops digits, or gives way to its arrow and colour
_ONE_CENTRED_LINE = (
    Qt.AlignmentFlag.AlignVCenter.value | Qt.TextFlag.TextSingleLine.value | Qt.TextFlag.TextDontClip.value
)
_noted: ContextVar[list[QRectF] | None] = ContextVar("noted", default=None)


@contextmanager
def record_text_boxes() -> Iterator[list[QRectF]]:
    """A list that gathers the boxes of the text that is drawn within."""
    token = _noted.set(boxes := list[QRectF]())
    try:
        yield boxes
    finally:
        _noted.reset(token)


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
    align: Qt.AlignmentFlag = CENTRE,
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
        left = rect.left() + {LEFT: 0, RIGHT: spare}.get(align, spare / 2)
        noted.append(QRectF(left, rect.center().y() - fitted / 2, rect.width() - spare, fitted))
    return True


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


def elided(text: str, width: float, size: float) -> str:
    return QFontMetricsF(pixel_font(size)).elidedText(text, Qt.TextElideMode.ElideRight, width)
