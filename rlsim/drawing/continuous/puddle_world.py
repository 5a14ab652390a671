"""The unit square with its puddles and its goal."""

from typing import cast

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtGui import QPainter, QPainterPath

from rlsim.drawing.board import Board
from rlsim.drawing.continuous.painter import ContinuousPainter, hides_model
from rlsim.drawing.continuous.props import draw_flag
from rlsim.drawing.continuous.state_map import StateMap
from rlsim.drawing.primitives.shapes import fill_with, inset, nearest_in, painter_state, pen, polygon_of
from rlsim.drawing.theme import faded
from rlsim.worlds.continuous.puddle_world import Puddle, PuddleWorld

_DIAMOND = np.array([(1, 0), (0, 1), (-1, 0), (0, -1)])


class PuddleWorldPainter(ContinuousPainter):
    stretch = 1.0

    def draw_landmarks(self, qpainter: QPainter, state_map: StateMap, board: Board) -> None:
        world, theme, area = cast(PuddleWorld, board.subject), state_map.theme, state_map.plane.area
        water = QPainterPath()
        for puddle in () if hides_model(board) else world.puddles:
            water = water.united(puddle_shape(puddle, state_map))
        with painter_state(qpainter, area):
            if not water.isEmpty():
                fill_with(qpainter, faded(theme.hazard, 0.28), pen(theme.ink if theme.dark else theme.hazard, 2))
                qpainter.drawPath(water)
            fill_with(qpainter, faded(theme.flash, 0.55), pen(theme.ink, 1.5))
            qpainter.drawPolygon(polygon_of(state_map.project(world.goal + world.goal_size * _DIAMOND)))
        height = 0.065 * area.height()
        middle = nearest_in(inset(area, 0.6 * height), state_map.place(*world.goal))
        draw_flag(qpainter, middle + QPointF(-0.1, 0.5) * height, height, theme)


def puddle_shape(puddle: Puddle, state_map: StateMap) -> QPainterPath:
    """A half circle round each end, joined."""
    start, end = np.array(puddle.start), np.array(puddle.end)
    angles = np.arctan2(*(end - start)[::-1]) + np.linspace(-np.pi / 2, np.pi / 2, 24)
    half = puddle.radius * np.column_stack([np.cos(angles), np.sin(angles)])
    shape = QPainterPath()
    shape.addPolygon(polygon_of(state_map.project(np.r_[end + half, start - half])))
    shape.closeSubpath()
    return shape


PAINTER = PuddleWorldPainter()
