"""The cart on its track, with the limits at which an episode ends."""

import math
from functools import cached_property
from typing import cast

from PySide6.QtCore import QPointF
from PySide6.QtGui import QPainter

from rlsim.drawing.continuous.painter import ContinuousPainter, PhysicalView
from rlsim.drawing.continuous.props import draw_push
from rlsim.drawing.primitives.markers import draw_pin
from rlsim.drawing.primitives.shapes import box_at, fill_with, pen, stroke_with
from rlsim.drawing.primitives.text import draw_text
from rlsim.drawing.theme import faded
from rlsim.runs.view_state import BoardLayer
from rlsim.worlds.continuous.cart_pole import CartPole

_HALF_WIDTH = 2.9  # metres in sight on each side, or a whole multiple, so that a drag seldom changes the scale
_POLE_HEIGHT = 1.6  # the same, above the cart


class Track(PhysicalView):
    """The pole is drawn longer than the track's scale would have it, so that its lean can be seen."""

    @cached_property
    def metre(self) -> float:
        """Along the track, in pixels."""
        return max(self.rect.width(), 1) / (2 * _HALF_WIDTH * math.ceil((self._world.max_position + 0.3) / _HALF_WIDTH))

    @cached_property
    def pole_metre(self) -> float:
        room = min(0.6 * self.rect.height(), 0.6 * self.rect.width())
        return max(room, 1) / (_POLE_HEIGHT * math.ceil(self._world.pole_length / _POLE_HEIGHT))

    def on_track(self, position: float) -> QPointF:
        below_middle = 0.24 * min(self.rect.height(), self.rect.width())
        return self.rect.center() + QPointF(position * self.metre, below_middle)

    def position_at(self, point: QPointF) -> float:
        return (point.x() - self.rect.center().x()) / self.metre

    @property
    def hinge(self) -> QPointF:
        return self.on_track(float(self.shown.state[0])) - QPointF(0, 1.1 * self._half_cart)

    def along_pole(self, angle: float, share: float = 1) -> QPointF:
        return self.hinge + QPointF(math.sin(angle), -math.cos(angle)) * (
            share * self._world.pole_length * self.pole_metre
        )

    @property
    def start_pin(self) -> QPointF:
        return self.on_track(self._world.start) + QPointF(0, 16 * self.theme.scale)

    def draw(self, qpainter: QPainter) -> None:
        theme, world, move, half = self.theme, self._world, self.shown.move, self._half_cart
        ends = [self.on_track(side * world.max_position) for side in (-1, 1)]
        stroke_with(qpainter, theme.wall, 2.5 * theme.scale)
        qpainter.drawLine(*ends)
        for end, sign in zip(ends, "−+", strict=True):
            stroke_with(qpainter, theme.bad, 3 * theme.scale)
            qpainter.drawLine(end, end - QPointF(0, half))
            under = box_at(end + QPointF(0, 16 * theme.scale), 48 * theme.scale, 14)
            draw_text(qpainter, under, f"{sign}{world.max_position:.3g}", theme.muted, 12 * theme.scale)
        draw_pin(qpainter, self.start_pin, 18 * theme.scale, theme.muted)
        stroke_with(qpainter, faded(theme.bad, 0.6), 1.2 * theme.scale, dashed=True)
        for side in -1, 1:
            qpainter.drawLine(self.hinge, self.along_pole(side * world.max_radians, 1.1))
        body = box_at(self.hinge + QPointF(0, 0.4 * half), 2 * half, 0.8 * half)
        fill_with(qpainter, theme.accent)
        qpainter.drawRoundedRect(body, half / 5, half / 5)
        fill_with(qpainter, theme.panel, pen(theme.ink, half / 7))
        for side in -1, 1:
            qpainter.drawEllipse(QPointF(body.center().x() + 0.6 * side * half, body.bottom()), half / 5, half / 5)
        draw_push(qpainter, body.center(), world.action_names[move.pair] if move else "", half, theme)
        stroke_with(qpainter, theme.bad if move and move.terminated else theme.ink, half / 4)
        qpainter.drawLine(self.hinge, self.along_pole(float(self.shown.state[2])))
        fill_with(qpainter, theme.panel, pen(theme.ink, half / 12))
        qpainter.drawEllipse(self.hinge, half / 7, half / 7)

    @property
    def _half_cart(self) -> float:
        return max(min(self.rect.width() / 13, self.rect.height() / 6), 1)

    @property
    def _world(self) -> CartPole:
        return cast(CartPole, self.shown.world)


class CartPolePainter(ContinuousPainter):
    layers = (BoardLayer.VALUES,)
    scene = Track


PAINTER = CartPolePainter()
