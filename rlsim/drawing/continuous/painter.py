"""The forms that every continuous world shares: itself beside its state space, two maps, and a surface."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter

from rlsim.drawing.board import Board
from rlsim.drawing.continuous.state_map import StateMap
from rlsim.drawing.continuous.visibility import VisibleFunction
from rlsim.drawing.coordinates.picture import HEAT_MAP, MAPS, SURFACE
from rlsim.drawing.painter import WORLD, BoardPainter
from rlsim.drawing.primitives.maps import ActionStyle, action_styles, draw_action_key
from rlsim.drawing.primitives.margins import below_heading, content_rect, draw_margins
from rlsim.drawing.primitives.surface3d import OrbitCamera
from rlsim.drawing.primitives.surface_plot import SurfacePlot
from rlsim.drawing.theme import Theme
from rlsim.runs.linear.curves import linear_function
from rlsim.runs.view_state import BoardLayer, Hideable

_KEY_HEIGHT = 20


class PhysicalView(ABC):
    """The world as it would look, in a rectangle of its own."""

    def __init__(self, rect: QRectF, shown: VisibleFunction, theme: Theme) -> None:
        self.rect, self.shown, self.theme = rect, shown, theme

    @abstractmethod
    def draw(self, qpainter: QPainter) -> None: ...


class ContinuousPainter(BoardPainter):
    layers: tuple[BoardLayer, ...] = BoardLayer.VALUES, BoardLayer.EXACT, BoardLayer.ERROR
    forms = WORLD, MAPS, SURFACE
    values_form = HEAT_MAP
    exact_title = "Reference"
    scene: Callable[[QRectF, VisibleFunction, Theme], PhysicalView] | None = None  # none if the map shows the world
    stretch = 1.5  # of a map's longer side

    def aspect(self, board: Board) -> float:
        return {SURFACE: 1.35, MAPS: 2.1}.get(board.view.form, 2.2 if self.scene else 1.2)

    def colour_limit(self, board: Board) -> float | None:
        shown = VisibleFunction(board)
        return shown.scale.limit if shown.shows_values else None

    def shows_answer(self, board: Board) -> bool:
        return board.reference is not None and VisibleFunction(board).is_reference

    def draw_landmarks(self, qpainter: QPainter, state_map: StateMap, board: Board) -> None:
        """What belongs to the world on a map of its states, such as the goal."""

    def picture(self, rect: QRectF, board: Board, theme: Theme) -> "ContinuousPicture":
        return ContinuousPicture(self, rect, board, theme)

    def _draw(self, qpainter: QPainter, rect: QRectF, board: Board, theme: Theme) -> None:
        qpainter.setClipRect(rect, Qt.ClipOperation.IntersectClip)
        self.picture(rect, board, theme).draw(qpainter)


class ContinuousPicture:
    def __init__(self, painter: ContinuousPainter, rect: QRectF, board: Board, theme: Theme) -> None:
        self._painter, self._rect, self._board, self._theme = painter, rect, board, theme
        self.shown, form = VisibleFunction(board), board.view.form
        self.form = form if form in (MAPS, HEAT_MAP, SURFACE) else WORLD
        self._body = (below_heading if self.form == SURFACE else content_rect)(rect, theme)

    @cached_property
    def scene(self) -> PhysicalView | None:
        make = self._painter.scene if self.form == WORLD else None
        return make(self._halves()[0], self.shown, self._theme) if make else None

    @cached_property
    def maps(self) -> list[StateMap]:
        """The first has the values, and a second one the policy."""
        rooms = self._halves() if self.form == MAPS else self._halves()[1:] if self.scene else [self._body]
        rooms = [room.adjusted(0, 4, 0, 0) for room in rooms if self.form != SURFACE]
        return [StateMap(room, self.shown, self._theme, self._painter.stretch) for room in rooms]

    def draw(self, qpainter: QPainter) -> None:
        shown, theme = self.shown, self._theme
        has_legend = self.form != SURFACE and shown.shows_values
        draw_margins(qpainter, self._rect, self._heading(), shown.scale if has_legend else None, theme)
        if self.form == SURFACE:
            self._surface().draw(qpainter)
            return
        if self.scene:
            self.scene.draw(qpainter)
        self.maps[0].draw_values(qpainter)
        if self.form == MAPS:
            styles, body = action_styles(shown.world.action_names, theme), self._body
            self.maps[1].draw_policy(qpainter, styles)
            key = QRectF(self._halves()[1].left(), body.bottom(), self._halves()[1].width(), 0)
            styles.append(ActionStyle("tied", theme.unknown))
            draw_action_key(qpainter, key.adjusted(0, -_KEY_HEIGHT * theme.scale, 0, 0), styles, theme)
        for state_map in self.maps:
            self._draw_over(qpainter, state_map)

    def _draw_over(self, qpainter: QPainter, state_map: StateMap) -> None:
        shown, theme, snapshot = self.shown, self._theme, self._board.snapshot
        state_map.draw_frame(qpainter)
        self._painter.draw_landmarks(qpainter, state_map, self._board)
        if self.form == WORLD:
            state_map.draw_arrows(qpainter)
        updated = self._updated_point()
        if updated is not None and state_map is self.maps[0] and (function := linear_function(snapshot)):
            state_map.draw_tiles(qpainter, function.features, updated)
        state_map.draw_trail(qpainter)
        if updated is not None:
            state_map.draw_dot(qpainter, updated, theme.updated, 4.5)
        if len(shown.trail) and not self._board.still:
            state_map.draw_dot(qpainter, shown.state, theme.ink, 5.5)

    def _updated_point(self) -> np.ndarray | None:
        snapshot, explanation = self._board.snapshot, self._board.explanation
        if self._board.still or self.shown.is_reference or not (snapshot and explanation and explanation.equation):
            return None
        return snapshot.updated_observation

    def _heading(self) -> str:
        shown = self.shown
        title = shown.title
        if self._is_cost and shown.shows_values:
            title = title.replace("Reference V*", "Reference cost to go").replace(" V", " cost to go, −V")
        tiled = (function := linear_function(self._board.snapshot)) and function.features.name in ("tiles", "groups")
        lit = "green: the active tiles" if tiled and self.maps and self._updated_point() is not None else ""
        return "  ·  ".join(filter(None, [title, shown.held and f"at {shown.held}", lit]))

    @property
    def _is_cost(self) -> bool:
        return self.form == SURFACE and self.shown.world.costly_steps and not self.shown.is_error

    def _surface(self) -> SurfacePlot:
        """A cost to go rises from the floor, and keeps the colour of its value."""
        shown, sign = self.shown, -1 if self._is_cost else 1
        scale, camera = replace(shown.scale, limit=sign * shown.scale.limit), OrbitCamera.of(self._board.view.camera)
        return SurfacePlot(self._body, *shown.plane_axes, sign * shown.field.values + 0.0, scale, camera, self._theme)

    def _halves(self) -> list[QRectF]:
        """Side by side, or one above the other in a tall picture."""
        body = self._body.adjusted(0, 0, 0, -_KEY_HEIGHT * self._theme.scale if self.form == MAPS else 0)
        if body.width() > 1.15 * body.height():
            half = body.width() / 2
            return [body.adjusted(0, 0, -half - 4, 0), body.adjusted(half + 4, 0, 0, 0)]
        upper = body.height() * (0.5 if self.form == MAPS else 0.4)
        return [body.adjusted(0, 0, 0, upper - body.height()), body.adjusted(0, upper, 0, 0)]


def hides_model(board: Board) -> bool:
    return Hideable.MODEL in board.view.hidden
