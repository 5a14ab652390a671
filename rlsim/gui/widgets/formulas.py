"""Typeset lines, one above the other."""

import time
from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QRectF, QTimer
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from rlsim.drawing.formula import draw_formula, formula_size
from rlsim.drawing.theme import LIGHT, Theme

_TURN_SECONDS = 0.005


class Line(NamedTuple):
    latex: str
    size: float  # of its letters, before the theme's scale


class Formulas(QWidget):
    """A new formula takes about 10 ms to typeset, so they are made one at a time, with other events in between."""

    def __init__(self) -> None:
        super().__init__(accessibleName="Formula")
        self.lines: Sequence[Line] = ()  # those on show, which stay until all the new ones are ready
        self._wanted: Sequence[Line] = ()
        self._ready = 0
        self._theme = LIGHT
        self._next = QTimer(self, singleShot=True, interval=0)
        self._next.timeout.connect(self._typeset)

    def show_lines(self, lines: Sequence[Line], theme: Theme) -> None:
        if (lines, theme) != (self._wanted, self._theme):
            self._wanted, self._theme, self._ready = lines, theme, 0
            self._typeset()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as qpainter:
            qpainter.setRenderHint(QPainter.RenderHint.Antialiasing)
            top = 0.0
            for line in self.lines:
                rect = QRectF(0, top, self.width(), self._height(line))
                draw_formula(qpainter, rect, line.latex, line.size * self._theme.scale, self._theme.ink)
                top = rect.bottom()

    def _typeset(self) -> None:
        deadline = time.perf_counter() + _TURN_SECONDS
        while self._ready < len(self._wanted):
            if time.perf_counter() > deadline:
                self._next.start()
                return
            self._height(self._wanted[self._ready])
            self._ready += 1
        self.lines = self._wanted
        self.setFixedHeight(round(sum(map(self._height, self.lines))))
        self.update()

    def _height(self, line: Line) -> float:
        size = line.size * self._theme.scale
        return max(formula_size(line.latex, size, self._theme.ink).height() + 4, 1.8 * size)
