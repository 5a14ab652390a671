"""The map under a race: shading, labelled contours and axes."""

import math

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QImage, QPainter, QPen

from rlsim.core.arrays import Floats
from rlsim.core.explanation import format_number
from rlsim.drawing.landscape.loss_grid import LossGrid
from rlsim.drawing.landscape.polylines import draw_segments
from rlsim.drawing.landscape.viewport import Viewport, draw_axes
from rlsim.drawing.primitives.shapes import box_at, draw_text, inset, painter_state, pen, text_width
from rlsim.drawing.theme import Pixels, Theme, mixed
from rlsim.optimization.landscapes.loss import LandscapeLoss
from rlsim.optimization.landscapes.model import Landscape

_PIXELS_PER_CELL = 4
_LABEL_SIZE = 11


def loss_colours(shares: Floats, theme: Theme, depth: float) -> Pixels:
    """Plain where the loss is low and paths gather, and greyer as it rises: colour is left to the racers."""
    high = mixed(theme.muted, theme.positive, 0.55)
    ramp = [mixed(theme.panel, high, depth * (0.08 + 0.92 * share)).rgba() for share in np.linspace(0, 1, 128).tolist()]
    return np.asarray(np.array([*ramp, theme.panel.rgba()], np.uint32)[np.fmin(shares * 127, 128).astype(int)])


def draw_contour_map(qpainter: QPainter, terrain: Landscape, frame: Viewport, theme: Theme) -> None:
    rect = frame.rect
    count = round(np.clip(math.sqrt(rect.width() * rect.height()) / 36, 8, 18))
    relief = LossGrid.of(
        LandscapeLoss.of(terrain), frame.bounds, rect.width() * rect.height() / _PIXELS_PER_CELL**2, count
    )
    with painter_state(qpainter):
        qpainter.setClipRect(rect, Qt.ClipOperation.IntersectClip)
        _draw_shading(qpainter, relief, rect, theme)
        labelled: list[Floats] = []
        for index, level in enumerate(relief.levels.tolist()):
            segments = frame.pixels(relief.contour(level))
            if index % 2 == 0 or len(relief.levels) < 10:
                segments = _draw_label(qpainter, segments, format_number(level, 6), inset(rect, 22), labelled, theme)
            colour = mixed(theme.panel, theme.muted, 0.3 + 0.25 * index / count)
            draw_segments(qpainter, segments, pen(colour, 0.9 * theme.scale))
    draw_axes(qpainter, frame, terrain.axes, theme)


def draw_batch_contours(qpainter: QPainter, loss: LandscapeLoss, frame: Viewport, theme: Theme) -> None:
    """A few dashed contours of another loss, such as one batch's."""
    relief = LossGrid.of(loss, frame.bounds, frame.box[2] * frame.box[3] / (7 * theme.scale) ** 2, 9)
    for level in relief.levels[:4].tolist():
        segments = frame.pixels(relief.contour(level))
        middles = segments.mean(1, keepdims=True)
        dashes = middles + 0.6 * (segments - middles)
        draw_segments(qpainter, dashes, QPen(mixed(theme.panel, theme.source, 0.7), theme.scale))


def _draw_shading(qpainter: QPainter, relief: LossGrid, rect: QRectF, theme: Theme) -> None:
    colours = np.ascontiguousarray(loss_colours(relief.shares, theme, 0.28)[::-1])
    rows, columns = colours.shape
    qpainter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
    # Each sample belongs at the middle of its pixel, so the outer ones reach half a cell beyond the edges.
    across, up = rect.width() / (columns - 1) / 2, rect.height() / (rows - 1) / 2
    image = QImage(colours.data, columns, rows, QImage.Format.Format_RGB32).copy()
    qpainter.drawImage(rect.adjusted(-across, -up, across, up), image)


def _draw_label(
    qpainter: QPainter, segments: Floats, text: str, room: QRectF, labelled: list[Floats], theme: Theme
) -> Floats:
    """Writes along a contour where it is level and clear of other labels. Returns the contour with a gap there."""
    size, middles, along = _LABEL_SIZE * theme.scale, segments.mean(1), segments[:, 1] - segments[:, 0]
    width = size * (text_width(text) + 0.7)
    angles = (np.degrees(np.arctan2(along[:, 1], along[:, 0])) + 90) % 180 - 90
    offsets = middles - (room.center().x(), room.center().y())
    free = (np.abs(offsets) < (room.width() / 2, room.height() / 2)).all(1)
    for other in labelled:
        free &= np.hypot(*(middles - other).T) > width + size
    if not free.any() or np.hypot(*along.T).sum() < 4 * width:
        return segments
    best = np.where(free, np.abs(angles) + 0.02 * np.abs(offsets[:, 0]) + 0.01 * -offsets[:, 1], np.inf).argmin()
    labelled.append(middles[best])
    with painter_state(qpainter):
        qpainter.translate(*middles[best])
        qpainter.rotate(angles[best])
        draw_text(qpainter, box_at(QPointF(), width, size), text, theme.muted, size)
    return np.asarray(segments[np.hypot(*(middles - middles[best]).T) > width / 2])
