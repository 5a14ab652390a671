"""A route's edges as shapes for Qt, in the graph's own units, so that they are made once and serve every frame."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from PySide6.QtGui import QPolygonF

from rlsim.drawing.graph.routing import Route
from rlsim.drawing.marks import polygon_of
from rlsim.worlds.graph.layout import MOST_DRAWN_ROWS, Places

_HEAD = 0.105


class Arrow(NamedTuple):
    shaft: QPolygonF
    head: QPolygonF


@lru_cache(maxsize=4 * MOST_DRAWN_ROWS)
def strokes(route: Route) -> tuple[QPolygonF, dict[int, Arrow]]:
    """Its stem, and each row's arrow."""
    return _polygon(route.stem), {branch.row: _arrow(branch.path) for branch in route.branches}


def _arrow(path: Places) -> Arrow:
    tip = path[-1]
    shaft = path[np.abs(path - tip) > _HEAD]
    back = (shaft[-1] if len(shaft) else path[0]) - tip
    back *= _HEAD / (abs(back) or 1)
    return Arrow(_polygon(np.append(shaft, tip + back)), _polygon(tip + back * np.array([0, 1 + 0.42j, 1 - 0.42j])))


def _polygon(path: Places) -> QPolygonF:
    return polygon_of(np.column_stack([path.real, path.imag]))
