"""Single lines of plain text, fitted to the room that they have."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache
from itertools import accumulate

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter

from rlsim.drawing.theme import pixel_font

Align = Qt.AlignmentFlag
LEFT, CENTRE, RIGHT = Align.AlignLeft, Align.AlignHCenter, Align.AlignRight
SMALLEST_TEXT = 8  # pixels; anything less is left out rather than drawn unreadable
LEGIBLE_TEXT = 10  # a number that would be smaller drops digits, or gives way to its arrow and colour
_ONE_LINE = Qt.TextFlag.TextSingleLine.value | Qt.TextFlag.TextDontClip.value
_font = lru_cache(maxsize=256)(pixel_font)
_recorded_boxes: ContextVar[list[QRectF] | None] = ContextVar("recorded_boxes", default=None)


@contextmanager
def record_text_boxes() -> Iterator[list[QRectF]]:
    """A list that gathers the boxes of the text that is drawn within."""
    token = _recorded_boxes.set(boxes := list[QRectF]())
    try:
        yield boxes
    finally:
        _recorded_boxes.reset(token)


@lru_cache(maxsize=8192)
def text_width(text: str, bold: bool = False) -> float:
    """The width of plain text, as a multiple of its size."""
    return QFontMetricsF(pixel_font(100, bold)).horizontalAdvance(text) / 100


def draw_text(
    qpainter: QPainter, rect: QRectF, text: str, colour: QColor, size: float, bold: bool = False, align: Align = CENTRE
) -> bool:
    """One line of plain text, shrunk to fit the width of `rect`. False where it would be too small to draw."""
    fitted = int(min(size + 0.5, rect.width() / max(text_width(text, bold), 0.1)))
    if fitted < SMALLEST_TEXT:
        return False
    qpainter.setFont(_font(fitted, bold))
    qpainter.setPen(colour)
    qpainter.drawText(rect, align.value | Align.AlignVCenter.value | _ONE_LINE, text)
    if text and (boxes_so_far := _recorded_boxes.get()) is not None:
        spare = rect.width() - fitted * text_width(text, bold)
        left = rect.left() + {LEFT: 0, RIGHT: spare}.get(align, spare / 2)
        boxes_so_far.append(QRectF(left, rect.center().y() - fitted / 2, rect.width() - spare, fitted))
    return True


def draw_first_fitting(
    qpainter: QPainter, rect: QRectF, spellings: Iterable[str], colour: QColor, size: float, bold: bool = False
) -> None:
    """The first of the spellings that fits at a legible size, if any does."""
    if text := next((each for each in spellings if LEGIBLE_TEXT * text_width(each, bold) <= rect.width()), ""):
        draw_text(qpainter, rect, text, colour, max(size, LEGIBLE_TEXT), bold)


def elided(text: str, width: float, size: float) -> str:
    return QFontMetricsF(pixel_font(size)).elidedText(text, Qt.TextElideMode.ElideRight, width)


def wrap_text(text: str, width: float, size: float, bold: bool = False) -> list[str]:
    """Broken at spaces, and within a word only if that is longer than a line."""
    lines = []
    for part in text.splitlines():
        line = ""
        for word in filter(None, part.split(" ")):
            if line and text_width(f"{line} {word}", bold) * size <= width + 0.01:
                line += f" {word}"
                continue
            lines += [line] if line else []
            line = word
            while (fitting := _fitting(line, width / size, bold)) < len(line):
                lines.append(line[:fitting])
                line = line[fitting:]
        lines.append(line)
    return lines


def _fitting(word: str, room: float, bold: bool) -> int:
    if text_width(word, bold) <= room + 0.001:
        return len(word)
    return max(1, sum(used <= room for used in accumulate(text_width(letter, bold) for letter in word[:400])))


def shortened_list(items: list[str], most: int) -> str:
    return ", ".join([*items[:most], "…"] if len(items) > most else items)
