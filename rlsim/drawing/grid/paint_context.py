"""One picture of a grid in the making: the board's numbers, arranged by the cells that are in view."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import cast

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor

from rlsim.core.arrays import Flags, Floats, Ints
from rlsim.core.explanation import TableEntry
from rlsim.drawing.board import Board
from rlsim.drawing.colour_scale import ColourScale
from rlsim.drawing.grid.geometry import GridGeometry
from rlsim.drawing.grid.route import GreedyRoute, greedy_route
from rlsim.drawing.theme import Pixels, Theme, text_colour_on
from rlsim.drawing.visibility import visible_data
from rlsim.runs.view_state import BoardLayer, Hideable
from rlsim.worlds.grid import Grid, Tile
from rlsim.worlds.grid.tiles import Cell
from rlsim.worlds.rewards import reward_mean

SMALLEST_WITH_ARROWS = 12  # a cell's size in pixels, as are the next four
SMALLEST_WITH_WEDGES = 16
SMALLEST_WITH_TEXT = 30
_SMALLEST_WITH_Q_TEXT = {4: 52, 8: 70}  # by the number of moves
_LARGEST_IN_AN_IMAGE = 88
_MAX_DRAWN_SINGLY = 200  # more cells than this are drawn as one image
_MAX_WITH_TEXT = 700
_SHORTEST_ROUTE = 8  # moves; a shorter one is plain from the arrows, unless there is wind
_MAX_WITH_ROUTE = 10_000  # states


class GridContext:
    """Its arrays have one entry for each cell in view, row by row."""

    def __init__(self, rect: QRectF, board: Board, theme: Theme) -> None:
        self.board, self.grid, self.theme = board, cast(Grid, board.subject), theme
        self.layout = self.grid.layout
        self.geometry = GridGeometry(rect, self.layout.shape, board.view.camera, theme)
        self.shown = visible_data(board) if board.mdp else None
        self.size = self.geometry.size
        count = len(self.geometry.rows) * len(self.geometry.columns)
        self.is_image = count > _MAX_DRAWN_SINGLY and self.size < _LARGEST_IN_AN_IMAGE
        self.has_text = self.size >= SMALLEST_WITH_TEXT and (count <= _MAX_WITH_TEXT or not self.is_image)
        wants_wedges = board.view.layer is BoardLayer.Q and self.size >= SMALLEST_WITH_WEDGES
        self.has_wedges = wants_wedges and self.shown is not None and self.shown.q is not None  # one for each action
        self.has_q_text = self.has_wedges and self.has_text and self.size >= _SMALLEST_WITH_Q_TEXT[self.grid.moves]
        self.shows_terminal_values = bool(board.title and self.shown and self.shown.has_values)  # instead of rewards
        # Arrows begin and the agent stands at this offset from a cell's centre, which leaves room for the number.
        self.hub = QPointF(0, -round(max(0.11 * self.size, 5)) if self.has_text and not self.has_wedges else 0)

    @cached_property
    def scale(self) -> ColourScale:
        """That of the values. A tile whose reward lies beyond it takes the last colour, and the legend says so."""
        scale = self.shown.scale if self.shown else ColourScale()
        if Hideable.MODEL in self.board.view.hidden or self.shows_terminal_values:
            return scale
        rewards = (self._colouring_reward(tile) for tile in self.layout.tiles if not self.is_hazard(tile))
        beyond = any(abs(reward) > scale.limit * 1.001 for reward in rewards)
        return replace(scale, clipped=scale.clipped or beyond)

    def legible(self, share: float, most: float) -> float:
        """The size of a sign: a `share` of a cell, or that of small text if that is no more than `most` of one."""
        return max(share * self.size, min(11 * self.theme.scale, most * self.size), 9)

    def place_of(self, entry: TableEntry) -> QRectF | None:
        """Its cell, if that is in view and large enough to be written about."""
        if not (self.shown and self.has_text):
            return None
        cell = self.layout.cell_of(entry.state)
        return self.geometry.box(cell) if self.geometry.shows(cell) else None

    def hub_of(self, cell: Cell) -> QPointF:
        return self.geometry.box(cell).center() + self.hub

    @cached_property
    def places(self) -> Ints:
        rows, columns = self.geometry.rows, self.geometry.columns
        firsts = np.arange(rows.start, rows.stop) * self.layout.shape[1]
        return np.add.outer(firsts, np.arange(columns.start, columns.stop)).ravel()

    @cached_property
    def states(self) -> Ints:
        """−1 where there is none."""
        return self.layout.state_at[self.places]

    @cached_property
    def clear(self) -> Flags:
        """Whether the tile may be drawn."""
        return self.clear_at(self.places)

    @cached_property
    def walkable(self) -> Flags:
        """Whether the cell is in sight and its actions are the moves."""
        return np.asarray(self.clear & self.layout.each(lambda tile: tile.is_walkable, self.places))

    @cached_property
    def fills(self) -> Pixels:
        return self.fills_at(self.places)

    def clear_at(self, places: Ints) -> Flags:
        if Hideable.MODEL not in self.board.view.hidden:
            return np.ones(len(places), bool)
        seen = self.shown.model if self.shown else np.zeros(len(self.layout), bool)
        return np.asarray(np.append(seen, False)[self.layout.state_at[places]])

    def fills_at(self, places: Ints | slice) -> Pixels:
        fills = self.layout.each(self._tile_fill, places, np.uint32)
        if self.shown:
            valued = self.layout.each(self._has_value, places)
            fills[valued] = self.scale.pixels(self.shown.values[self.layout.state_at[places][valued]], self.theme)
        if Hideable.MODEL in self.board.view.hidden:
            fills[~self.clear_at(np.arange(len(self.layout.state_at))[places])] = self.theme.border.rgba()
        return fills

    def per_direction(self, per_pair: Floats | None, blank: float) -> Floats:
        """Rearrange numbers by pair into a row for each cell and a column for each move."""
        rows = np.full((len(self.places), self.grid.moves), blank)
        if self.board.mdp and per_pair is not None:
            firsts = self.board.mdp.table.first_pair[self.states[self.walkable]]
            rows[self.walkable] = per_pair[firsts[:, None] + np.arange(self.grid.moves)]
        return rows

    @cached_property
    def arrows(self) -> Floats:
        return self.per_direction(self.shown.arrows if self.shown else None, 0.0)

    @cached_property
    def has_arrow(self) -> Flags:
        """Whether the cell has an arrow."""
        return np.asarray(self.arrows.any(axis=1))

    @cached_property
    def route(self) -> GreedyRoute:
        """None is drawn across Q's numbers, on a map too fine to follow, or where it would give the model away."""
        view, mdp = self.board.view, self.board.mdp
        if not (self.shown and mdp) or self.has_wedges or view.layer in (BoardLayer.VISITS, BoardLayer.ERROR):
            return GreedyRoute()
        if mdp.state_count > _MAX_WITH_ROUTE or Hideable.MODEL in view.hidden:
            return GreedyRoute()
        route = greedy_route(mdp, self.shown.arrows)
        is_blown = route.ends and any(tile.wind for tile in self.layout.tiles)
        return route if len(route.moves) >= _SHORTEST_ROUTE or is_blown else GreedyRoute()

    @cached_property
    def on_route(self) -> Flags:
        return np.isin(self.states, [move.state for move in self.route.moves])

    @cached_property
    def costs(self) -> Floats:
        """What the cell's worst arrow loses."""
        return np.asarray(self.losses.max(axis=1))

    @cached_property
    def losses(self) -> Floats:
        return self.per_direction(self.shown.losses if self.shown else None, 0.0)

    @cached_property
    def q(self) -> Floats:
        return self.per_direction(self.shown.q if self.shown else None, np.nan)

    @cached_property
    def wedge_fills(self) -> Pixels:
        return np.where(self.walkable[:, None], self.scale.pixels(self.q, self.theme), self.fills[:, None])

    def cells(self, chosen: Flags) -> Iterator[tuple[int, Cell, QRectF]]:
        """The chosen cells, each with its index in the arrays and its box."""
        indices = np.flatnonzero(chosen)
        for index, place in zip(indices.tolist(), self.places[indices].tolist(), strict=True):
            cell = self.layout.cell(place)
            yield index, cell, self.geometry.box(cell)

    def ink(self, index: int) -> QColor:
        """The colour of what is written across a cell."""
        return self.theme.ink if self.has_wedges and self.walkable[index] else text_colour_on(int(self.fills[index]))

    def is_hazard(self, tile: Tile) -> bool:
        """Whether it is a cliff, or a pit in a world where nothing pays, so that all the values are low too."""
        costly = self._colouring_reward(tile) < min(reward_mean(self.grid.step_reward), 0)
        pays = any(each.reward is not None and reward_mean(each.reward) > 0 for each in self.layout.tiles)
        return costly and not self._has_value(tile) and (tile.jumps_on_entry or not pays)

    def _has_value(self, tile: Tile) -> bool:
        return tile.is_state and (not tile.terminal or self.grid.rewards == "in-state" or self.shows_terminal_values)

    def _tile_fill(self, tile: Tile) -> int:
        if tile.wall:
            return self.theme.wall.rgba()
        if tile.is_walkable:
            return self.theme.unknown.rgba()
        if self.is_hazard(tile):
            return self.theme.hazard.rgba()
        return int(self.scale.pixels(self._colouring_reward(tile), self.theme))

    def _colouring_reward(self, tile: Tile) -> float:
        """Where no value colours a cell, its reward does."""
        if tile.reward is None or tile.is_walkable or self.board.view.layer in (BoardLayer.VISITS, BoardLayer.ERROR):
            return 0.0
        return reward_mean(tile.reward)
