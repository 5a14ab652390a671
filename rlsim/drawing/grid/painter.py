"""Draws a grid, from the cells' colours up to the agent."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter

from rlsim.core.explanation import Entry
from rlsim.drawing.board import Board
from rlsim.drawing.callouts import calling_out
from rlsim.drawing.grid import agent, cells, frame, pointers, raster, tiles
from rlsim.drawing.grid.arrows import arrow_boxes
from rlsim.drawing.grid.scene import Scene
from rlsim.drawing.marks import saved
from rlsim.drawing.painter import Painter
from rlsim.drawing.theme import LIGHT, Theme
from rlsim.worlds.grid import Grid


class GridPainter(Painter):
    def aspect(self, board: Board) -> float:
        assert isinstance(board.subject, Grid)
        height, width = board.subject.layout.shape
        margin = max(height, width) / 14
        return min(max((width + 2 * margin) / (height + margin), 0.6), 3.5)

    def paint(self, qpainter: QPainter, rect: QRectF, board: Board, theme: Theme) -> None:
        scene = Scene(rect, board, theme)
        if scene.geometry.visible.isEmpty():
            return
        size, area = scene.legible(0.09, 0.25), scene.geometry.visible if scene.geometry.zoom > 1 else rect
        with saved(qpainter), calling_out(qpainter, area, board, scene.place_of, size, theme, arrow_boxes(scene)):
            frame.draw_frame(qpainter, scene)
            qpainter.setClipRect(area, Qt.ClipOperation.IntersectClip)
            _draw_cells(qpainter, scene)
            tiles.draw_links(qpainter, scene)
            pointers.draw_pointers(qpainter, scene)
            if scene.has_text:
                cells.draw_costs(qpainter, scene)
            agent.draw_walker(qpainter, scene)

    def entry_at(self, point: QPointF, rect: QRectF, board: Board, theme: Theme = LIGHT) -> Entry | None:
        scene = Scene(rect, board, theme)
        cell = scene.geometry.cell_at(point)
        state = None if cell is None else scene.layout.state_in(cell)
        if state is None or board.mdp is None or scene.shown is None or not scene.shown.model[state]:
            return None
        if not scene.has_wedges or scene.layout.terminal[state]:
            return Entry(state)
        return Entry(state, board.mdp.pairs(state)[scene.geometry.direction_at(point, scene.grid.moves)])


def _draw_cells(qpainter: QPainter, scene: Scene) -> None:
    (raster.draw_image if scene.is_image else cells.draw_fills)(qpainter, scene)
    pointers.draw_glows(qpainter, scene)
    agent.draw_trail(qpainter, scene)
    tiles.draw_tiles(qpainter, scene)
    if not scene.is_image:
        cells.draw_arrows(qpainter, scene)
    if scene.has_text:
        cells.draw_numbers(qpainter, scene)
