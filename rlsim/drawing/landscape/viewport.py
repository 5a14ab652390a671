"""A part of the plane shown in a rectangle, with its axes."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from rlsim.core.arrays import Floats
from rlsim.core.explanation import format_number
from rlsim.drawing.primitives.axis_ticks import multiples, round_step
from rlsim.drawing.primitives.pixmap_cache import Box
from rlsim.drawing.primitives.shapes import box_at, stroke_with
from rlsim.drawing.primitives.text import RIGHT, draw_text
from rlsim.drawing.theme import Theme

Bounds = tuple[float, float, float, float]  # lowest x, highest x, lowest y, highest y

ZOOM_RANGE = (1e-3, 1e5)
_FAR = 20_000  # pixels; Qt draws slowly or wrongly much beyond


class Viewport(NamedTuple):
    box: Box
    bounds: Bounds

    @classmethod
    def stretched(cls, rect: QRectF, bounds: Bounds) -> "Viewport":
        width, height = max(1, round(rect.width())), max(1, round(rect.height()))
        return cls((round(rect.x()), round(rect.y()), width, height), bounds)

    @classmethod
    def square(cls, rect: QRectF, bounds: Bounds, camera: Mapping[str, float]) -> "Viewport":
        """At least `bounds`, with x and y to one scale, so that a gradient crosses the contours at right angles."""
        box, (left, right, bottom, top) = cls.stretched(rect, bounds).box, apply_camera(bounds, camera)
        per_pixel = max((right - left) / box[2], (top - bottom) / box[3])
        x, y, across, up = (left + right) / 2, (bottom + top) / 2, per_pixel * box[2] / 2, per_pixel * box[3] / 2
        return cls(box, (x - across, x + across, y - up, y + up))

    @property
    def rect(self) -> QRectF:
        return QRectF(*self.box)

    @property
    def scale(self) -> Floats:
        """Pixels per unit of x and of y. The second is negative, since the screen's y runs down."""
        left, right, bottom, top = self.bounds
        return np.array([self.box[2] / (right - left), self.box[3] / (bottom - top)])

    def pixels(self, points: ArrayLike) -> Floats:
        """For points along the last axis. One very far out is brought nearer, in the same direction."""
        offsets = (np.asarray(points, float) - (self.bounds[0], self.bounds[3])) * self.scale
        farthest = np.maximum(np.abs(offsets[..., :1]), np.abs(offsets[..., 1:]))
        return np.asarray(offsets / np.maximum(farthest / _FAR, 1) + self.box[:2])

    def pixel(self, point: ArrayLike) -> QPointF:
        return QPointF(*self.pixels(point))

    def point(self, pixel: QPointF) -> tuple[float, float]:
        """What is at a pixel, with no more digits than a pixel tells apart."""
        x, y = np.subtract((pixel.x(), pixel.y()), self.box[:2]) / self.scale + (self.bounds[0], self.bounds[3])
        across, up = np.ceil(np.log10(np.abs(self.scale))).astype(int).tolist()
        return round(float(x), across), round(float(y), up)


def apply_camera(bounds: Bounds, camera: Mapping[str, float]) -> Bounds:
    """`bounds` after the camera's `zoom`, and its pan by `x` and `y`."""
    zoom = min(max(camera.get("zoom", 1), ZOOM_RANGE[0]), ZOOM_RANGE[1])
    low, high = np.reshape(bounds, (2, 2)).T
    centre = (low + high) / 2 + np.clip([camera.get("x", 0), camera.get("y", 0)], -1e9, 1e9)
    x, y = centre.tolist()
    across, up = np.maximum((high - low) / 2 / zoom, 1e-9 * np.abs(centre)).tolist()
    return x - across, x + across, y - up, y + up


def labelled_ticks(low: float, high: float, about: float) -> dict[float, str]:
    """Round numbers between `low` and `high`, with their labels."""
    step = round_step(0.8 * (high - low) / max(about, 4))
    decimals = 1 - math.floor(math.log10(step))
    return {value: format_number(round(value, decimals), max(3, decimals)) for value in multiples(step, low, high)}


def draw_axes(qpainter: QPainter, viewport: Viewport, titles: tuple[str, str], theme: Theme) -> None:
    """An outline, with numbers under it and to its left, and each axis's name in place of its last number."""
    rect, unit, (left, right, bottom, top) = viewport.rect, theme.scale, viewport.bounds
    stroke_with(qpainter, theme.border)
    qpainter.drawRect(rect.adjusted(-0.5, -0.5, 0.5, 0.5))
    under, beside = rect.bottom() + 12 * unit, rect.left() - 22 * unit
    for value, label in labelled_ticks(left, right, rect.width() / (90 * unit)).items():
        if (x := viewport.pixel((value, top)).x()) < rect.right() - (16 + 9 * len(titles[0])) * unit:
            draw_text(qpainter, box_at(QPointF(x, under), 70 * unit, 16), label, theme.muted, 12 * unit)
    for value, label in labelled_ticks(bottom, top, rect.height() / (70 * unit)).items():
        if (y := viewport.pixel((left, value)).y()) > rect.top() + 24 * unit:
            line = box_at(QPointF(beside, y), 34 * unit, 16)
            draw_text(qpainter, line, label, theme.muted, 12 * unit, align=RIGHT)
    ends = QPointF(rect.right(), under), QPointF(beside + 17 * unit, rect.top() + 7 * unit)
    for title, end in zip(titles, ends, strict=True):
        line = QRectF(end.x() - 44 * unit, end.y() - 8, 44 * unit, 16)
        draw_text(qpainter, line, title, theme.ink, 12 * unit, bold=True, align=RIGHT)
