"""Draws a grid, from the cells' colours up to the agent."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter

from rlsim.core.explanation import TableEntry
from rlsim.drawing.board import Board
from rlsim.drawing.grid import agent, cells, highlights, margins, raster, tiles
from rlsim.drawing.grid.cells import arrow_boxes
from rlsim.drawing.grid.paint_context import GridContext
from rlsim.drawing.painter import BoardPainter
from rlsim.drawing.primitives.highlights import with_callouts
from rlsim.drawing.primitives.shapes import painter_state
from rlsim.drawing.theme import LIGHT, Theme
from rlsim.worlds.grid import Grid


class GridPainter(BoardPainter):
    def aspect(self, board: Board) -> float:
        assert isinstance(board.subject, Grid)
        height, width = board.subject.layout.shape
        margin = max(height, width) / 14
        return min(max((width + 2 * margin) / (height + margin), 0.6), 3.5)

    def paint(self, qpainter: QPainter, rect: QRectF, board: Board, theme: Theme) -> None:
        context = GridContext(rect, board, theme)
        if context.geometry.visible.isEmpty():
            return
        size, area = context.legible(0.09, 0.25), context.geometry.visible if context.geometry.zoom > 1 else rect
        with (
            painter_state(qpainter),
            with_callouts(qpainter, area, board, context.place_of, size, theme, arrow_boxes(context)),
        ):
            margins.draw_grid_margins(qpainter, context)
            qpainter.setClipRect(area, Qt.ClipOperation.IntersectClip)
            _draw_cells(qpainter, context)
            tiles.draw_links(qpainter, context)
            highlights.draw_highlights(qpainter, context)
            if context.has_text:
                cells.draw_costs(qpainter, context)
            agent.draw_moving_agent(qpainter, context)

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
    highlights.draw_glows(qpainter, context)
    agent.draw_trail(qpainter, context)
    tiles.draw_tiles(qpainter, context)
    if not context.is_image:
        cells.draw_arrows(qpainter, context)
    if context.has_text:
        cells.draw_numbers(qpainter, context)
