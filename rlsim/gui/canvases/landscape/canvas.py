"""Drag the start, shape hills and wells, move data points, and look around."""

import math
from collections.abc import Callable, Sequence

import numpy as np
from PySide6.QtCore import QEvent, QPointF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QWheelEvent

from rlsim.core.arrays import Floats
from rlsim.core.explanation import format_number
from rlsim.core.rounding import significant
from rlsim.core.tuples import spliced
from rlsim.drawing.landscape.contour_map import LossGrid
from rlsim.drawing.landscape.layout import HELD_DATA_BOUNDS, ZOOM_RANGE, LandscapeLayout, RaceContext, Viewport
from rlsim.drawing.landscape.painter import camera_of
from rlsim.drawing.primitives.shapes import box_at, nearest_in, stroke_with
from rlsim.drawing.primitives.text import draw_text
from rlsim.gui.canvases.canvas import NUDGES, ZOOMS, Canvas, wheel_zoom
from rlsim.gui.session.session import Session
from rlsim.optimization.landscapes.edits import with_hill, with_points
from rlsim.optimization.landscapes.loss import LandscapeLoss
from rlsim.optimization.landscapes.model import Hill, Point
from rlsim.runs.race.paths import start_of

Drag = Callable[[QPointF], None]

_REACH = 12  # pixels, within which a press takes hold of something
_NEW_HILL_WIDTH = 36  # pixels
_NEEDING_A_RACE = {
    QEvent.Type[name] for name in ("Paint", "MouseButtonPress", "MouseButtonDblClick", "Wheel", "KeyPress", "ToolTip")
}


class LandscapeCanvas(Canvas):
    hillChosen = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.tool = "move"
        self._hill = -1
        self._drag: Drag | None = None
        self.setAccessibleDescription("Arrow keys move the start, plus and minus zoom, and Home shows it all again.")

    @property
    def parts(self) -> LandscapeLayout:
        return LandscapeLayout.of(self.area, self.board, self.theme)

    @property
    def hill(self) -> int | None:
        """The hill or well that was last touched."""
        return self._hill if 0 <= self._hill < len(self.subject.hills) else None

    def show_all(self) -> None:
        self.move_camera(zoom=1, x=0, y=0)

    def event(self, event: QEvent) -> bool:
        # Until the worker has sent the race, the painter would work one out itself, and hold up the window.
        if event.type() in _NEEDING_A_RACE and self.board.snapshot is None:
            return False
        return super().event(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        place, parts, left = event.position(), self.parts, event.button() == Qt.MouseButton.LeftButton
        with self.session.reporting():
            if parts.data and parts.data.rect.contains(place):
                self._drag = self._press_data(parts.data, place) if left else None
            elif self._is_surface:
                self._drag = self._rotating(place)
            elif parts.map.rect.contains(place):
                edits = left and self.tool != "pan"
                self._drag = self._press_map(parts.map, place) if edits else self._panning(parts.map, place)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._drag:
            with self.session.reporting():
                self._drag(event.position())

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._drag, camera = None, self.session.view.camera
        if HELD_DATA_BOUNDS[0] in camera:
            self.session.change_view(camera={key: camera[key] for key in camera if key not in HELD_DATA_BOUNDS})

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._zoom(wheel_zoom(event), event.position())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, viewport = Qt.Key(event.key()), self.parts.map
        if key in NUDGES and self._is_surface:
            self._rotating(QPointF())(QPointF(*NUDGES[key]) * 16)
        elif key in NUDGES:
            start = viewport.pixel(start_of(self.subject, self.session.options.seed))
            self._move_start(viewport, start + QPointF(*NUDGES[key]) * 4)
        elif ZOOMS.get(key):
            self._zoom(ZOOMS[key], viewport.rect.center())
        elif key in ZOOMS:
            self.show_all()
        else:
            super().keyPressEvent(event)

    def tooltip(self, point: QPointF) -> str:
        viewport, landscape = self.parts.map, RaceContext.of(self.board).landscape
        if self._is_surface or not viewport.rect.contains(point):
            return ""
        where = viewport.point(point)
        loss, (by_x, by_y) = LandscapeLoss.of(landscape).at(where)
        coordinates = zip(landscape.axes, where, strict=True)
        place = ", ".join(f"{axis} = {format_number(value, 6)}" for axis, value in coordinates)
        slope = "" if math.isnan(loss) else f"\ngradient ({format_number(by_x)}, {format_number(by_y)})"
        return f"{place}\nloss {format_number(loss)}{slope}"

    def draw_overlay(self, qpainter: QPainter) -> None:
        """A handle on each hill and well, and the width of the one last touched."""
        if self._is_surface or not self.subject.hills:
            return
        viewport = self.parts.map
        qpainter.setClipRect(viewport.rect)
        for index, hill in enumerate(self.subject.hills):
            centre, colour = viewport.pixel((hill.x, hill.y)), self.theme.muted
            if index == self.hill:
                colour, radius = self.theme.accent, min(hill.width * viewport.scale[0], self.width())
                stroke_with(qpainter, colour, dashed=True)
                qpainter.drawEllipse(centre, radius, radius)
            stroke_with(qpainter, colour, 1.5)
            qpainter.drawEllipse(centre, _REACH, _REACH)
            sign = box_at(centre + QPointF(1.3, -1.3) * _REACH, 2 * _REACH, 2 * _REACH)
            draw_text(qpainter, sign, "+" if hill.height > 0 else "−", colour, 13, bold=True)

    @property
    def _is_surface(self) -> bool:
        return self.board.view.form == "surface"

    def _press_map(self, viewport: Viewport, place: QPointF) -> Drag | None:
        hit = _nearest(viewport, [(hill.x, hill.y) for hill in self.subject.hills], place)
        if self.tool == "erase":
            if hit is not None:
                self.change("Erase hill", hills=spliced(self.subject.hills, hit))
            return None
        if hit is not None:
            self._choose_hill(hit)
            return lambda to: self._shape_hill(hit, "Move hill", **dict(zip("xy", viewport.point(to), strict=True)))
        if self.tool in ("hill", "well"):
            return self._add_hill(viewport, place)
        self._move_start(viewport, place)
        return lambda to: self._move_start(viewport, nearest_in(viewport.rect, to))

    def _move_start(self, viewport: Viewport, to: QPointF) -> None:
        self.change("Move start", start=viewport.point(to))

    def _add_hill(self, viewport: Viewport, place: QPointF) -> Drag:
        """Adds a hill or well that is tall enough to matter there. The drag sets its width."""
        (x, y), index, text = viewport.point(place), len(self.subject.hills), f"Add {self.tool}"
        width = significant(_NEW_HILL_WIDTH / viewport.scale[0], 2)
        bounds = x - width, x + width, y - width, y + width
        around = LossGrid.of(LandscapeLoss.of(self.subject), bounds, 64, 1).defined
        height = significant(1.5 * np.ptp(around) or 1 if len(around) else 1, 2) * (1 if self.tool == "hill" else -1)
        hill = Hill.checked({"x": x, "y": y, "height": height, "width": width})
        self.edit(self.subject.changed(hills=(*self.subject.hills, hill)), text)
        self._choose_hill(index)

        def widen(to: QPointF) -> None:
            if (reach := math.hypot(to.x() - place.x(), to.y() - place.y())) > _REACH:
                self._shape_hill(index, text, width=significant(reach / viewport.scale[0], 2))

        return widen

    def _shape_hill(self, index: int, text: str, **keys: float) -> None:
        self.edit(with_hill(self.subject, index, **keys), text)

    def _choose_hill(self, index: int) -> None:
        self._hill = index
        self.hillChosen.emit()
        self.update()

    def _press_data(self, viewport: Viewport, place: QPointF) -> Drag | None:
        points = self.subject.data.points if self.subject.data else ()
        hit = _nearest(viewport, points, place)
        if self.tool == "erase" and hit is not None:
            self.edit(with_points(self.subject, hit), "Erase point")
        if self.tool == "erase" or (hit is None and self.tool != "point"):
            return None
        index, text = (len(points), "Add point") if hit is None else (hit, "Move point")
        # Otherwise the axes would follow the outermost point, and it would slide from under the pointer.
        self.move_camera(**dict(zip(HELD_DATA_BOUNDS, viewport.bounds, strict=True)))

        def put(to: QPointF) -> None:
            self.edit(with_points(self.subject, index, viewport.point(nearest_in(viewport.rect, to))), text)

        if hit is None:
            put(place)
        return put

    def _panning(self, viewport: Viewport, held: QPointF) -> Drag:
        before = self._pan()
        return lambda to: self._pan_to(before - np.array([to.x() - held.x(), to.y() - held.y()]) / viewport.scale)

    def _rotating(self, held: QPointF) -> Drag:
        camera = camera_of(self.session.view.camera)
        return lambda to: self.move_camera(**camera.dragged(to - held)._asdict())

    def _zoom(self, factor: float, about: QPointF) -> None:
        viewport, before = self.parts.map, self.session.view.camera.get("zoom", 1)
        zoom = min(max(before * factor, ZOOM_RANGE[0]), ZOOM_RANGE[1])
        offset = QPointF() if self._is_surface else about - viewport.rect.center()
        self._pan_to(self._pan() + np.array([offset.x(), offset.y()]) / viewport.scale * (1 - before / zoom), zoom=zoom)

    def _pan(self) -> Floats:
        return np.array([self.session.view.camera.get(axis, 0) for axis in "xy"], float)

    def _pan_to(self, pan: Floats, **more: float) -> None:
        self.move_camera(x=float(pan[0]), y=float(pan[1]), **more)


def _nearest(viewport: Viewport, points: Sequence[Point], place: QPointF) -> int | None:
    distances = np.hypot(*(viewport.pixels(np.reshape(points, (-1, 2))) - (place.x(), place.y())).T)
    return int(distances.argmin()) if (distances < _REACH).any() else None
