"""The walls that lie between cells."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF, Qt
from PySide6.QtGui import QImage, QPainter, QPen

from rlsim.core.arrays import Flags
from rlsim.drawing.grid.paint_context import GridContext
from rlsim.worlds.grid.thin_walls import BELOW, RIGHT

_SMALLEST_CELL = 3  # in pixels: under this, walls would hide the cells


def draw_thin_walls(qpainter: QPainter, context: GridContext) -> None:
    if not context.grid.thin_walls or context.size < _SMALLEST_CELL:
        return
    geometry, colour = context.geometry, context.theme.ink
    area, thickness = geometry.span(geometry.rows, geometry.columns), max(0.07 * context.size, 1)
    right, below = _walls_in_sight(context)
    if context.is_image:
        side, thick = round(context.size), round(thickness)
        pixels = np.zeros((len(right), side, right.shape[1], side), np.uint32)
        pixels[:, :, :, -thick:] = right[:, None, :, None] * np.uint32(colour.rgba())
        pixels[:, -thick:] |= below[:, None, :, None] * np.uint32(colour.rgba())
        image = QImage(pixels.data, right.shape[1] * side, len(right) * side, QImage.Format.Format_ARGB32_Premultiplied)
        qpainter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        qpainter.drawImage(area.translated(thick // 2, thick // 2), image.copy())
        return
    qpainter.setPen(QPen(colour, thickness, Qt.PenStyle.SolidLine, Qt.PenCapStyle.RoundCap))
    for walls, along in (right, QPointF(0, context.size)), (below, QPointF(context.size, 0)):
        for row, column in np.argwhere(walls).tolist():
            corner = area.topLeft() + QPointF(column + 1, row + 1) * context.size
            qpainter.drawLine(QLineF(corner - along, corner))


def _walls_in_sight(context: GridContext) -> tuple[Flags, Flags]:
    """For each cell in view, whether a wall is drawn on its right, and below it. One side must be in sight."""
    shape = len(context.geometry.rows), len(context.geometry.columns)
    bits = context.layout.thin_walls.take(context.places).reshape(shape)
    clear = np.pad(context.clear.reshape(shape), (0, 1))
    here = clear[:-1, :-1]
    return (bits & RIGHT > 0) & (here | clear[:-1, 1:]), (bits & BELOW > 0) & (here | clear[1:, :-1])
