"""A plain array of values as a surface. It has a row for each y, and cells that can be found as a plane's can."""

import math
from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter

from rlsim.core.arrays import Floats, Ints
from rlsim.core.explanation import format_number
from rlsim.drawing.colour_scale import ColourScale
from rlsim.drawing.primitives.axis_ticks import multiples, round_step
from rlsim.drawing.primitives.plane import PlaneAxis
from rlsim.drawing.primitives.shapes import box_at, fill_with, pen
from rlsim.drawing.primitives.surface3d import OrbitCamera, Surface, SurfaceAxis, SurfaceRenderer
from rlsim.drawing.theme import Theme

_MAX_SIDE = 48  # points; a finer array is thinned out
_MAX_DOTS = 600


class SurfacePlot:
    """The upright axis runs over `span`, or else over the values. NaN is unknown."""

    def __init__(
        self,
        rect: QRectF,
        x: PlaneAxis,
        y: PlaneAxis,
        values: Floats,
        scale: ColourScale,
        camera: OrbitCamera,
        theme: Theme,
        span: Sequence[float] = (),
    ) -> None:
        self._values, self._scale, self._theme = values, scale, theme
        self._kept = [np.linspace(0, side - 1, min(side, _MAX_SIDE)).round().astype(int) for side in values.shape]
        across, away = (SurfaceAxis(axis.title, 0, len(axis.values) - 1, axis.ticks(10)) for axis in (x, y))
        heights = values[np.ix_(*self._kept)]
        surface = Surface(across, away, _height_axis(values, span), heights, scale.pixels(heights, theme))
        text_size = min(12.0, max(9.0, min(rect.width() / 30, rect.height() / 22) / theme.scale))
        self.renderer = SurfaceRenderer(surface, camera, rect, theme, text_size)

    def draw(self, qpainter: QPainter) -> None:
        """A facet needs four values, so until all are known each has a dot."""
        self.renderer.paint(qpainter)
        known = np.argwhere(~np.isnan(self._values))
        if len(known) <= _MAX_DOTS and (len(known) < self._values.size or 1 in self._values.shape):
            pixels, rim = self._scale.pixels(self._values[*known.T], self._theme), pen(self._theme.ink, 0.8)
            for centre, pixel in zip(self._centres(*known.T).tolist(), pixels.tolist(), strict=True):
                fill_with(qpainter, QColor.fromRgba(pixel), rim)
                qpainter.drawEllipse(QPointF(*centre), 2.5, 2.5)

    def cell(self, row: int, column: int) -> QRectF:
        """A small square round a point."""
        return box_at(QPointF(*self._centres(row, column)), 14, 14)

    def cell_at(self, point: QPointF) -> tuple[int, int] | None:
        found = self.renderer.point_at(point)
        return found and (int(self._kept[0][found[0]]), int(self._kept[1][found[1]]))

    def _centres(self, row: int | Ints, column: int | Ints) -> Floats:
        """Where points fall on the screen. An unknown one lies on the floor."""
        axis = self.renderer.surface.z
        height = np.nan_to_num(self._values[row, column].clip(axis.low, axis.high), nan=axis.low)
        return self.renderer.project(column, row, height)


def _height_axis(values: Floats, span: Sequence[float]) -> SurfaceAxis:
    if span:
        low, high = span
        marked = sorted({low, (low + high) / 2, high})
    else:
        sane = values[np.abs(values) < 1e300]
        least, most = (sane.min(), sane.max()) if sane.size else (0, 0)
        step = round_step(max((most - least) / 4, 1e-6 * abs(least)) or 1)
        low = step * math.floor(least / step + 1e-6)
        high = max(step * math.ceil(most / step - 1e-6), low + step)
        marked = multiples(step, low, high)
    return SurfaceAxis("", low, high, {each: format_number(each, 6) for each in marked})
