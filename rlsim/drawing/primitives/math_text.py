"""Plain text with $formulas$, wrapped and painted. Nothing in it is markup, so it can load nothing."""

import re
from functools import lru_cache
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QFontMetricsF, QPainter

from rlsim.drawing.primitives.latex import draw_formula, formula_box
from rlsim.drawing.primitives.shapes import painter_state
from rlsim.drawing.theme import pixel_font

# A formula hugs its dollar signs and no digit follows it, so "$5 or $10" is text.
FORMULA = r"(?<!\\)\$(?P<latex>[^$\s](?:[^$\n]{0,200}[^$\s\\])?)\$(?!\d)"
_TOKEN = re.compile(rf"{FORMULA}|(?P<gap>[^\S\n\u00a0]+)|(?P<end>\n)|[^ \t\n$]{{1,12}}|\$")
_LEADING = 1.3
_FORMULA_SIZE = 1.12  # the formulas' face is smaller than the text's at the same size


class _TextRun(NamedTuple):
    text: str
    left: float
    baseline: float
    box: QRectF | None  # of a formula, from the left end of its baseline


def math_text_height(text: str, width: float, size: float, colour: QColor, bold: bool = False) -> float:
    """The room that `draw_math_text` takes with letters `size` pixels high."""
    return _laid_out(text, width, round(size), colour.name(), bold)[1]


def draw_math_text(
    qpainter: QPainter, rect: QRectF, text: str, size: float, colour: QColor, bold: bool = False
) -> float:
    """Draws from the top left of `rect`, wrapped to its width, and returns the height taken."""
    pieces, height = _laid_out(text, rect.width(), round(size), colour.name(), bold)
    with painter_state(qpainter):
        qpainter.setFont(pixel_font(size, bold))
        qpainter.setPen(colour)
        for piece in pieces:
            origin = rect.topLeft() + QPointF(piece.left, piece.baseline)
            if piece.box is None:
                qpainter.drawText(origin, piece.text)
            else:
                draw_formula(qpainter, piece.box.translated(origin), piece.text, round(size) * _FORMULA_SIZE, colour)
    return height


@lru_cache(maxsize=128)
def _laid_out(text: str, width: float, size: int, colour: str, bold: bool) -> tuple[list[_TextRun], float]:
    metrics = QFontMetricsF(pixel_font(size, bold))
    lines: list[list[_TextRun]] = [[]]
    left = 0.0
    for word in _words(text.strip(), size, QColor(colour)):
        advances = [box.right() if box else metrics.horizontalAdvance(part) for part, box in word]
        if not word or (left and left + sum(advances) > width):
            lines.append([])
            left = 0.0
        for index, ((part, box), advance) in enumerate(zip(word, advances, strict=True)):
            if left and left + advance > width:  # one word that is longer than a line
                lines.append([])
                left = 0.0
            if index and lines[-1] and box is None and (last := lines[-1][-1]).box is None:
                lines[-1][-1] = last._replace(text=last.text + part)  # a word that is not broken is drawn as one
            else:
                lines[-1].append(_TextRun(part, left, 0, box))
            left += advance
        left += metrics.horizontalAdvance(" ") if word else 0
    pieces, top = [], 0.0
    for line in lines if text.strip() else ():
        baseline = top + max([size, *(-piece.box.top() for piece in line if piece.box)])
        pieces += [piece._replace(baseline=baseline) for piece in line]
        top = baseline + max([(_LEADING - 1) * size, *(piece.box.bottom() for piece in line if piece.box)])
    return pieces, top


def _words(text: str, size: int, colour: QColor) -> list[list[tuple[str, QRectF | None]]]:
    """What must stay on one line, such as a formula and its comma. An empty word ends a line."""
    words: list[list[tuple[str, QRectF | None]]] = []
    joined = False
    for token in _TOKEN.finditer(text):
        if token["end"] or not (joined or token["gap"]):
            words.append([])
        if joined := not (token["end"] or token["gap"]):
            latex = rf"\textstyle {token['latex']}"  # limits go beside a sum, so that the lines stay even
            box = _typeset(latex, size, colour.name()) if token["latex"] else None
            words[-1].append((latex if box else token[0], box))
    return words


@lru_cache(maxsize=256)
def _typeset(latex: str, size: int, colour: str) -> QRectF | None:
    """None for what is no formula, which is then shown as it was typed."""
    try:
        box = formula_box(latex, size * _FORMULA_SIZE, QColor(colour))
    except Exception:  # the typesetter raises all kinds on bad LaTeX
        return None
    return box if 0 < box.height() < 6 * size and 0 < box.width() < 100 * size else None
