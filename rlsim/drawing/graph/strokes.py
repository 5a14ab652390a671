"""A routing's edges as shapes for Qt, in the graph's own units, so that they are made once and serve every frame."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from PySide6.QtGui import QPolygonF

from rlsim.drawing.graph.routing import Routing
from rlsim.drawing.marks import polygon_of
from rlsim.worlds.graph.layout import Places

_HEAD = 0.105


class Arrow(NamedTuple):
    shaft: QPolygonF
    head: QPolygonF


@lru_cache(maxsize=8)
def strokes(routing: Routing) -> tuple[list[QPolygonF], dict[int, Arrow]]:
    """Each pair's stem, and each row's arrow."""
    arrows = {branch.row: _arrow(branch.path) for route in routing.routes for branch in route.branches}
    return [_polygon(route.stem) for route in routing.routes], arrows


def _arrow(path: Places) -> Arrow:
    tip = path[-1]
    shaft = path[np.abs(path - tip) > _HEAD]
    back = (shaft[-1] if len(shaft) else path[0]) - tip
    back *= _HEAD / (abs(back) or 1)
    return Arrow(_polygon(np.append(shaft, tip + back)), _polygon(tip + back * np.array([0, 1 + 0.42j, 1 - 0.42j])))


def _polygon(path: Places) -> QPolygonF:
    return polygon_of(np.column_stack([path.real, path.imag]))
