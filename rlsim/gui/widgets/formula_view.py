"""A widget that shows typeset formulas in a column, or side by side where short ones fit."""

import re
import time
from collections.abc import Iterator, Sequence
from itertools import accumulate, chain
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, QSizeF, QTimer
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from rlsim.drawing.primitives.latex import draw_formula, formula_size
from rlsim.drawing.theme import LIGHT, Theme

_SLICE_SECONDS = 0.005
_GAP = 18
_NARROWEST = 120  # pixels; a view that has not been laid out yet is no wider
_INDENT = r"\qquad "
_SHRINKING = 0.72, 0.88  # a line that would have to shrink further is broken in two; large type may shrink more
_READABLE = 18.5  # pixels
_MAX_SPREAD = 1.45  # the most by which spare height spreads the lines apart


class FormulaLine(NamedTuple):
    latex: str
    size: float  # the font size, before the theme's scale
    shares_row: bool = False

    @property
    def inline(self) -> str:
        """The LaTeX with the limits beside each sum or max, so that the line is less tall."""
        return r"\textstyle " + self.latex.replace(r"\sum_", r"\,{\sum}_")

    def halves(self) -> tuple["FormulaLine", ...]:
        """Split the line near its middle, before a plus sign, a sum or a factor, in no parentheses and few brackets."""
        text = self.latex
        groups = list(accumulate((letter in "({") - (letter in ")}") for letter in text))
        brackets = list(accumulate((letter == "[") - (letter == "]") for letter in text))
        signs = (found.start() for found in re.finditer(r"\+|\\sum|\\, \[", text))
        places = [at for at in signs if groups[at] == 0 and at > len(_INDENT)]
        if not places:
            return (self,)
        at = min(places, key=lambda at: brackets[at] + 3 * abs(at / len(text) - 0.5))
        return FormulaLine(text[:at], self.size), FormulaLine(_INDENT + text[at:], self.size)


class FormulaView(QWidget):
    """A new formula takes about 10 ms to typeset, so they are made one at a time, with other events in between."""

    def __init__(self) -> None:
        super().__init__(accessibleName="Formula")
        self.lines: Sequence[FormulaLine] = ()  # the lines on screen, which stay until all the new ones are ready
        self._wanted: Sequence[FormulaLine] = ()
        self._ready = 0
        self._theme = LIGHT
        self._next = QTimer(self, singleShot=True, interval=0)
        self._next.timeout.connect(self._typeset)

    def show_lines(self, lines: Sequence[FormulaLine], theme: Theme) -> None:
        if (lines, theme) != (self._wanted, self._theme):
            self._wanted, self._theme, self._ready = lines, theme, 0
            self._typeset()

    @property
    def least_width(self) -> float:
        """The width in which its first line is still of a size to be read."""
        sizes = (formula_size(line.inline, line.size * self._theme.scale, self._theme.ink) for line in self._wanted[:1])
        return _SHRINKING[0] * sum(size.width() for size in sizes)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as qpainter:
            qpainter.setRenderHint(QPainter.RenderHint.Antialiasing)
            spread = self.height() / max(self.minimumHeight(), 1)
            for line, rect in self._places():
                place = rect.translated(0, rect.center().y() * (spread - 1))
                draw_formula(qpainter, place, line.inline, line.size * self._theme.scale, self._theme.ink)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_height()

    def _typeset(self) -> None:
        deadline = time.perf_counter() + _SLICE_SECONDS
        while self._ready < len(self._wanted):
            if time.perf_counter() > deadline:
                self._next.start()
                return
            self._size_of(self._wanted[self._ready])
            self._ready += 1
        self.lines = self._wanted
        self._fit_height()
        self.update()

    def _fit_height(self) -> None:
        height = max((rect.bottom() for _, rect in self._places()), default=0)
        self.setMinimumHeight(round(height))
        self.setMaximumHeight(round(height * _MAX_SPREAD))

    def _places(self) -> Iterator[tuple[FormulaLine, QRectF]]:
        last, bottom, open_row = QRectF(), 0.0, False
        for line in chain.from_iterable(map(self._wrapped, self.lines)):
            size = self._size_of(line)
            beside = open_row and line.shares_row and last.right() + _GAP + size.width() <= self.width()
            last = QRectF(QPointF(last.right() + _GAP, last.top()) if beside else QPointF(0, bottom), size)
            bottom, open_row = max(bottom, last.bottom()), line.shares_row
            yield line, last

    def _wrapped(self, line: FormulaLine) -> tuple[FormulaLine, ...]:
        width = formula_size(line.inline, line.size * self._theme.scale, self._theme.ink).width()
        least = min(max(_READABLE / (line.size * self._theme.scale), _SHRINKING[0]), _SHRINKING[1])
        halves = line.halves() if width * least > self.width() > _NARROWEST else (line,)
        return halves if len(halves) == 1 else tuple(chain.from_iterable(map(self._wrapped, halves)))

    def _size_of(self, line: FormulaLine) -> QSizeF:
        size = line.size * self._theme.scale
        natural = formula_size(line.inline, size, self._theme.ink)
        return QSizeF(min(natural.width(), self.width()), max(natural.height() + 2, 1.45 * size))
