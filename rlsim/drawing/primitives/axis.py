"""An upright axis of numbers, for the small plots that painters draw themselves."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import QLineF, QRectF
from PySide6.QtGui import QPainter

from rlsim.core.explanation import format_number
from rlsim.drawing.primitives.axis_ticks import multiples, round_step
from rlsim.drawing.primitives.shapes import pen
from rlsim.drawing.primitives.text import RIGHT, draw_text
from rlsim.drawing.theme import Theme

AXIS_WIDTH = 50  # of the numbers on its left, at text scale 1
_LARGEST = 1e300


@dataclass(frozen=True)
class ValueAxis:
    plot: QRectF
    low: float
    high: float

    @classmethod
    def covering(cls, plot: QRectF, numbers: ArrayLike) -> Self:
        """The axis with round ends that holds 0 and every finite number."""
        sane = np.abs(numbers) < _LARGEST
        low, high = float(np.min(numbers, initial=0, where=sane)), float(np.max(numbers, initial=0, where=sane))
        if high - low < 1e-9:
            return cls(plot, 0, 1)
        step = round_step((high - low) / 8)
        return cls(plot, step * math.floor(low / step + 1e-6), step * math.ceil(high / step - 1e-6))

    @property
    def per_pixel(self) -> float:
        return (self.high - self.low) / max(self.plot.height(), 1)

    @property
    def decimals(self) -> int:
        """As many as a pointer can tell apart."""
        return -math.floor(math.log10(4 * self.per_pixel))

    def y(self, value: float) -> float:
        """Where a number lies. One that is off the axis lies at its end."""
        return self.plot.bottom() - (min(max(value, self.low), self.high) - self.low) / self.per_pixel

    def value_at(self, y: float) -> float:
        return round(self.low + (self.plot.bottom() - y) * self.per_pixel, self.decimals) + 0.0

    def draw(self, qpainter: QPainter, theme: Theme) -> None:
        """Level lines across the plot, with their numbers."""
        plot, unit = self.plot, theme.scale
        for value in multiples(round_step(self.per_pixel * 30 * unit), self.low, self.high):
            y = self.y(value)
            qpainter.setPen(pen(theme.border, 1.8 if value == 0 else 1))
            qpainter.drawLine(QLineF(plot.left(), y, plot.right(), y))
            beside = QRectF(plot.left() - AXIS_WIDTH * unit, y - 10, (AXIS_WIDTH - 8) * unit, 20)
            draw_text(qpainter, beside, format_number(value), theme.muted, 13 * unit, align=RIGHT)
