"""Many cells as one image, put together with array operations."""

from functools import lru_cache

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter

from rlsim.core.arrays import Ints
from rlsim.drawing.grid.cells import arrow_length, arrows_path
from rlsim.drawing.grid.geometry import UNIT_VECTORS
from rlsim.drawing.grid.paint_context import SMALLEST_WITH_ARROWS, GridContext
from rlsim.drawing.theme import Pixels, text_pixels_on

_LENGTHS = 4  # an arrow in an image has one of so few lengths, so that cells can share their stamps
_FORMAT = QImage.Format.Format_ARGB32_Premultiplied

_latest: list[tuple[tuple[object, ...], QImage]] = []


def draw_image(qpainter: QPainter, context: GridContext) -> None:
    geometry = context.geometry
    if context.size < SMALLEST_WITH_ARROWS:
        qpainter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, context.size < 2)
        qpainter.drawImage(geometry.span(*map(range, geometry.shape)), _whole_grid(context))
        return
    target, shape = geometry.span(geometry.rows, geometry.columns), (len(geometry.rows), len(geometry.columns))
    sharpness = max(qpainter.deviceTransform().m11(), 1.0)
    side = round(context.size * min(sharpness, 3))
    if context.has_wedges:
        qpainter.drawImage(target, _tiled(context.wedge_fills[:, _wedge_of_pixel(side, context.grid.moves)], shape))
    else:
        qpainter.drawImage(target, _image(context.fills.reshape(shape)))
    qpainter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
    qpainter.drawImage(target, _tiled(_stamps(context, side), shape))


def _whole_grid(context: GridContext) -> QImage:
    """A pixel for each cell. It is kept, so that panning and zooming only move it."""
    key = context.layout, context.shown, context.theme, context.board.view.layer, context.board.view.hidden
    image = next((image for known, image in _latest if known == key), None)
    if image is None:
        image = _image(context.fills_at(slice(None)).reshape(context.layout.shape))
        _latest[:] = [(key, image)]
    return image


def _stamps(context: GridContext, side: int) -> Pixels:
    """For each cell, a transparent square with its arrows and the gap around it."""
    inks = np.where(context.costs > 0, context.theme.bad.rgba(), text_pixels_on(context.fills)).astype(np.int64)
    lengths = np.ceil(context.arrows * _LENGTHS - 0.2).astype(np.int64)
    codes = inks << 24 | lengths @ 8 ** np.arange(context.grid.moves)
    _, examples, stamp_of_cell = np.unique(codes, return_index=True, return_inverse=True)
    look = side, context.size, context.geometry.gap, context.hub.y(), arrow_length(context), context.theme.panel.rgba()
    stamps = [_stamp(tuple((lengths[each] / _LENGTHS).tolist()), int(inks[each]), *look) for each in examples]
    return np.stack(stamps)[stamp_of_cell]


@lru_cache(maxsize=1024)
def _stamp(
    probabilities: tuple[float, ...], ink: int, side: int, size: float, gap: float, lift: float, reach: float, page: int
) -> Pixels:
    image = QImage(side, side, _FORMAT)
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as qpainter:
        qpainter.scale(side / size, side / size)
        for edge in (-size, 0):
            qpainter.fillRect(QRectF(size - gap + gap // 2 + edge, 0, gap, size), QColor.fromRgba(page))
            qpainter.fillRect(QRectF(0, size - gap + gap // 2 + edge, size, gap), QColor.fromRgba(page))
        qpainter.setRenderHint(QPainter.RenderHint.Antialiasing)
        middle = gap // 2 + (size - gap) / 2
        arrows = arrows_path(probabilities, reach).translated(QPointF(middle, middle + lift))
        qpainter.fillPath(arrows, QColor.fromRgba(ink))
    return np.frombuffer(image.constBits(), np.uint32).reshape(side, side).copy()


def _wedge_of_pixel(side: int, moves: int) -> Ints:
    down, across = np.indices((side, side)) - (side - 1) / 2
    alignments = [across * heading.x() + down * heading.y() for heading in UNIT_VECTORS[:moves]]
    return np.asarray(np.argmax(alignments, axis=0))


def _tiled(squares: Pixels, shape: tuple[int, int]) -> QImage:
    side = squares.shape[-1]
    return _image(squares.reshape(*shape, side, side).swapaxes(1, 2).reshape(shape[0] * side, shape[1] * side))


def _image(pixels: Pixels) -> QImage:
    # A copy, because an export may hold the image for longer than the array lives.
    return QImage(np.ascontiguousarray(pixels).data, pixels.shape[1], pixels.shape[0], _FORMAT).copy()
