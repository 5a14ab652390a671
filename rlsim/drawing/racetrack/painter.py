"""The track twice over: with its values and the car, and with trajectories of the policy."""

import math
from dataclasses import replace
from functools import cached_property
from typing import Any, cast

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from rlsim.core.arrays import Floats, Ints
from rlsim.core.explanation import TableEntry
from rlsim.drawing.board import Board
from rlsim.drawing.colour_scale import ColourScale
from rlsim.drawing.coordinates.painter import CoordinatesPainter
from rlsim.drawing.coordinates.picture import MAPS, draw_rings
from rlsim.drawing.graph.painter import TABLE
from rlsim.drawing.primitives.margins import content_rect, draw_margins
from rlsim.drawing.primitives.markers import draw_badge
from rlsim.drawing.primitives.plane import Plane, PlaneAxis
from rlsim.drawing.primitives.shapes import box_at, draw_arrow, fill_with, inset, painter_state, pen
from rlsim.drawing.primitives.text import draw_text
from rlsim.drawing.theme import LIGHT, Theme, mixed
from rlsim.drawing.trajectories import draw_trajectories, sampled_trajectories
from rlsim.drawing.visibility import visible_data
from rlsim.runs.view_state import BoardLayer
from rlsim.worlds.recipes.racetrack import FINISH, OFF_TRACK, START

TRACK_FORM = "track"

_TRAJECTORIES = 4  # unless the view asks for another number
_CAPTION_HEIGHT = 22


class RacetrackPainter(CoordinatesPainter):
    forms = TRACK_FORM, MAPS, TABLE
    draws_trajectories = True

    def forms_for(self, board: Board) -> tuple[str, ...]:
        return self.forms

    def _draw(self, qpainter: QPainter, rect: QRectF, board: Board, theme: Theme) -> None:
        if self.form_of(board) == TRACK_FORM:
            TrackPicture(rect, board, theme).draw(qpainter)
        else:
            super()._draw(qpainter, rect, board, theme)

    def entry_at(self, point: QPointF, rect: QRectF, board: Board, theme: Theme = LIGHT) -> TableEntry | None:
        if self.form_of(board) == TRACK_FORM:
            return TrackPicture(rect, board, theme).entry_at(point)
        return super().entry_at(point, rect, board, theme)


class TrackPicture:
    """The subject's track may be newer than the table, while an edit is being solved."""

    def __init__(self, rect: QRectF, board: Board, theme: Theme) -> None:
        self.rect, self.board, self.theme = rect, board, theme
        self.tiles = np.array([list(row) for row in cast(Any, board.subject).track])
        rows, columns = self.tiles.shape
        body = content_rect(rect, theme)
        width, height = body.width(), body.height()
        if min(width / 2 / columns, height / rows) >= min(width / columns, height / 2 / rows):
            rooms = body.adjusted(0, 0, -width / 2, 0), body.adjusted(width / 2, 0, 0, 0)
        else:
            rooms = body.adjusted(0, 0, 0, -height / 2), body.adjusted(0, height / 2, 0, 0)
        x, y = PlaneAxis("", np.arange(float(columns))), PlaneAxis("", np.arange(float(rows))[::-1])
        self.planes = [Plane(room, x, y, theme) for room in rooms]
        for plane, room in zip(self.planes, rooms, strict=True):
            plane.fit(inset(room, 6).adjusted(0, _CAPTION_HEIGHT * theme.scale, 0, 0), stretch=1)

    def draw(self, qpainter: QPainter) -> None:
        board, theme, (left, right) = self.board, self.theme, self.planes
        shown = visible_data(board) if board.mdp else None
        draw_margins(qpainter, self.rect, shown.title if shown else "", self._scale if shown else None, theme)
        road = np.where(self.tiles == OFF_TRACK, mixed(theme.panel, theme.wall, 0.55).rgba(), theme.zero.rgba())
        coloured = np.where(self.tiles == OFF_TRACK, road, theme.unknown.rgba())  # no car reaches some cells
        if shown:
            states = self._cell_states
            coloured[states >= 0] = self._scale.pixels(self._cell_numbers[states >= 0], theme)
        speed = "At the usual speed" if shown and self._visits is not None else "At the best speed"
        captions = {BoardLayer.VISITS: "At all speeds", BoardLayer.ERROR: "The largest at any speed"}
        self._draw_track(qpainter, left, coloured, captions.get(board.view.layer, speed))
        self._draw_track(qpainter, right, road, "Trajectories of the policy")
        if board.mdp:
            episodes = sampled_trajectories(board, board.view.trajectories or _TRAJECTORIES)
            draw_trajectories(qpainter, list(map(self._stretches, episodes)), right.cell_size, theme)
            draw_rings(qpainter, board, lambda entry: self._cell(left, *self._cars[entry.state, :2]), theme)
            self._draw_car(qpainter)

    def cell_at(self, point: QPointF) -> tuple[int, int] | None:
        """The track's row and column, in either picture of it."""
        cell = next(filter(None, (plane.cell_at(point) for plane in self.planes)), None)
        return cell and (len(self.tiles) - 1 - cell[0], cell[1])

    def entry_at(self, point: QPointF) -> TableEntry | None:
        cell = self.cell_at(point) if self.board.mdp else None
        return TableEntry(int(self._cell_states[cell])) if cell and self._cell_states[cell] >= 0 else None

    @cached_property
    def _cars(self) -> Ints:
        """Per state: the row, the column and the two speeds."""
        coordinates = self.board.mdp.coordinates if self.board.mdp else None
        assert coordinates
        return coordinates.points.astype(int)

    @cached_property
    def _visits(self) -> Ints | None:
        """Per state, if the values are a learner's. Its highest ones are those of the speeds that it knows least."""
        shown, snapshot = visible_data(self.board), self.board.snapshot
        is_learned = shown.has_tables and shown.layer in (BoardLayer.VALUES, BoardLayer.Q)
        is_sampled = is_learned and snapshot and snapshot.setup.choice.algorithm.from_experience
        return snapshot.tables.visits if is_sampled and snapshot and snapshot.tables else None

    @cached_property
    def _cell_states(self) -> Ints:
        """Per cell: the state there with the most visits or the largest number, or −1."""
        shown, (rows, columns) = visible_data(self.board), self._cars[:, :2].T
        numbers = np.abs(shown.values) if shown.layer is BoardLayer.ERROR else shown.values
        numbers = numbers if self._visits is None else np.where(np.isnan(numbers), np.nan, self._visits)
        order = np.argsort(np.nan_to_num(numbers, nan=-np.inf))
        order = order[(rows[order] < len(self.tiles)) & (columns[order] < self.tiles.shape[1])]
        states = np.full(self.tiles.shape, -1)
        states[rows[order], columns[order]] = order
        return np.where(np.isin(self.tiles, [OFF_TRACK, FINISH]), -1, states)

    @cached_property
    def _cell_numbers(self) -> Floats:
        shown = visible_data(self.board)
        if shown.layer is not BoardLayer.VISITS:
            return np.asarray(shown.values[self._cell_states])
        edges = [np.arange(side + 1) - 0.5 for side in self.tiles.shape]
        return np.asarray(np.histogramdd(self._cars[:, :2], edges, weights=shown.values)[0])

    @cached_property
    def _scale(self) -> ColourScale:
        """A few terrible early estimates must not wash out all the others."""
        scale, numbers = visible_data(self.board).scale, self._cell_numbers[self._cell_states >= 0]
        sizes = np.abs(numbers[np.isfinite(numbers)])
        if self.board.colour_limit or not sizes.size:
            return scale
        fitted = ColourScale.covering(
            sizes if scale.counts else sizes[sizes <= 3 * np.median(sizes)], counts=scale.counts
        )
        return replace(fitted, clipped=bool(sizes.max() > fitted.limit * 1.001))

    def _cell(self, plane: Plane, row: float, column: float) -> QRectF:
        return plane.cell(len(self.tiles) - 1 - row, column)

    def _draw_track(self, qpainter: QPainter, plane: Plane, pixels: np.ndarray, caption: str) -> None:
        theme, height = self.theme, _CAPTION_HEIGHT * self.theme.scale
        plane.fill(qpainter, pixels[::-1])
        for row, column in np.argwhere(self.tiles == FINISH).tolist():  # a chequered flag
            cell = self._cell(plane, row, column)
            qpainter.fillRect(cell, theme.panel)
            for corner in cell.topLeft(), cell.center():
                qpainter.fillRect(QRectF(corner, cell.size() / 2), theme.ink)
        for row, column in np.argwhere(self.tiles == START).tolist():
            cell = self._cell(plane, row, column)
            qpainter.fillRect(cell.adjusted(0, 0.7 * cell.height(), 0, 0), theme.good)
        above = QPointF(plane.area.center().x(), plane.area.top() - height / 2)
        draw_text(qpainter, box_at(above, plane.area.width() + 60, height), caption, theme.ink, 13 * theme.scale, True)

    def _stretches(self, states: list[int]) -> list[Floats]:
        """A car that has left the track is back on the starting line with no speed, which begins a new stretch."""
        cars = self._cars[states]
        points = self.planes[1].centres(len(self.tiles) - 1 - cars[:, 0], cars[:, 1])
        is_still = cars[:, 2] + cars[:, 3] == 0
        return np.split(points, 1 + np.flatnonzero(is_still[1:] & (cars[1:] != cars[:-1]).any(axis=1)))

    def _draw_car(self, qpainter: QPainter) -> None:
        """The arrow reaches as far as the car would go in one step."""
        snapshot, plane, theme = self.board.snapshot, self.planes[0], self.theme
        if snapshot is None or snapshot.agent is None or self.board.still:
            return
        row, column, up, right = self._cars[snapshot.agent].tolist()
        behind = 1 - self.board.motion
        centre, size = self._cell(plane, row + behind * up, column - behind * right).center(), max(plane.cell_size, 9)
        draw_arrow(qpainter, centre, centre + QPointF(right, -up) * plane.cell_size, theme.ink, max(0.16 * size, 2))
        with painter_state(qpainter):
            qpainter.translate(centre)
            qpainter.rotate(math.degrees(math.atan2(right, up)))
            fill_with(qpainter, theme.accent, pen(theme.panel, 1.2))
            qpainter.drawRoundedRect(box_at(QPointF(), 0.85 * size, 1.4 * size), 0.3 * size, 0.3 * size)
            qpainter.fillRect(box_at(QPointF(0, -0.2 * size), 0.55 * size, 0.25 * size), theme.panel)
        corner = plane.area.bottomRight() - QPointF(48, 14) * theme.scale
        draw_badge(qpainter, corner, f"speed ↑{up} →{right}", theme.accent, 12 * theme.scale)
