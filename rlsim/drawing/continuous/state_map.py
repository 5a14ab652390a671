"""Two axes of a continuous state space, with values, policy, the active tiles and the agent's trail."""

import math

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter

from rlsim.algorithms.features.feature_map import FeatureMap
from rlsim.algorithms.features.tiles import shifts
from rlsim.core.arrays import Floats
from rlsim.drawing.continuous.visibility import VisibleFunction
from rlsim.drawing.primitives.maps import ActionStyle, draw_policy_map
from rlsim.drawing.primitives.plane import Plane
from rlsim.drawing.primitives.shapes import arrow_shape, fill_with, painter_state, pen, polygon_of, stroke_with
from rlsim.drawing.theme import Theme, faded, text_pixels_on

_DIRECTIONS = {"left": QPointF(-1, 0), "right": QPointF(1, 0), "up": QPointF(0, -1), "down": QPointF(0, 1)}
_ARROW_SPACING, _MAX_ARROWS = 25, 18  # in pixels at text scale 1; along an axis
_MAX_TILES_DRAWN = 64
_BOLD_STEPS = 40  # of the trail


class StateMap:
    """`stretch` is how many times as long as the other one side may be."""

    def __init__(self, rect: QRectF, shown: VisibleFunction, theme: Theme, stretch: float) -> None:
        self.shown, self.theme = shown, theme
        self.plane = plane = Plane(rect, *shown.plane_axes, theme)
        plane.fit(plane.area, stretch)
        self._low, high = np.array([axis.values[[0, -1]] for axis in shown.plane_axes]).T
        self._corner = plane.centres(0, 0)
        self.pixels_per_unit = (plane.centres(*[len(plane.x.values) - 1] * 2) - self._corner) / (high - self._low)

    def project(self, points: ArrayLike) -> Floats:
        """Where points of its two axes fall on the screen."""
        return np.asarray(self._corner + (np.asarray(points) - self._low) * self.pixels_per_unit)

    def place(self, x: float, y: float) -> QPointF:
        return QPointF(*self.project((x, y)))

    def coordinates(self, point: QPointF) -> tuple[float, float]:
        x, y = (self._low + (np.array(point.toTuple()) - self._corner) / self.pixels_per_unit).tolist()
        return x, y

    def draw_values(self, qpainter: QPainter) -> None:
        self.plane.fill(qpainter, self.shown.scale.pixels(self.shown.field.values, self.theme))

    def draw_policy(self, qpainter: QPainter, styles: list[ActionStyle]) -> None:
        draw_policy_map(qpainter, self.plane, self.shown.field.actions, styles)

    def draw_arrows(self, qpainter: QPainter) -> None:
        """The policy at evenly spaced points. An action with no direction, such as coasting, is a dot."""
        field, area, theme, names = self.shown.field, self.plane.area, self.theme, self.shown.world.action_names
        counts = [min(int(side / (_ARROW_SPACING * theme.scale)) + 1, _MAX_ARROWS) for side in area.size().toTuple()]
        columns, rows = (((np.arange(count) + 0.5) / count * len(field.values)).astype(int) for count in counts)
        half = 0.26 * min(area.width() / counts[0], area.height() / counts[1])
        ways = [_DIRECTIONS.get(name, QPointF()) * half for name in names]
        shapes = [arrow_shape(-way, way, half / 3.2) for way in ways]
        from_middle = [arrow_shape(QPointF(), way * 1.4, half / 4) for way in ways]
        fills, centres = self.shown.scale.pixels(field.values[np.ix_(rows, columns)], theme), self.plane.centres
        places, best = centres(rows[:, None], columns).tolist(), field.best[np.ix_(rows, columns)]
        ties = (best.sum(axis=-1) > 1).tolist()
        inks = text_pixels_on(fills)
        for ink in np.unique(inks).tolist():
            fill_with(qpainter, faded(QColor.fromRgba(ink), 0.62))
            for row, column, action in np.argwhere(best & (inks == ink)[..., None]).tolist():
                shape, centre = (from_middle if ties[row][column] else shapes)[action], QPointF(*places[row][column])
                if shape.isEmpty():
                    qpainter.drawEllipse(centre, half / 3, half / 3)
                else:
                    qpainter.drawPolygon(shape.translated(centre))

    def draw_tiles(self, qpainter: QPainter, features: FeatureMap, point: Floats) -> None:
        """Those that hold the point. The more of them lie over a place, the more an update at the point moves it."""
        boxes, colour = active_tiles(features, point)[:_MAX_TILES_DRAWN], self.theme.updated
        with painter_state(qpainter, self.plane.area):
            fill_with(qpainter, faded(colour, 0.55 / max(len(boxes), 2)), pen(faded(colour, 0.75), self.theme.scale))
            for low, high in self.project(boxes[..., self.shown.axes]).tolist():
                qpainter.drawRect(QRectF(QPointF(*low), QPointF(*high)).normalized())

    def draw_trail(self, qpainter: QPainter) -> None:
        if len(trail := self._inside(self.shown.trail)) > 1:
            stroke_with(qpainter, faded(self.theme.ink, 0.45))
            qpainter.drawPolyline(polygon_of(trail))
            stroke_with(qpainter, self.theme.accent, 2 * self.theme.scale)
            qpainter.drawPolyline(polygon_of(trail[-_BOLD_STEPS:]))

    def draw_dot(self, qpainter: QPainter, point: Floats, colour: QColor, radius: float) -> None:
        fill_with(qpainter, colour, pen(self.theme.panel, 1.5))
        qpainter.drawEllipse(QPointF(*self._inside(point)), radius * self.theme.scale, radius * self.theme.scale)

    def draw_frame(self, qpainter: QPainter) -> None:
        self.plane.draw_axes(qpainter)
        stroke_with(qpainter, self.theme.border)
        qpainter.drawRect(self.plane.area)

    def _inside(self, points: Floats) -> Floats:
        """On the screen. A point beyond the map is drawn at its edge."""
        area = self.plane.area
        return self.project(points[..., self.shown.axes]).clip(area.topLeft().toTuple(), area.bottomRight().toTuple())


def active_tiles(features: FeatureMap, point: Floats) -> Floats:
    """The low and high corners of each tile or group that holds the point. Other features have none."""
    low, span = features.scaling
    unit, count = ((point - low) / span).clip(0, math.nextafter(1, 0)), features.size
    if features.name not in ("tiles", "groups"):
        return np.zeros((0, 2, len(point)))
    moved = shifts(features.sizes, features.space) if features.name == "tiles" else np.zeros((1, len(point)))
    first = np.floor(unit * count + moved) - moved
    return np.asarray(low + span * np.stack([first, first + 1], 1) / count)
