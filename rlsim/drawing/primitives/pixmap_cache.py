"""Backdrops that are painted only once, so that a drag over them keeps up."""

import math
from collections.abc import Callable, Hashable
from functools import lru_cache

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QImage, QPaintEngine, QPainter

from rlsim.drawing.primitives.shapes import painter_state

Box = tuple[float, float, float, float]  # a rectangle's x, y, width and height; unlike a QRectF, it can key a cache


def draw_cached(qpainter: QPainter, rect: QRectF, draw: Callable[..., None], *arguments: Hashable) -> None:
    """`draw(qpainter, *arguments)`, which stays in `rect`. Where the result is pixels, they are kept for next time."""
    if is_raster(qpainter):
        box = rect.toAlignedRect()
        place = box.x(), box.y(), box.width(), box.height()
        qpainter.drawImage(box.topLeft(), _cached_image(draw, arguments, place, qpainter.deviceTransform().m11()))
    else:
        with painter_state(qpainter):
            draw(qpainter, *arguments)


def is_raster(qpainter: QPainter) -> bool:
    return qpainter.paintEngine().type() == QPaintEngine.Type.Raster


@lru_cache(maxsize=8)
def _cached_image(
    draw: Callable[..., None], arguments: tuple[Hashable, ...], box: tuple[int, ...], ratio: float
) -> QImage:
    x, y, width, height = box
    size = (max(1, math.ceil(side * ratio)) for side in (width, height))
    image = QImage(next(size), next(size), QImage.Format.Format_ARGB32_Premultiplied)
    image.setDevicePixelRatio(ratio)
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as qpainter, painter_state(qpainter):
        qpainter.translate(QPointF(-x, -y))
        draw(qpainter, *arguments)
    return image
