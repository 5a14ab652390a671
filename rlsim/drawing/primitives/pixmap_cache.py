"""Backdrops that are painted only once, so that a drag over them keeps up."""

import math
from collections.abc import Callable, Hashable

from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QImage, QPaintEngine, QPainter

from rlsim.core.world_cache import world_cache
from rlsim.drawing.primitives.shapes import painter_state

Box = tuple[float, float, float, float]  # a rectangle's x, y, width and height; unlike a QRectF, it can key a cache


def draw_cached(qpainter: QPainter, rect: QRectF, draw: Callable[..., None], *arguments: Hashable) -> None:
    """`draw(qpainter, *arguments)`, which stays in `rect`. Where the result is pixels, they are kept for next time."""
    if is_raster(qpainter):
        box = rect.toAlignedRect()
        qpainter.drawImage(box.topLeft(), _cached_image(draw, arguments, box, qpainter.deviceTransform().m11()))
    else:
        with painter_state(qpainter):
            draw(qpainter, *arguments)


def is_raster(qpainter: QPainter) -> bool:
    return qpainter.paintEngine().type() == QPaintEngine.Type.Raster


@world_cache(maxsize=8)
def _cached_image(draw: Callable[..., None], arguments: tuple[Hashable, ...], box: QRect, ratio: float) -> QImage:
    width, height = (max(1, math.ceil(side * ratio)) for side in (box.width(), box.height()))
    image = QImage(width, height, QImage.Format.Format_ARGB32_Premultiplied)
    image.setDevicePixelRatio(ratio)
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as qpainter, painter_state(qpainter):
        qpainter.translate(-box.topLeft())
        draw(qpainter, *arguments)
    return image
