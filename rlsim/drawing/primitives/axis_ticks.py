"""Axes: the round numbers that mark them, and a vertical axis for the small plots that painters draw."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import QLineF, QRectF
from PySide6.QtGui import QPainter

from rlsim.core.arrays import Floats
from rlsim.core.explanation import format_number
from rlsim.drawing.primitives.shapes import pen
from rlsim.drawing.primitives.text import RIGHT, draw_text
from rlsim.drawing.theme import Theme

AXIS_WIDTH = 50  # of the numbers on its left, at text scale 1
_LARGEST = 1e300


def round_step(least: float) -> float:
    """The first of 1, 2, 5, 10, 20, … and their tenths that is no less."""
    power = 10.0 ** math.floor(math.log10(least))
    return next(each * power for each in (1, 2, 5, 10) if each * power >= least)


def label_stride(places: float) -> int:
    """How many places apart labels go, if each is so many places long."""
    return round(round_step(max(places, 1)))


def multiples(step: float, low: float, high: float) -> list[float]:
    """Those in a range, whose ends may be off by a rounding error."""
    return [index * step for index in range(math.ceil(low / step - 1e-6), math.floor(high / step + 1e-6) + 1)]


def tick_positions(low: float, high: float, most: float, whole: bool = False, log: bool = False) -> Floats:
    """A log axis of few decades is marked at 1, 2 and 5 of each, and one within a decade at round numbers."""
    if log and high - low < 1:
        crowding = (high - low) * math.log(10) / (1 - 10 ** (low - high)) if high > low else 1  # at the upper end
        return np.log10(tick_positions(10**low, 10**high, most / crowding, whole))
    if log and (high - low) * 3 <= max(most, 4):
        marks = (np.arange(np.floor(low), np.ceil(high) + 1)[:, None] + np.log10([1, 2, 5])).ravel()
        return np.asarray(marks[(low <= marks) & (marks <= high)])
    rough = (high - low) / max(most, 4)
    return np.array(multiples(max(round_step(rough), whole or log), low, high) if 0 < rough < math.inf else [], float)


def tick_text(value: float, log: bool = False) -> str:
    value = 10.0 ** min(value, 308) if log else value
    for size, suffix in (1e9, "G"), (1e6, "M"), (1e3, "k"):
        if size <= abs(value) < 1000 * size:
            return f"{value / size:.4g}{suffix}".replace("-", "−")
    return f"{value + 0.0:.4g}".replace("e-0", "e-").replace("-", "−")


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

    def ys(self, values: Floats) -> Floats:
        """The same for an array."""
        return np.asarray(self.plot.bottom() - (values.clip(self.low, self.high) - self.low) / self.per_pixel)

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
