"""Dragging a continuous world's handles, driving its agent with the keys, and turning its surface."""

from collections.abc import Callable
from typing import Any, NamedTuple, cast

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter

from rlsim.core.arrays import Floats
from rlsim.core.explanation import format_number
from rlsim.drawing.board import Board
from rlsim.drawing.continuous.painter import ContinuousPainter, ContinuousPicture
from rlsim.drawing.coordinates.picture import SURFACE
from rlsim.drawing.linear.features import FEATURES
from rlsim.drawing.primitives.shapes import fill_with, pen
from rlsim.drawing.primitives.surface3d import OrbitCamera
from rlsim.drawing.run_forms import shown_run_form
from rlsim.gui.canvases.canvas import ARROWS, Canvas, Key
from rlsim.gui.session.session import Session

_REACH = 12  # pixels from a handle, at text scale 1


class Handle(NamedTuple):
    """Something to drag. `keys` gives the world's keys with the handle at a point of the screen."""

    edit: str  # its tooltip, and the name of its undo step
    centre: QPointF
    keys: Callable[[QPointF], dict[str, Any]]


class ContinuousCanvas(Canvas):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._dragged: Handle | None = None
        self._pointer = self._grip = QPointF()
        self.setMouseTracking(True)

    @property
    def picture(self) -> ContinuousPicture:
        return self._picture_of(self.area, self.board)

    def handles(self, picture: ContinuousPicture) -> list[Handle]:
        """Those that the picture has in sight."""
        return []

    def handle_at(self, point: QPointF) -> Handle | None:
        near = (each for each in self.handles(self.picture) if _distance(each, point) < _REACH * self.theme.scale)
        return min(near, key=lambda each: _distance(each, point), default=None)

    def start_drag(self, handle: Handle | None, point: QPointF) -> None:
        self._dragged, self._pointer = handle, point
        self._grip = handle.centre - point if handle else QPointF()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        is_left = event.button() == Qt.MouseButton.LeftButton
        self.start_drag(self.handle_at(event.position()) if is_left else None, event.position())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        moved, self._pointer = event.position() - self._pointer, event.position()
        if not event.buttons() & Qt.MouseButton.LeftButton:
            can_drag = self.handle_at(event.position()) or self.board.view.form == SURFACE
            self.setCursor(Qt.CursorShape.OpenHandCursor if can_drag else Qt.CursorShape.ArrowCursor)
        elif self._dragged:
            self.change(self._dragged.edit, **self._dragged.keys(event.position() + self._grip))
        elif self.board.view.form == SURFACE:
            self.move_camera(**OrbitCamera.of(self.board.view.camera).dragged(moved)._asdict())

    def pick(self, event: QMouseEvent) -> None:
        """A click on the map of the features chooses the point whose features are shown."""
        if shown_run_form(self.board) is FEATURES:
            picture = self._picture_of(*FEATURES.world_part(self.area, self.board))
            point, camera = _point_at(picture, event.position()), self.session.view.camera
            kept = {key: value for key, value in camera.items() if key not in picture.shown.ranges}
            picked = {} if point is None else dict(zip(picture.shown.ranges, point.tolist(), strict=True))
            self.session.change_view(camera=kept | picked)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """A key that is held down repeats its action."""
        names = self.subject.action_names
        keys = dict(zip(range(Key.Key_1, Key.Key_9), names, strict=False)) | {Key.Key_Down: "coast"}
        action = (keys | {key: name for key, name in ARROWS.items() if name in names}).get(event.key(), "")
        if action in names and self.board.snapshot:
            self.session.run.drive(action)
        else:
            super().keyPressEvent(event)

    def tooltip(self, point: QPointF) -> str:
        if handle := self.handle_at(point):
            return f"Drag to {handle.edit.lower()}."
        picture = self.picture
        if (state := _point_at(picture, point)) is None:
            return ""
        shown, lines = picture.shown, []
        lines.append(", ".join(f"{axis} {format_number(x)}" for axis, x in zip(shown.ranges, state, strict=True)))
        if shown.function and shown.shows_values and not self.board.predicting:
            whose, q = "Reference" if shown.is_reference else "Learned", shown.function.action_values(state[None])
            lines.append(f"{whose} V = {format_number(shown.function.values(state[None])[0])}")
            if q is not None and shown.shows_actions:
                pairs = zip(shown.world.action_names, q[0].tolist(), strict=True)
                lines += [f"{whose} Q of {name} = {format_number(value)}" for name, value in pairs]
        return "\n".join(lines)

    def draw_overlay(self, qpainter: QPainter) -> None:
        if self.underMouse():
            fill_with(qpainter, self.theme.panel, pen(self.theme.accent, 2))
            for handle in self.handles(self.picture):
                qpainter.drawEllipse(handle.centre, 4.5 * self.theme.scale, 4.5 * self.theme.scale)

    def enterEvent(self, event: object) -> None:
        self.update()

    def leaveEvent(self, event: object) -> None:
        self.update()

    def _picture_of(self, rect: QRectF, board: Board) -> ContinuousPicture:
        return cast(ContinuousPainter, self.painter).picture(rect, board, self.theme)


def within(value: float, low: float, high: float) -> float:
    """A dragged number, kept to its range and to two decimals."""
    return round(min(max(value, low), high), 2) + 0.0


def _distance(handle: Handle, point: QPointF) -> float:
    return QLineF(handle.centre, point).length()


def _point_at(picture: ContinuousPicture, point: QPointF) -> Floats | None:
    under = (each for each in picture.maps if each.plane.area.contains(point))
    return next((picture.shown.point_at(*each.coordinates(point)) for each in under), None)
