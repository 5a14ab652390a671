"""Zooming, panning, selecting cells and driving the agent on a grid. `GridCanvas` adds the editing."""

from typing import NamedTuple, cast

import numpy as np
from PySide6.QtCore import QEvent, QPointF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QNativeGestureEvent, QPainter, QWheelEvent

from rlsim.core.arrays import Ints
from rlsim.drawing.grid.geometry import GridGeometry, direction_of
from rlsim.drawing.primitives.shapes import fill_with, pen
from rlsim.drawing.theme import faded
from rlsim.gui.canvases.canvas import ARROWS, ZOOMS, Canvas, Key, wheel_zoom
from rlsim.gui.session.session import Session
from rlsim.worlds.grid import Grid
from rlsim.worlds.grid.tiles import DIRECTIONS, EXIT, STEPS, Cell, cell_name

Modifier = Qt.KeyboardModifier


class CellRange(NamedTuple):
    anchor: Cell
    cursor: Cell  # the opposite corner, which the mouse or the keys move

    @property
    def rows(self) -> range:
        return range(min(self.anchor[0], self.cursor[0]), max(self.anchor[0], self.cursor[0]) + 1)

    @property
    def columns(self) -> range:
        return range(min(self.anchor[1], self.cursor[1]), max(self.anchor[1], self.cursor[1]) + 1)

    @property
    def cells(self) -> Ints:
        corner = self.rows.start, self.columns.start
        return np.asarray(np.indices((len(self.rows), len(self.columns))).reshape(2, -1).T + corner)

    @property
    def title(self) -> str:
        count = len(self.rows) * len(self.columns)
        return f"Cell {cell_name(self.anchor)}" if count == 1 else f"{count:,} cells"

    def holds(self, cell: Cell) -> bool:
        return cell[0] in self.rows and cell[1] in self.columns


class NavigableGridCanvas(Canvas):
    cellRangeChanged = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.block: CellRange | None = None
        self._grabbed: QPointF | None = None
        session.subjectChanged.connect(self._keep_block_inside)

    @property
    def grid(self) -> Grid:
        return cast(Grid, self.subject)

    @property
    def grid_geometry(self) -> GridGeometry:
        return GridGeometry(self.area, self.grid.layout.shape, self.session.view.camera, self.theme)

    def select_cells(self, block: CellRange | None) -> None:
        """A single cell is also the session's selected state, which the inspector follows."""
        self.block, mdp = block, self.board.mdp
        entry = None
        if block and mdp and block.anchor == block.cursor:
            entry = self.entry_at(self.grid_geometry.box(block.anchor).center())
        self.session.select(entry.state if entry else None)
        self.cellRangeChanged.emit()
        self.update()

    def drive_toward(self, point: QPointF) -> None:
        snapshot, mdp, grid = self.board.snapshot, self.board.mdp, self.board.subject
        if mdp is None or snapshot is None or snapshot.upcoming is None or not isinstance(grid, Grid):
            self.session.tell("This algorithm has no agent to move. Choose one that learns from experience.")
            return
        offset = point - self.grid_geometry.box(grid.layout.cell_of(snapshot.upcoming)).center()
        leaving = grid.layout.terminal[snapshot.upcoming]
        self.session.run.drive(EXIT if leaving else DIRECTIONS[direction_of(offset, grid.moves)])

    def draw_overlay(self, qpainter: QPainter) -> None:
        if self.block and self.board.selected is None:
            geometry = self.grid_geometry
            fill_with(qpainter, faded(self.theme.accent, 0.14))
            qpainter.setPen(pen(self.theme.accent, 2.5))
            qpainter.drawRoundedRect(geometry.span(self.block.rows, self.block.columns) & geometry.visible, 4, 4)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        """Any button that a subclass leaves alone drags the grid."""
        self._grabbed = event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._grabbed is not None:
            self.move_camera(**self.grid_geometry.panned(event.position() - self._grabbed))
            self._grabbed = event.position()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._grabbed = None

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.move_camera(**self.grid_geometry.zoomed(wheel_zoom(event), event.position()))

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QNativeGestureEvent) and event.gestureType() == Qt.NativeGestureType.ZoomNativeGesture:
            self.move_camera(**self.grid_geometry.zoomed(1 + event.value(), event.position()))
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, modifiers, mdp, snapshot = event.key(), event.modifiers(), self.board.mdp, self.board.snapshot
        offered = mdp.actions_of(snapshot.upcoming) if mdp and snapshot and snapshot.upcoming is not None else []
        if key in ARROWS and modifiers & (Modifier.ControlModifier | Modifier.ShiftModifier):
            self._move_cursor(STEPS[ARROWS[key]], extend=bool(modifiers & Modifier.ShiftModifier))
        elif key in ARROWS and EXIT in offered:
            self.session.run.drive(EXIT)
        elif key in ZOOMS:
            geometry = self.grid_geometry
            around = geometry.box(self.block.cursor).center() if self.block else geometry.viewport.center()
            self.move_camera(**geometry.zoomed(ZOOMS[key], around))
        elif key == Key.Key_Escape and self.block:
            self.select_cells(None)
        else:
            super().keyPressEvent(event)

    def _move_cursor(self, step: Cell, extend: bool) -> None:
        geometry = self.grid_geometry
        cursor = geometry.nearest_cell(geometry.visible.topLeft() + QPointF(2, 2))
        if self.block:
            centre = geometry.box(self.block.cursor).center()
            cursor = geometry.nearest_cell(centre + QPointF(*step[::-1]) * geometry.size)
        if not geometry.visible.contains(geometry.box(cursor)):
            self.move_camera(row=cursor[0] + 0.5, column=cursor[1] + 0.5)
        self.select_cells(CellRange(self.block.anchor if extend and self.block else cursor, cursor))

    def _keep_block_inside(self) -> None:
        if self.block and not all(map(self.grid.layout.contains, self.block)):
            self.select_cells(None)
