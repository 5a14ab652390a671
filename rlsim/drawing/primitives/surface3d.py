"""A shaded height field with axes, seen from any side. Its facets are painted from back to front, without OpenGL."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QPainter, QPen

from rlsim.core.arrays import Floats, Ints
from rlsim.drawing.primitives.shapes import fill_with, painter_state, polygon_of
from rlsim.drawing.theme import Pixels, Theme, faded, mixed

# The surface is fitted into a box that runs from −1 to 1 along x and y, and is this far above and below its centre.
_HALF_HEIGHT = 0.55
_MAX_OUTLINED = 400  # facets; a finer surface looks smooth without a mesh, and is several times faster to paint
_MAX_STRETCHED = 1.4  # sideways, to use a wide rectangle
_DEGREES_PER_PIXEL = 0.4


class OrbitCamera(NamedTuple):
    """In degrees. At azimuth 0, x runs to the right and y away from the viewer."""

    azimuth: float = -35.0
    elevation: float = 28.0

    @staticmethod
    def of(camera: Mapping[str, float]) -> "OrbitCamera":
        """The one that a view's `camera` holds, under the keys of `_asdict()`."""
        azimuth, elevation = (camera.get(key, usual) for key, usual in OrbitCamera()._asdict().items())
        return OrbitCamera(azimuth, min(max(elevation, 5.0), 90.0))

    def dragged(self, by: QPointF) -> "OrbitCamera":
        """Turned so that the near side follows the pointer."""
        azimuth = (self.azimuth + by.x() * _DEGREES_PER_PIXEL) % 360
        return OrbitCamera.of({"azimuth": azimuth, "elevation": self.elevation + by.y() * _DEGREES_PER_PIXEL})


class SurfaceAxis(NamedTuple):
    title: str
    low: float
    high: float
    ticks: Mapping[float, str]

    def place(self, value: ArrayLike) -> Floats:
        """From −1 at `low` to 1 at `high`."""
        return np.asarray(2 * (np.asarray(value, float) - self.low) / (self.high - self.low or 1) - 1)


@dataclass(frozen=True, eq=False)
class Surface:
    """Heights at points spread evenly over the x axis (columns) and the y axis (rows), both from low to high."""

    x: SurfaceAxis
    y: SurfaceAxis
    z: SurfaceAxis  # heights beyond it are drawn at its ends
    heights: Floats  # NaN leaves a hole
    colours: Pixels  # per point


class SurfaceRenderer:
    """A surface as one camera sees it in one rectangle. Rotating about the vertical never changes its size."""

    def __init__(
        self, surface: Surface, camera: OrbitCamera, rect: QRectF, theme: Theme, text_size: float = 12
    ) -> None:
        self.surface, self._theme, self._font = surface, theme, theme.font(text_size)
        turn, tilt = map(math.radians, camera)
        self._away = np.array([math.sin(turn), math.cos(turn), 0])
        self._far_corner = math.copysign(1, self._away[0]), math.copysign(1, self._away[1])
        self._right = np.array([math.cos(turn), -math.sin(turn), 0])
        self._up = self._away * math.sin(tilt) + np.array([0, 0, math.cos(tilt)])
        self._projection = np.stack([self._right, -self._up], 1)
        self._line = line = 1.25 * self._font.pixelSize()
        room = rect.adjusted(2.4 * line, line, -1.4 * line, -1.6 * line)
        tall = math.sqrt(2) * math.sin(tilt) + _HALF_HEIGHT * math.cos(tilt)
        across, down = max(1.0, room.width() / math.sqrt(8)), max(1.0, room.height() / (2 * tall))
        self._scale = np.array([min(across, _MAX_STRETCHED * down), min(across, down)])
        self._centre = np.array([room.center().x(), room.center().y()])

    def project(self, x: ArrayLike, y: ArrayLike, z: ArrayLike) -> Floats:
        """Where points fall on the screen: x and y in pixels, along a new last axis."""
        surface = self.surface
        return self._screen(_boxed(surface.x.place(x), surface.y.place(y), surface.z.place(z)))

    def point_at(self, point: QPointF) -> tuple[int, int] | None:
        """The row and column of the surface's point that is under the pointer."""
        screen = self._screen(self._points())
        for corners in self._facets()[::-1]:
            if polygon_of(screen[corners]).containsPoint(point, Qt.FillRule.OddEvenFill):
                nearest = corners[np.hypot(*(screen[corners] - (point.x(), point.y())).T).argmin()]
                return divmod(int(nearest), len(self.surface.heights[0]))
        return None

    def paint(self, qpainter: QPainter) -> None:
        with painter_state(qpainter):
            qpainter.setFont(self._font)
            self._draw_walls(qpainter)
            self._draw_labels(qpainter)
            self._draw_facets(qpainter)

    def _screen(self, boxed: ArrayLike) -> Floats:
        return np.asarray(self._centre + self._scale * (np.asarray(boxed) @ self._projection))

    def _points(self) -> Floats:
        rows, columns = self.surface.heights.shape
        x, y = np.meshgrid(np.linspace(-1, 1, columns), np.linspace(-1, 1, rows))
        return _boxed(x, y, self.surface.z.place(self.surface.heights)).reshape(-1, 3)

    def _facets(self) -> Ints:
        """The four points of each facet that has no hole, the furthest facet first."""
        heights = self.surface.heights
        index = np.arange(heights.size).reshape(heights.shape)
        corners = np.stack([index[:-1, :-1], index[:-1, 1:], index[1:, 1:], index[1:, :-1]], -1).reshape(-1, 4)
        corners = corners[~np.isnan(heights.ravel()[corners]).any(1)]
        return np.asarray(corners[np.argsort(-self._points()[corners[:, 0]] @ self._away, kind="stable")])

    def _draw_facets(self, qpainter: QPainter) -> None:
        facets = self._facets()
        corners = self._points()[facets]
        screen = self._screen(corners)
        if self.surface.heights.size <= _MAX_OUTLINED:
            qpainter.setPen(QPen(faded(self._theme.ink, 0.35), 0.8, j=Qt.PenJoinStyle.BevelJoin))
        else:
            qpainter.setPen(Qt.PenStyle.NoPen)
            qpainter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
            screen += 0.12 * (screen - screen.mean(1, keepdims=True))  # or seams would show in SVG and PDF
        outlines, brush = polygon_of(screen), QBrush(Qt.BrushStyle.SolidPattern)
        for index, colour in enumerate(self._shaded(corners, self.surface.colours.ravel()[facets]).tolist()):
            brush.setColor(QColor.fromRgb(colour))
            qpainter.setBrush(brush)
            qpainter.drawPolygon(outlines.mid(4 * index, 4))

    def _shaded(self, corners: Floats, colours: Pixels) -> NDArray[np.int64]:
        """Each facet's mean colour, lit from above the viewer's left shoulder."""
        normals = np.cross(corners[:, 2] - corners[:, 0], corners[:, 3] - corners[:, 1])
        light = np.array([0, 0, 0.87]) - 0.4 * self._right - 0.28 * self._away
        brightness = 0.72 + 0.3 * np.maximum(normals @ light / np.linalg.norm(normals, axis=1), 0)
        shifts = np.array([16, 8, 0])
        channels = ((colours[..., None] >> shifts) & 255).mean(1) * brightness[:, None]
        return np.asarray((np.minimum(channels, 255).astype(np.int64) << shifts).sum(1))

    def _draw_walls(self, qpainter: QPainter) -> None:
        """The floor and the two far walls, ruled at the ticks."""
        (x, y), surface, theme = self._far_corner, self.surface, self._theme
        fill_with(qpainter, mixed(theme.panel, theme.border, 0.25), QPen(theme.border, 1))
        qpainter.drawPolygon(polygon_of(self._screen(_boxed([-1, 1, 1, -1], [-1, -1, 1, 1], -1))))
        lines = [_boxed(tick, [-y, y, y], [-1, -1, 1]) for tick in surface.x.place(list(surface.x.ticks))]
        lines += [_boxed([-x, x, x], tick, [-1, -1, 1]) for tick in surface.y.place(list(surface.y.ticks))]
        lines += [_boxed([-x, x, x], [y, y, -y], tick) for tick in [*surface.z.place(list(surface.z.ticks)), 1]]
        for line in lines:
            qpainter.drawPolyline(polygon_of(self._screen(line)))

    def _draw_labels(self, qpainter: QPainter) -> None:
        """Along the floor's two near edges, and up the left edge of the walls."""
        (x, y), surface = self._far_corner, self.surface
        qpainter.setPen(self._theme.muted)
        taken: list[QRectF] = []
        near_edges = _boxed([-1, 1], -y, -1), _boxed(-x, [-1, 1], -1)
        for axis, edge, outward in zip((surface.x, surface.y), near_edges, ((0, -y, 0), (-x, 0, 0)), strict=True):
            start, end = self._screen(edge)
            side = self._screen(outward) - self._centre
            self._draw_ticks(qpainter, axis, (start, end), side / np.hypot(*side), taken)
            self._draw_title(qpainter, axis, start, end)
        left = min([(-x, y), (x, -y)], key=lambda corner: float(self._right[:2] @ corner))
        bottom, top = self._screen(_boxed(*left, [-1, 1]))
        if bottom[1] - top[1] > 2 * self._line:
            raised = bottom - (0, 0.3 * self._line)  # clear of the label on the floor's corner
            self._draw_ticks(qpainter, surface.z, (raised, top), np.array([-1.0, 0]), taken)
            self._write(qpainter, surface.z.title, top - (0, 1.1 * self._line))

    def _draw_ticks(
        self, qpainter: QPainter, axis: SurfaceAxis, edge: tuple[Floats, Floats], side: Floats, taken: list[QRectF]
    ) -> None:
        """Evenly spaced labels on one side of an axis's edge, but for any that would touch a place that is `taken`."""
        (start, end), labels, boxes = edge, list(axis.ticks.values()), []
        for value, label in axis.ticks.items():
            size = np.array([qpainter.fontMetrics().horizontalAdvance(label) + 3, 0.7 * self._line])
            centre = start + (end - start) * (axis.place(value) + 1) / 2 + side * (size / 2 + 6)
            boxes.append(QRectF(*(centre - size / 2), *size))
        stride = 1
        while any(
            box.adjusted(-3, -2, 3, 2).intersects(later) for box, later in zip(boxes, boxes[stride:], strict=False)
        ):
            stride += 1
        first = labels.index("0") % stride if "0" in labels else 0
        for label, box in zip(labels[first::stride], boxes[first::stride], strict=True):
            if not any(map(box.intersects, taken)):
                self._write(qpainter, label, np.array(box.center().toTuple()))
                taken.append(box)

    def _draw_title(self, qpainter: QPainter, axis: SurfaceAxis, start: Floats, end: Floats) -> None:
        """Parallel to its edge, beyond the ticks. One that is longer than the edge would run into the other title."""
        title, width_of = axis.title, qpainter.fontMetrics().horizontalAdvance
        if width_of(title) > math.dist(start, end):
            return
        angle = math.atan2(*(end - start)[::-1])
        angle = (angle + math.pi / 2) % math.pi - math.pi / 2  # never upside down
        middle, across = (start + end) / 2, np.array([-math.sin(angle), math.cos(angle)])
        outward = math.copysign(1, across @ (middle - self._screen(_boxed(0, 0, -1))))
        with painter_state(qpainter):
            widest = max(self._line, *(1.2 * width_of(label) - self._line for label in ("", *axis.ticks.values())))
            qpainter.translate(*(middle + outward * across * (1.7 * self._line + widest * abs(math.sin(angle)))))
            qpainter.rotate(math.degrees(angle))
            self._write(qpainter, title, np.zeros(2))

    def _write(self, qpainter: QPainter, text: str, centre: Floats) -> None:
        flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextDontClip
        qpainter.drawText(QRectF(centre[0], centre[1], 0, 0), flags, text)


def _boxed(x: ArrayLike, y: ArrayLike, z: ArrayLike) -> Floats:
    """Points of the box, from coordinates that each run from −1 to 1."""
    points = np.empty((*np.broadcast(x, y, z).shape, 3))
    points[..., 0], points[..., 1], points[..., 2] = x, y, np.minimum(np.maximum(z, -1), 1) * _HALF_HEIGHT
    return points
