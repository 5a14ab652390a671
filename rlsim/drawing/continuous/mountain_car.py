"""The car in its valley."""

import math
from functools import cached_property
from typing import cast

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from rlsim.core.arrays import Floats
from rlsim.drawing.board import Board
from rlsim.drawing.continuous.painter import ContinuousPainter, PhysicalView
from rlsim.drawing.continuous.props import draw_flag, draw_push
from rlsim.drawing.continuous.state_map import StateMap
from rlsim.drawing.primitives.markers import draw_pin
from rlsim.drawing.primitives.shapes import box_at, fill_with, painter_state, pen, polygon_of, stroke_with
from rlsim.drawing.theme import mixed
from rlsim.worlds.continuous.mountain_car import LEFT_WALL, RIGHT_WALL, START_SPREAD, MountainCar

_MARGIN = 0.1  # of ground beyond each wall


class Valley(PhysicalView):
    """The ground's height is sin(3x), whose slope is the cosine in the physics."""

    @cached_property
    def area(self) -> QRectF:
        width, height = max(self.rect.width() - 12, 1), max(self.rect.height() - 8, 1)
        return box_at(self.rect.center(), min(width, 2.6 * height), min(height, 0.85 * width))

    def ground(self, position: ArrayLike) -> Floats:
        """The points on the screen."""
        area, x = self.area, np.asarray(position, float)
        across = (x - LEFT_WALL + _MARGIN) / (RIGHT_WALL - LEFT_WALL + 2 * _MARGIN)
        return np.stack(
            [area.left() + across * area.width(), area.bottom() - area.height() * (0.49 + 0.32 * np.sin(3 * x))], -1
        )

    def position_at(self, point: QPointF) -> float:
        across = (point.x() - self.area.left()) / self.area.width()
        return LEFT_WALL - _MARGIN + across * (RIGHT_WALL - LEFT_WALL + 2 * _MARGIN)

    @property
    def goal_foot(self) -> QPointF:
        return QPointF(*self.ground(self._world.goal))

    @property
    def start_pin(self) -> QPointF:
        return QPointF(*self.ground(self._world.start)) + QPointF(0, 0.085 * self.area.height())

    def draw(self, qpainter: QPainter) -> None:
        theme, area, world = self.theme, self.area, self._world
        road = self.ground(np.linspace(LEFT_WALL - _MARGIN, RIGHT_WALL + _MARGIN, 64))
        fill_with(qpainter, mixed(theme.panel, theme.wall, 0.16))
        qpainter.drawPolygon(polygon_of(np.r_[road, [area.bottomRight().toTuple(), area.bottomLeft().toTuple()]]))
        stroke_with(qpainter, theme.wall, 2 * theme.scale)
        qpainter.drawPolyline(polygon_of(road))
        wall = QPointF(*self.ground(LEFT_WALL - 0.8 * _MARGIN))
        stroke_with(qpainter, theme.wall, 4 * theme.scale)
        qpainter.drawLine(wall, wall - QPointF(0, 0.12 * area.height()))
        qpainter.drawPolyline(polygon_of(self.ground(world.start + np.linspace(-START_SPREAD, START_SPREAD, 9))))
        draw_pin(qpainter, self.start_pin, 0.1 * area.height(), theme.muted)
        draw_flag(qpainter, self.goal_foot, 0.16 * area.height(), theme)
        self._draw_car(qpainter, float(self.shown.state[0]))

    @property
    def _world(self) -> MountainCar:
        return cast(MountainCar, self.shown.world)

    def _draw_car(self, qpainter: QPainter, position: float) -> None:
        theme, move = self.theme, self.shown.move
        back, front = self.ground([position - 0.05, position + 0.05])
        with painter_state(qpainter):
            qpainter.translate(*(back + front) / 2)
            qpainter.rotate(math.degrees(math.atan2(*(front - back)[::-1])))
            qpainter.scale(*[self.area.width() / 400] * 2)
            fill_with(qpainter, theme.accent)
            qpainter.drawRoundedRect(QRectF(-21, -19, 42, 12), 4, 4)
            qpainter.drawRoundedRect(QRectF(-13, -28, 23, 14), 5, 5)
            fill_with(qpainter, theme.accent_soft)
            qpainter.drawRoundedRect(QRectF(-9, -25, 15, 6), 2, 2)
            fill_with(qpainter, theme.panel, pen(theme.ink, 3.5))
            for wheel in -12, 12:
                qpainter.drawEllipse(QPointF(wheel, -6.5), 4, 4)
            draw_push(qpainter, QPointF(0, -17), self._world.action_names[move.pair] if move else "", 21, theme)


class MountainCarPainter(ContinuousPainter):
    scene = Valley

    def draw_landmarks(self, qpainter: QPainter, state_map: StateMap, board: Board) -> None:
        world = cast(MountainCar, board.subject)
        stroke_with(qpainter, state_map.theme.ink, 1.5, dashed=True)
        qpainter.drawLine(state_map.place(world.goal, 0), state_map.place(world.goal, world.max_speed))


PAINTER = MountainCarPainter()
