"""A board as its learner's network, beside the policy and the values that come of it."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from rlsim.algorithms.engine.network_view import Gauge, NetworkView
from rlsim.core.explanation import TableEntry
from rlsim.drawing.board import Board
from rlsim.drawing.colour_scale import ColourScale
from rlsim.drawing.network.activity import Activity
from rlsim.drawing.network.diagram import Diagram
from rlsim.drawing.primitives.maps import ABSENT, action_styles, draw_heat_map, draw_policy_map
from rlsim.drawing.primitives.margins import content_rect, draw_margins
from rlsim.drawing.primitives.markers import draw_agent
from rlsim.drawing.primitives.plane import Plane
from rlsim.drawing.primitives.shapes import fill_with, pen, stroke_with
from rlsim.drawing.primitives.text import LEFT, draw_text, elided, text_width
from rlsim.drawing.run_forms import RunForm
from rlsim.drawing.theme import Theme
from rlsim.mdp.coordinates import action_amounts

_MAPS_SHARE, _LEAST_WIDTH = 0.29, 520  # of the picture's width; a narrower one has no room for maps
_KEY = "Squares: each unit's output over the states. Lines: weights, blue + and orange −, bright where in use."


@dataclass(eq=False)
class NetworkForm(RunForm):
    name: str
    roles: tuple[Literal["q", "policy", "value"], ...]

    def fits(self, board: Board) -> bool:
        return self._view(board) is not None

    def draw(self, qpainter: QPainter, rect: QRectF, board: Board, theme: Theme) -> None:
        view = self._view(board)
        assert view
        activity, size = Activity(board, view), 12 * theme.scale
        title = {"q": "The Q-network", "policy": "The policy's network", "value": "The critic's network"}[view.role]
        draw_margins(qpainter, rect, f"{title} in {activity.map.present_name}", None, theme)
        area, maps = _layout(rect, activity, theme)
        Diagram(area, activity, theme).draw(qpainter)
        for kind, plane in maps.items():
            _draw_map(qpainter, plane, kind, activity)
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
            for plane in _layout(rect, activity, theme)[1].values():
                if (cell := plane.cell_at(point)) and activity.map.cells[cell] >= 0:
                    return TableEntry(int(activity.map.states[activity.map.cells[cell]]))
        return None

    def _view(self, board: Board) -> NetworkView | None:
        return next(
            (each for each in (board.snapshot.networks if board.snapshot else ()) if each.role in self.roles), None
        )


NETWORK, CRITIC = NetworkForm("network", ("q", "policy")), NetworkForm("critic", ("value",))


def _layout(rect: QRectF, activity: Activity, theme: Theme) -> tuple[QRectF, dict[str, Plane]]:
    """The room for the layers, and the maps beside them."""
    size, states, role = 12 * theme.scale, activity.map, activity.view.role
    area = content_rect(rect, theme)
    area.setRight(rect.right() - 4)
    area.setBottom(rect.bottom() - (4 if activity.view.gauges else 2) * size)
    shown = {"policy": activity.shows_policy, "values": activity.shows_values and role != "policy"}
    kinds = [kind for kind in shown if shown[kind]]
    if not kinds or len(states.cells) == 1 or rect.width() < _LEAST_WIDTH * theme.scale:
        return area, {}
    width = _MAPS_SHARE * area.width()
    height = min(area.height() / len(kinds), width + 2 * size)
    top, maps = area.center().y() - height * len(kinds) / 2, {}
    for number, kind in enumerate(kinds):
        room = QRectF(area.right() - width, top + number * height + 1.6 * size, width, height - 1.6 * size)
        maps[kind] = Plane(room, states.x, states.y, theme, square=states.places is not None)
    return area.adjusted(0, 0, -width, 0), maps


def _draw_map(qpainter: QPainter, plane: Plane, kind: str, activity: Activity) -> None:
    theme, states, view, area = plane.theme, activity.map, activity.view, plane.area
    size, title = 12 * theme.scale, "Greedy action" if view.role == "q" else "Likeliest action"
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
    if kind == "values" and view.batch is not None and len(view.batch):
        draw_text(qpainter, line.adjusted(4.2 * size, 0, 0, 0), "• the last batch", theme.updated, size, align=LEFT)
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
