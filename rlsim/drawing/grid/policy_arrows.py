"""A cell's arrows: every tied best action, or a random policy's probabilities as lengths."""

import math
from collections.abc import Iterator, Sequence
from functools import lru_cache

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainterPath, QTransform

from rlsim.drawing.grid.geometry import UNIT_VECTORS
from rlsim.drawing.grid.paint_context import GridContext
from rlsim.drawing.primitives.shapes import arrow_shape

_LEAST_DRAWN = 0.02


def arrow_length(context: GridContext) -> float:
    """The length in pixels of an arrow that is certain."""
    return context.size * (0.13 if context.has_q_text else 0.25 if context.has_text else 0.42)


def arrow_boxes(context: GridContext) -> Iterator[QRectF]:
    for index, _, box in context.cells(context.has_arrow):
        path = arrows_path(context.arrows[index].tolist(), arrow_length(context))
        yield path.boundingRect().translated(box.center() + context.hub)


def arrows_path(probabilities: Sequence[float], reach: float, only: Sequence[bool] = (True,) * 8) -> QPainterPath:
    """The arrows of one cell, or `only` some of them, around the origin."""
    return _arrows_path(tuple(round(chance, 2) for chance in probabilities), reach, tuple(only))


@lru_cache(maxsize=1024)
def _arrows_path(probabilities: tuple[float, ...], reach: float, only: tuple[bool, ...]) -> QPainterPath:
    drawn = [direction for direction, chance in enumerate(probabilities) if chance >= _LEAST_DRAWN]
    path = QPainterPath()
    path.setFillRule(Qt.FillRule.WindingFill)
    if len(drawn) == 1 and probabilities[drawn[0]] == 1:
        tip = UNIT_VECTORS[drawn[0]] * reach * 0.68
        path.addPolygon(arrow_shape(-tip, tip, max(reach * 0.23, 1.3)))
        return path
    width = max(reach * (0.17 if len(drawn) <= 4 else 0.1), 1.0)
    for direction in filter(only.__getitem__, drawn):
        # The root keeps a uniform policy's arrows long enough to see.
        heading, length = UNIT_VECTORS[direction], math.sqrt(probabilities[direction])
        certain = arrow_shape(heading * (-width / 2), heading * reach, width)
        path.addPolygon(QTransform.fromScale(length, length).map(certain))
    return path
