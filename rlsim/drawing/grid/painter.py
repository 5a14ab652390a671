"""Draws a grid: the order of its layers, and the row and column numbers, legend and caption around it."""

from typing import cast

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter

from rlsim.core.explanation import TableEntry
from rlsim.drawing.board import Board
from rlsim.drawing.grid import cells, overlays, raster, tiles
from rlsim.drawing.grid.cells import INFINITY_LABELS
from rlsim.drawing.grid.paint_context import GridContext
from rlsim.drawing.grid.thin_walls import draw_thin_walls
from rlsim.drawing.painter import BoardPainter
from rlsim.drawing.primitives.axis_ticks import label_stride
from rlsim.drawing.primitives.margins import HORIZONTAL_LEGEND_HEIGHT, LEGEND_WIDTH, draw_horizontal_legend, draw_legend
from rlsim.drawing.primitives.markers import with_callouts
from rlsim.drawing.primitives.text import RIGHT, draw_text, text_width
from rlsim.drawing.theme import LIGHT, Theme
from rlsim.drawing.trajectories import draw_trajectories, sampled_trajectories
from rlsim.runs.view_state import BoardLayer, Hideable
from rlsim.worlds.grid import Grid
from rlsim.worlds.reward_text import reward_label


class GridPainter(BoardPainter):
    draws_trajectories = True

    def aspect(self, board: Board) -> float:
        height, width = cast(Grid, board.subject).layout.shape
        margin = max(height, width) / 14
        return min(max((width + 2 * margin) / (height + margin), 0.6), 3.5)

    def _draw(self, qpainter: QPainter, rect: QRectF, board: Board, theme: Theme) -> None:
        context = GridContext(rect, board, theme)
        if context.geometry.visible.isEmpty():
            return
        size, area = context.legible(0.09, 0.25), context.geometry.visible if context.geometry.zoom > 1 else rect
        with with_callouts(qpainter, area, board, context.place_of, size, theme, cells.arrow_boxes(context)):
            if context.geometry.framed:
                _draw_axes(qpainter, context)
                _draw_caption(qpainter, context)
            if context.geometry.has_legend and context.shown and context.shown.has_values:
                _draw_legend(qpainter, context)
            qpainter.setClipRect(area, Qt.ClipOperation.IntersectClip)
            _draw_cells(qpainter, context)
            tiles.draw_links(qpainter, context)
            _draw_trajectories(qpainter, context)
            overlays.draw_highlights(qpainter, context)
            if context.has_text:
                cells.draw_costs(qpainter, context)
            overlays.draw_moving_agent(qpainter, context)

    def entry_at(self, point: QPointF, rect: QRectF, board: Board, theme: Theme = LIGHT) -> TableEntry | None:
        context = GridContext(rect, board, theme)
        cell = context.geometry.cell_at(point)
        state = None if cell is None else context.layout.state_in(cell)
        if state is None or board.mdp is None or context.shown is None or not context.shown.model[state]:
            return None
        if not context.has_wedges or context.layout.terminal[state]:
            return TableEntry(state)
        return TableEntry(state, board.mdp.pairs(state)[context.geometry.direction_at(point, context.grid.moves)])


def _draw_cells(qpainter: QPainter, context: GridContext) -> None:
    (raster.draw_image if context.is_image else cells.draw_fills)(qpainter, context)
    overlays.draw_glows(qpainter, context)
    overlays.draw_trail(qpainter, context)
    draw_thin_walls(qpainter, context)
    tiles.draw_tiles(qpainter, context)
    if context.route.moves:
        overlays.draw_route(qpainter, context)
    if not context.is_image:
        cells.draw_arrows(qpainter, context)
    if context.has_text:
        cells.draw_numbers(qpainter, context)


def _draw_trajectories(qpainter: QPainter, context: GridContext) -> None:
    episodes = []
    for states in sampled_trajectories(context.board, context.board.view.trajectories):
        boxes = (context.geometry.box(context.layout.cell_of(state)) for state in states)
        episodes.append([np.array([box.center().toTuple() for box in boxes])])
    draw_trajectories(qpainter, episodes, context.size, context.theme)


def _draw_legend(qpainter: QPainter, context: GridContext) -> None:
    geometry, unit = context.geometry, context.theme.scale
    if geometry.legend_is_flat:
        top, room = geometry.visible.bottom() + (geometry.caption_height + 4) * unit, geometry.viewport
        rect = QRectF(room.left(), top, room.width(), HORIZONTAL_LEGEND_HEIGHT * unit)
        draw_horizontal_legend(qpainter, rect, context.scale, context.theme)
    else:
        height = min(max(geometry.visible.height(), 110 * unit), geometry.viewport.height())
        rect = QRectF(geometry.visible.right() + 14 * unit, 0, LEGEND_WIDTH * unit, height)
        rect.moveTop(geometry.visible.center().y() - height / 2)
        draw_legend(qpainter, rect, context.scale, context.theme)


def _draw_axes(qpainter: QPainter, context: GridContext) -> None:
    geometry, unit, muted = context.geometry, context.theme.scale, context.theme.muted
    visible, size = geometry.visible, 13 * unit
    for column in _labelled(geometry.columns, context.size, size * (text_width(str(geometry.columns.stop)) + 0.6)):
        x = geometry.box((0, column)).center().x()
        if visible.left() - 1 <= x <= visible.right():
            line = QRectF(x - 50 * unit, visible.top() - 22 * unit, 100 * unit, 20 * unit)
            draw_text(qpainter, line, str(column), muted, size)
    for row in _labelled(geometry.rows, context.size, 1.3 * size):
        y = geometry.box((row, 0)).center().y()
        if visible.top() - 1 <= y <= visible.bottom():
            line = QRectF(visible.left() - 108 * unit, y - 10, 100 * unit, 20)
            draw_text(qpainter, line, str(row), muted, size, align=RIGHT)


def _labelled(indices: range, cell_size: float, room: float) -> range:
    """Every one, or every second, fifth, tenth and so on, so that each label has its room."""
    room *= 1 if cell_size >= room else 1.8
    every = label_stride(room / cell_size)
    return range(-(-indices.start // every) * every, indices.stop, every)


def _draw_caption(qpainter: QPainter, context: GridContext) -> None:
    geometry, unit = context.geometry, context.theme.scale
    centre, rect = geometry.visible.center().x(), geometry.rect
    half = min(centre - rect.left(), rect.right() - centre) - 2
    line, parts = QRectF(centre - half, geometry.visible.bottom() + 6 * unit, 2 * half, 20 * unit), _caption(context)
    while len(parts) > 1 and text_width("  ·  ".join(parts)) * 11 * unit > line.width():
        parts.pop()
    draw_text(qpainter, line, "  ·  ".join(parts), context.theme.muted, 13 * unit)


def _caption(context: GridContext) -> list[str]:
    """What the picture shows and what its signs mean, the most needed first."""
    shown, hidden = context.shown, context.board.view.hidden
    if shown is None:
        return []
    parts = [shown.title]
    parts += [f"{reward_label(value)} {INFINITY_LABELS[value]}" for value in shown.infinities]
    if context.route.moves:
        whose = "the policy’s" if shown.layer is BoardLayer.POLICY else "the greedy"
        parts.append(f"line: {whose} route" + (", which loops" if context.route.loops else ""))
    if shown.layer is BoardLayer.ERROR and shown.losses is not None and shown.has_values:
        parts.append("red: a wrong arrow and what it costs")
    if shown.has_unpainted:
        parts.append("a cell with no arrow acts at random")
    if Hideable.MODEL in hidden:
        parts.append("only visited cells are shown")
    elif context.grid.bump_reward is not None:
        parts.append(f"hitting a wall pays {reward_label(context.grid.bump_reward)}")
    if Hideable.MODEL not in hidden and any(tile.wind for tile in context.layout.tiles):
        parts.append("a chevron is one cell of wind")
    if shown.traces is not None and shown.traces.any():
        parts.append("a disc is a trace")
    if shown.marked:
        parts.append("dashed: also in this update")
    if shown.has_unknowns and context.has_text and Hideable.VALUES not in hidden:
        parts.append("? is not updated yet")
    return parts
