"""Many cells as one image, put together with array operations."""

from functools import lru_cache

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter

from rlsim.core.arrays import Ints
from rlsim.drawing.grid.arrows import arrow_reach, arrows_path
from rlsim.drawing.grid.geometry import HEADINGS
from rlsim.drawing.grid.scene import SMALLEST_WITH_ARROWS, Scene
from rlsim.drawing.theme import Pixels, ink_pixels

_LENGTHS = 4  # an arrow in an image has one of so few lengths, so that cells can share their stamps
_FORMAT = QImage.Format.Format_ARGB32_Premultiplied

_latest: list[tuple[tuple[object, ...], QImage]] = []


def draw_image(qpainter: QPainter, scene: Scene) -> None:
    geometry = scene.geometry
    if scene.size < SMALLEST_WITH_ARROWS:
        qpainter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, scene.size < 2)
        qpainter.drawImage(geometry.span(*map(range, geometry.shape)), _whole_grid(scene))
        return
    target, shape = geometry.span(geometry.rows, geometry.columns), (len(geometry.rows), len(geometry.columns))
    sharpness = max(qpainter.deviceTransform().m11(), 1.0)
    side = round(scene.size * min(sharpness, 3))
    if scene.has_wedges:
        qpainter.drawImage(target, _tiled(scene.wedge_fills[:, _wedge_of_pixel(side, scene.grid.moves)], shape))
    else:
        qpainter.drawImage(target, _image(scene.fills.reshape(shape)))
    qpainter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
    qpainter.drawImage(target, _tiled(_stamps(scene, side), shape))


def _whole_grid(scene: Scene) -> QImage:
    """A pixel for each cell. It is kept, so that panning and zooming only move it."""
    key = scene.layout, scene.shown, scene.theme, scene.board.view.layer, scene.board.view.hidden
    image = next((image for known, image in _latest if known == key), None)
    if image is None:
        image = _image(scene.fills_at(slice(None)).reshape(scene.layout.shape))
        _latest[:] = [(key, image)]
    return image


def _stamps(scene: Scene, side: int) -> Pixels:
    """For each cell, a transparent square with its arrows and the gap around it."""
    inks = np.where(scene.costs > 0, scene.theme.bad.rgba(), ink_pixels(scene.fills)).astype(np.int64)
    lengths = np.ceil(scene.arrows * _LENGTHS - 0.2).astype(np.int64)
    codes = inks << 24 | lengths @ 8 ** np.arange(scene.grid.moves)
    _, examples, stamp_of_cell = np.unique(codes, return_index=True, return_inverse=True)
    look = side, scene.size, scene.geometry.gap, scene.hub.y(), arrow_reach(scene), scene.theme.panel.rgba()
    stamps = [_stamp(tuple((lengths[each] / _LENGTHS).tolist()), int(inks[each]), *look) for each in examples]
    return np.stack(stamps)[stamp_of_cell]


@lru_cache(maxsize=1024)
def _stamp(
    chances: tuple[float, ...], ink: int, side: int, size: float, gap: float, lift: float, reach: float, page: int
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
        qpainter.fillPath(arrows_path(chances, reach).translated(QPointF(middle, middle + lift)), QColor.fromRgba(ink))
    return np.frombuffer(image.constBits(), np.uint32).reshape(side, side).copy()


def _wedge_of_pixel(side: int, moves: int) -> Ints:
    down, across = np.indices((side, side)) - (side - 1) / 2
    return np.asarray(np.argmax([across * heading.x() + down * heading.y() for heading in HEADINGS[:moves]], axis=0))


def _tiled(squares: Pixels, shape: tuple[int, int]) -> QImage:
    side = squares.shape[-1]
    return _image(squares.reshape(*shape, side, side).swapaxes(1, 2).reshape(shape[0] * side, shape[1] * side))


def _image(pixels: Pixels) -> QImage:
    # A copy, because an export may hold the image for longer than the array lives.
    return QImage(np.ascontiguousarray(pixels).data, pixels.shape[1], pixels.shape[0], _FORMAT).copy()
