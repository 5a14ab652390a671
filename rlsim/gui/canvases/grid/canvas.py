"""The grid's canvas: editing with the current tool, by mouse or keyboard, and each cell's tooltip."""

from dataclasses import dataclass
from functools import partial
from typing import cast

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPolygonF

from rlsim.drawing.board import Board
from rlsim.drawing.hiding import hidden_at
from rlsim.drawing.primitives.shapes import draw_arrow, stroke_with
from rlsim.drawing.theme import faded
from rlsim.gui.canvases.canvas import DELETE, DRIVE, ENTER, ERASE, SELECT, Key
from rlsim.gui.canvases.grid.navigation import CellRange, Modifier, NavigableGridCanvas
from rlsim.gui.canvases.grid.tools import DEFAULT_BRUSHES, TOOLS, Brush, BrushStroke, cells_between
from rlsim.gui.session.session import Session
from rlsim.gui.widgets.keys import with_own_keys
from rlsim.runs.view_state import BoardLayer, Hideable
from rlsim.worlds.grid import Grid
from rlsim.worlds.grid.edits import paint_policy, thin_wall_sides
from rlsim.worlds.grid.tiles import DIRECTIONS, TO_START, Cell, cell_name
from rlsim.worlds.reward_text import reward_label

# Above this, solving again for every cell crossed would hold the mouse up, so a stroke is drawn until it is finished.
_MAX_CELLS_SOLVED_LIVE = 12_000
_MAX_CELLS_AT_ONCE = 50_000  # a larger block is painted on another thread
_UNDO_TEXTS = {tool.key: f"Paint {tool.title.lower()}" for tool in TOOLS} | {ERASE: "Erase"}


@dataclass
class _Drag:
    grid: Grid  # as it was at the press
    path: list[Cell]
    side: str
    adding: bool


class GridCanvas(NavigableGridCanvas):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.brushes = dict(DEFAULT_BRUSHES)
        self._drag: _Drag | None = None
        self._linking: CellRange | None = None  # where a jump or a move that is being made by keys begins
        self.setAccessibleDescription(
            "Arrow keys move the agent. Control and an arrow moves the selection, Shift extends it, "
            "Enter uses the tool on it and Delete erases it. Plus, minus and 0 zoom."
        )

    def set_tool(self, key: str) -> None:
        super().set_tool(key)
        self._drop_stroke()
        self.setCursor(Qt.CursorShape.CrossCursor if key in self.brushes else Qt.CursorShape.ArrowCursor)

    def tooltip(self, point: QPointF) -> str:
        grid, cell = self.board.subject, self.grid_geometry.cell_at(point)
        about = describe_cell(self.board, cell) if cell and grid is self.subject else []
        return "\n".join(filter(None, [super().tooltip(point), *about]))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() != Qt.MouseButton.LeftButton:
            super().mousePressEvent(event)
            return
        cell, adding = self.grid_geometry.cell_at(event.position()), bool(event.modifiers() & Modifier.ShiftModifier)
        if self.tool == DRIVE:
            self.drive_toward(event.position())
        elif cell is None:
            self.select_cells(None)
        else:
            sides = self.brushes.get(self.tool, Brush()).side_count(self.grid)
            side = DIRECTIONS[self.grid_geometry.direction_at(event.position(), sides)]
            first = self.block.anchor if self.tool == SELECT and adding and self.block else cell
            self._drag = _Drag(self.grid, [first, *cells_between(first, cell)], side, adding)
            self._follow_drag(self._drag)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        cell = self.grid_geometry.nearest_cell(event.position())
        if self._drag and (crossed := cells_between(self._drag.path[-1], cell)):
            self._drag.path += crossed
            self._follow_drag(self._drag)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        if self._drag and self._is_deferred:
            self._use(self.tool, self._drag.grid, self._stroke_of(self._drag))
        self._drop_stroke()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = event.key()
        if key == Key.Key_Escape and (self._drag or self._linking):
            self._drop_stroke()
        elif self.block and key in DELETE:
            self._use(ERASE, self.grid, BrushStroke(self.block.cells))
        elif self.block and key in ENTER and self.tool in self.brushes:
            self._use_on_block(self.block, adding=bool(event.modifiers() & Modifier.ShiftModifier))
        else:
            super().keyPressEvent(event)

    def draw_overlay(self, qpainter: QPainter) -> None:
        super().draw_overlay(qpainter)
        if self._linking and self.block:
            self._draw_link(qpainter, self._linking.anchor, self.block.cursor)
        elif self._drag and self._is_deferred and self.brushes[self.tool].links:
            self._draw_link(qpainter, self._drag.path[0], self._drag.path[-1])
        elif self._drag and self._is_deferred:
            geometry = self.grid_geometry
            # Without antialiasing, a stroke of thousands of cells is still drawn within a frame.
            qpainter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
            stroke_with(qpainter, faded(self.theme.accent, 0.8), max(0.8 * geometry.size, 2))
            path = self._drag.path
            centres = [geometry.box(cell).center() for cell in (*path[:: len(path) // 500 + 1], path[-1])]
            qpainter.drawPolyline(QPolygonF(centres))

    @property
    def _is_deferred(self) -> bool:
        """Whether the tool in hand waits for the end of the stroke."""
        height, width = self.grid.layout.shape
        return self.tool in self.brushes and (self.brushes[self.tool].links or height * width > _MAX_CELLS_SOLVED_LIVE)

    def _follow_drag(self, drag: _Drag) -> None:
        if self.tool == SELECT:
            self.select_cells(CellRange(drag.path[0], drag.path[-1]))
        elif not self._is_deferred:
            self._use(self.tool, drag.grid, self._stroke_of(drag))
        self.update()

    def _stroke_of(self, drag: _Drag) -> BrushStroke:
        if not self.brushes[self.tool].links:
            return BrushStroke(np.array(drag.path), drag.side, drag.adding)
        first = drag.path[0]
        origins = self.block if self.block and self.block.holds(first) else CellRange(first, first)
        return BrushStroke(np.vstack([first, origins.cells, drag.path[-1]]))

    def _use_on_block(self, block: CellRange, adding: bool) -> None:
        if not self.brushes[self.tool].links:
            self._use(self.tool, self.grid, BrushStroke(block.cells, adding=adding))
        elif self._linking is None:
            self._linking = block
            self.session.tell(
                with_own_keys("Now press Ctrl+arrows to choose where it leads, and then Enter."), wrong=False
            )
        else:
            self._use(self.tool, self.grid, BrushStroke(np.vstack([self._linking.cells, block.cursor])))
            self._drop_stroke()

    def _use(self, tool: str, grid: Grid, stroke: BrushStroke) -> None:
        erases_arrows = tool == ERASE and self.session.view.layer is BoardLayer.POLICY
        apply = partial(_erase_arrows if erases_arrows else self.brushes[tool].apply, grid, stroke)
        with self.session.reporting():
            edited = self.session.aside(apply) if len(stroke.cells) > _MAX_CELLS_AT_ONCE else apply()
            if edited != self.grid:
                self.edit(edited, "Erase arrows" if erases_arrows else _UNDO_TEXTS[tool])

    def _draw_link(self, qpainter: QPainter, origin: Cell, to: Cell) -> None:
        geometry = self.grid_geometry
        draw_arrow(qpainter, geometry.box(origin).center(), geometry.box(to).center(), self.theme.accent, 5)

    def _drop_stroke(self) -> None:
        self._drag = self._linking = None
        self.update()


def _erase_arrows(grid: Grid, stroke: BrushStroke) -> Grid:
    return paint_policy(grid, dict.fromkeys(map(tuple, stroke.cells.tolist()), ()))


def describe_cell(board: Board, cell: Cell) -> list[str]:
    grid = cast(Grid, board.subject)
    if Hideable.MODEL in hidden_at(board, grid.layout.state_in(cell)):
        return []
    tile, name = grid.layout.tile(cell), cell_name(cell)
    target = "the start" if tile.jump == TO_START else tile.jump
    lines = {
        f"{name} is a wall.": tile.wall,
        "Episodes start here.": tile.start,
        "Episodes end here.": tile.terminal,
        f"Wind pushes a move from here {tile.wind} by {tile.wind_strength}.": tile.wind,
        f"On {tile.jump_on} {name}, the agent jumps to {target}.": tile.jump,
    }
    said = [line for line, applies in lines.items() if applies]
    if grid.thin_walls and (sides := thin_wall_sides(grid, cell)):
        said.append(f"A thin wall blocks the way {' and '.join(sides)}.")
    if tile.reward is not None:
        paying = "The jump" if tile.jump else "Arriving" if grid.rewards == "on-entry" else "Any action here"
        said.append(f"{paying} pays {reward_label(tile.reward)}.")
    moves = (move for move in grid.move_rewards if move.origin == name)
    return said + [f"The move to {move.to} pays {reward_label(move.reward)}." for move in moves]
