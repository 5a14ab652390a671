"""A board as its learner's network, beside the policy and the values that come of it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from rlsim.algorithms.engine.network_view import Gauge, NetworkView
from rlsim.core.explanation import TableEntry
from rlsim.core.subject import Capability
from rlsim.drawing.board import Board
from rlsim.drawing.colour_scale import ColourScale
from rlsim.drawing.continuous.painter import PhysicalView
from rlsim.drawing.continuous.visibility import VisibleFunction
from rlsim.drawing.network.activity import Activity
from rlsim.drawing.network.diagram import Diagram
from rlsim.drawing.painter import painter_for
from rlsim.drawing.primitives.maps import ABSENT, action_styles, draw_heat_map, draw_policy_map
from rlsim.drawing.primitives.margins import content_rect, draw_margins
from rlsim.drawing.primitives.markers import draw_agent
from rlsim.drawing.primitives.plane import Plane
from rlsim.drawing.primitives.shapes import fill_with, painter_state, pen, stroke_with
from rlsim.drawing.primitives.text import LEFT, draw_text, elided, text_width
from rlsim.drawing.run_forms import RunForm
from rlsim.drawing.theme import Theme
from rlsim.mdp.coordinates import action_amounts

_MAPS_SHARE, _LEAST_WIDTH = 0.29, 520  # of the picture's width; a narrower one has no room for maps
_LEAST_MAP_HEIGHT = 150
_KEY = "Squares: each unit's output over the states. Lines: weights, blue + and orange −, bright where in use."


@dataclass(eq=False)
class NetworkForm(RunForm):
    name: str
    roles: tuple[Literal["q", "policy", "value"], ...]

    def fits(self, board: Board) -> bool:
        return self._view(board) is not None

    def leads(self, board: Board) -> bool:
        """Where the world itself can be drawn beside a Q-network, nothing is lost by opening with it."""
        view = self._view(board)
        return view is not None and view.role == "q" and _scene_of(board) is not None

    def draw(self, qpainter: QPainter, rect: QRectF, board: Board, theme: Theme) -> None:
        view = self._view(board)
        assert view
        activity, size = Activity(board, view), 12 * theme.scale
        title = {"q": "The Q-network", "policy": "The policy's network", "value": "The critic's network"}[view.role]
        draw_margins(qpainter, rect, f"{title} in {activity.map.present_name}", None, theme)
        area, maps, stage = _layout(rect, board, activity, theme)
        if stage and (scene := _scene_of(board)):
            with painter_state(qpainter, stage):
                scene(stage, VisibleFunction(board), theme).draw(qpainter)
        Diagram(area, activity, theme).draw(qpainter)
        for kind, plane in maps.items():
            _draw_map(qpainter, plane, kind, activity, with_batch=kind == [*maps][-1])
        key = QRectF(rect.left() + 4, rect.bottom() - 1.5 * size, rect.width() - 8, 1.5 * size)
        draw_text(qpainter, key, _KEY, theme.muted, size, align=LEFT)
        for number, gauge in enumerate(view.gauges):
            width = key.width() / len(view.gauges)
            _draw_gauge(
                qpainter, QRectF(key.left() + number * width, key.top() - 2 * size, width, 2 * size), gauge, theme
            )

    def entry_at(self, point: QPointF, rect: QRectF, board: Board, theme: Theme) -> TableEntry | None:
        """A state of a finite world, on one of the maps."""
        view = self._view(board)
        if view and (activity := Activity(board, view)).map.places is not None:
            for plane in _layout(rect, board, activity, theme)[1].values():
                if (cell := plane.cell_at(point)) and activity.map.cells[cell] >= 0:
                    return TableEntry(int(activity.map.states[activity.map.cells[cell]]))
        return None

    def _view(self, board: Board) -> NetworkView | None:
        return next(
            (each for each in (board.snapshot.networks if board.snapshot else ()) if each.role in self.roles), None
        )


NETWORK, CRITIC = NetworkForm("network", ("q", "policy")), NetworkForm("critic", ("value",))


def _scene_of(board: Board) -> Callable[[QRectF, VisibleFunction, Theme], PhysicalView] | None:
    """What draws the moving car or cart."""
    return getattr(painter_for(board.subject), "scene", None) if board.subject.has(Capability.SIMULATOR) else None


def _layout(
    rect: QRectF, board: Board, activity: Activity, theme: Theme
) -> tuple[QRectF, dict[str, Plane], QRectF | None]:
    """The room for the layers; the maps beside them; and above those, the room for the world itself."""
    size, states, role = 12 * theme.scale, activity.map, activity.view.role
    area = content_rect(rect, theme)
    area.setRight(rect.right() - 4)
    area.setBottom(rect.bottom() - (4 if activity.view.gauges else 2) * size)
    shown = {"policy": activity.shows_policy, "values": activity.shows_values and role != "policy"}
    kinds, has_scene = [kind for kind in shown if shown[kind]], _scene_of(board) is not None
    if len(states.cells) == 1 or rect.width() < _LEAST_WIDTH * theme.scale or not (kinds or has_scene):
        return area, {}, None
    width = _MAPS_SHARE * area.width()
    fitting = max(2, int(area.height() / (_LEAST_MAP_HEIGHT * theme.scale)))
    kinds = kinds[: fitting - has_scene]
    height = min(area.height() / (len(kinds) + has_scene), width + 2 * size)
    top = area.center().y() - height * (len(kinds) + has_scene) / 2
    rooms = [
        QRectF(area.right() - width, top + number * height, width, height) for number in range(len(kinds) + has_scene)
    ]
    maps = {
        kind: Plane(room.adjusted(0, 1.6 * size, 0, 0), states.x, states.y, theme, square=states.places is not None)
        for kind, room in zip(kinds, rooms[has_scene:], strict=True)
    }
    return area.adjusted(0, 0, -width, 0), maps, rooms[0].adjusted(size, 0, 0, 0) if has_scene else None


def _draw_map(qpainter: QPainter, plane: Plane, kind: str, activity: Activity, with_batch: bool) -> None:
    theme, states, view, area = plane.theme, activity.map, activity.view, plane.area
    size, title = 12 * theme.scale, "Policy" if view.role == "q" else "Likeliest action"
    if kind == "policy":
        styles = action_styles(activity.action_names, theme, action_amounts(activity.action_names) is not None)
        draw_policy_map(qpainter, plane, np.nan_to_num(activity.on_map(activity.best), nan=ABSENT).astype(int), styles)
    else:
        values, title = activity.on_map(np.nanmax(activity.results, axis=1)), "max Q" if view.role == "q" else "V"
        draw_heat_map(qpainter, plane, values, ColourScale.covering(values), states.cells >= 0)
    stroke_with(qpainter, theme.border)
    qpainter.drawRect(area)
    plane.draw_axes(qpainter)
    line = QRectF(area.left(), area.top() - 1.6 * size, area.width(), 1.5 * size)
    if with_batch and view.batch is not None and len(view.batch):
        beside = line.adjusted(size * (text_width(title, True) + 0.6), 0, 0, 0)
        draw_text(qpainter, beside, "• last batch", theme.updated, size, align=LEFT)
        fill_with(qpainter, theme.updated, pen(theme.panel, 0.8))
        for centre in plane.centres(*states.places_of(view.batch[:128]).T) - _corner(plane, activity):
            qpainter.drawEllipse(QPointF(*centre), 0.24 * size, 0.24 * size)
    draw_text(qpainter, line, title, theme.ink, size, bold=True, align=LEFT)
    if kind == "policy" or view.role == "value":
        [centre] = plane.centres(*states.places_of(states.present).T) - _corner(plane, activity)
        draw_agent(qpainter, QPointF(*centre), 0.5 * size, theme)


def _corner(plane: Plane, activity: Activity) -> tuple[float, float]:
    """How far a marker stands from the middle of a finite world's cell, which has a number or an arrow."""
    return (0, 0) if activity.map.places is None else (0.32 * plane.cell_width, 0.32 * plane.cell_height)


def _draw_gauge(qpainter: QPainter, line: QRectF, gauge: Gauge, theme: Theme) -> None:
    size = 12 * theme.scale
    width = size * (text_width(gauge.title, True) + 0.6)
    words = line.adjusted(0, 0, -size, -0.6 * size)
    draw_text(qpainter, words, gauge.title, theme.ink, size, bold=True, align=LEFT)
    words.setLeft(words.left() + width)
    colour = theme.bad if gauge.share is None else theme.muted
    draw_text(qpainter, words, elided(gauge.text, words.width(), 0.8 * size), colour, size, align=LEFT)
    for share, fill in (1.0, theme.border), (gauge.share or 0.0, theme.accent):
        fill_with(qpainter, fill)
        qpainter.drawRoundedRect(QRectF(line.left(), words.bottom(), share * (line.width() - 2 * size), size / 4), 2, 2)
