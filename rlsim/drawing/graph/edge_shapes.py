"""A route's edges as shapes for Qt, in the graph's own units, so that they are made once and serve every frame."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from PySide6.QtGui import QPolygonF

from rlsim.drawing.graph.edge_routing import ActionRoute
from rlsim.drawing.primitives.shapes import polygon_of
from rlsim.worlds.graph.auto_layout import MAX_DRAWN_ROWS, ComplexPoints

_HEAD = 0.105


class ArrowShape(NamedTuple):
    shaft: QPolygonF
    head: QPolygonF


@lru_cache(maxsize=4 * MAX_DRAWN_ROWS)
def edge_shapes(route: ActionRoute) -> tuple[QPolygonF, dict[int, ArrowShape]]:
    """Its stem, and each row's arrow."""
    return _polygon(route.stem), {branch.row: _arrow(branch.path) for branch in route.branches}


def _arrow(path: ComplexPoints) -> ArrowShape:
    tip = path[-1]
    shaft = path[np.abs(path - tip) > _HEAD]
    back = (shaft[-1] if len(shaft) else path[0]) - tip
    back *= _HEAD / (abs(back) or 1)
    return ArrowShape(
        _polygon(np.append(shaft, tip + back)), _polygon(tip + back * np.array([0, 1 + 0.42j, 1 - 0.42j]))
    )


def _polygon(path: ComplexPoints) -> QPolygonF:
    return polygon_of(np.column_stack([path.real, path.imag]))
