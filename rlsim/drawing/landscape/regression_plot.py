"""The data of a regression, the batch just drawn, and each racer's fit."""

from typing import cast

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from rlsim.core.arrays import Floats
from rlsim.drawing.landscape.layout import RaceContext, Viewport, draw_axes
from rlsim.drawing.landscape.race_paths import draw_marker, draw_polyline, path_pen
from rlsim.drawing.primitives.pixmap_cache import draw_cached
from rlsim.drawing.primitives.shapes import fill_with, painter_state, stroke_with
from rlsim.drawing.primitives.text import LEFT, draw_text
from rlsim.drawing.theme import Theme, faded
from rlsim.optimization.landscapes.model import RegressionData
from rlsim.optimization.landscapes.regression import predictions

_MAX_RINGED = 300


def draw_regression_plot(qpainter: QPainter, context: RaceContext, viewport: Viewport, theme: Theme) -> None:
    data = cast(RegressionData, context.landscape.data)
    draw_axes(qpainter, viewport, ("input", "target"), theme)
    with painter_state(qpainter, clip=viewport.rect):
        draw_cached(qpainter, viewport.rect, _draw_points, data, viewport, theme)
        inputs = np.linspace(*viewport.bounds[:2], 81)
        for index, racer in enumerate(context.race.lanes):
            fit = np.column_stack([inputs, predictions(data.model, context.travelled(racer)[-1], inputs)])
            pixels = viewport.pixels(fit)
            draw_polyline(qpainter, pixels, path_pen(racer, theme, 2))
            # Fits often coincide, so each has its marker at another place along it.
            if len(seen := pixels[(viewport.bounds[2] < fit[:, 1]) & (fit[:, 1] < viewport.bounds[3])]):
                draw_marker(qpainter, QPointF(*seen[(-4 - 5 * index) % len(seen)]), racer, theme)
        if (batch := context.batch) is not None:
            stroke_with(qpainter, theme.source, 2 * theme.scale)
            _draw_dots(qpainter, viewport.pixels(np.array(data.points)[batch[:_MAX_RINGED]]), 7 * theme.scale)


def draw_regression_legend(qpainter: QPainter, context: RaceContext, rect: QRectF, theme: Theme) -> None:
    """What the rings, the dashed contours and the hollow points are."""
    data = context.landscape.data
    lines = [("○ pre-training data", theme.muted)] if data and data.pretraining else []
    if (batch := context.batch) is not None:
        lines.append((f"○ batch of {len(batch)}, ╌ its contours", theme.source))
    for index, (text, colour) in enumerate(reversed(lines)):
        line = QRectF(rect.left(), rect.bottom() - (index + 1) * 17 * theme.scale, rect.width(), 16 * theme.scale)
        draw_text(qpainter, line, text, colour, 12 * theme.scale, align=LEFT)


def _draw_points(qpainter: QPainter, data: RegressionData, viewport: Viewport, theme: Theme) -> None:
    radius = (3.5 if len(data.points) < 200 else 1.8) * theme.scale
    stroke_with(qpainter, faded(theme.muted, 0.7))
    _draw_dots(qpainter, viewport.pixels(np.reshape(data.pretraining, (-1, 2))), radius)
    fill_with(qpainter, faded(theme.ink, 0.8))
    _draw_dots(qpainter, viewport.pixels(data.points), radius)


def _draw_dots(qpainter: QPainter, pixels: Floats, radius: float) -> None:
    for x, y in pixels.tolist():
        qpainter.drawEllipse(QPointF(x, y), radius, radius)
