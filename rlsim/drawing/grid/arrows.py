"""A cell's arrows: every tied best action, or a random policy's probabilities as lengths."""

import math
from collections.abc import Iterator, Sequence
from functools import lru_cache

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainterPath, QTransform

from rlsim.drawing.grid.geometry import HEADINGS
from rlsim.drawing.grid.scene import Scene
from rlsim.drawing.marks import arrow_shape

_LEAST_DRAWN = 0.02


def arrow_reach(scene: Scene) -> float:
    """The length in pixels of an arrow that is certain."""
    return scene.size * (0.13 if scene.has_q_text else 0.25 if scene.has_text else 0.42)


def arrow_boxes(scene: Scene) -> Iterator[QRectF]:
    for index, _, box in scene.cells(scene.pointing):
        path = arrows_path(scene.arrows[index].tolist(), arrow_reach(scene))
        yield path.boundingRect().translated(box.center() + scene.hub)


def arrows_path(chances: Sequence[float], reach: float, only: Sequence[bool] = (True,) * 8) -> QPainterPath:
    """The arrows of one cell, or `only` some of them, around the origin."""
    return _arrows_path(tuple(round(chance, 2) for chance in chances), reach, tuple(only))


@lru_cache(maxsize=1024)
def _arrows_path(chances: tuple[float, ...], reach: float, only: tuple[bool, ...]) -> QPainterPath:
    drawn = [direction for direction, chance in enumerate(chances) if chance >= _LEAST_DRAWN]
    path = QPainterPath()
    path.setFillRule(Qt.FillRule.WindingFill)
    if len(drawn) == 1 and chances[drawn[0]] == 1:
        tip = HEADINGS[drawn[0]] * reach * 0.68
        path.addPolygon(arrow_shape(-tip, tip, max(reach * 0.23, 1.3)))
        return path
    width = max(reach * (0.17 if len(drawn) <= 4 else 0.1), 1.0)
    for direction in filter(only.__getitem__, drawn):
        # The root keeps a uniform policy's arrows long enough to see.
        heading, length = HEADINGS[direction], math.sqrt(chances[direction])
        certain = arrow_shape(heading * (-width / 2), heading * reach, width)
        path.addPolygon(QTransform.fromScale(length, length).map(certain))
    return path
