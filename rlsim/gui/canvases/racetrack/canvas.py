"""The racetrack's canvas and palette, which add the tools that paint the track."""

from dataclasses import replace
from typing import Annotated

import numpy as np
from pydantic import Field
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QMouseEvent, QPainter

from rlsim.core.explanation import TableEntry
from rlsim.core.model import FrozenModel, Knob
from rlsim.drawing.coordinates.picture import MAPS
from rlsim.drawing.racetrack.painter import TRACK_FORM, TrackPicture
from rlsim.gui.canvases.canvas import DRIVE, POLICY
from rlsim.gui.canvases.coordinates.canvas import CoordinatesCanvas
from rlsim.gui.canvases.coordinates.palette import TOOLS, CoordinatesPalette
from rlsim.gui.widgets.knob_form import KnobForm
from rlsim.gui.widgets.tool_palette import Tool
from rlsim.worlds.recipes.racetrack import FINISH, MAX_SIDE, OFF_TRACK, START, TRACK

_TILES = {"track": TRACK, "off-track": OFF_TRACK, "start": START, "finish": FINISH}
_TRACK_TOOLS = (
    Tool("track", "Track", "mdi6.road-variant", "Drag to lay track."),
    Tool("off-track", "Verge", "mdi6.grass", "Drag to take track away. A car that leaves it starts again."),
    Tool("start", "Start", "mdi6.map-marker", "Drag to draw the starting line. Cars only go up and to the right."),
    Tool("finish", "Finish", "mdi6.flag-checkered", "Drag to draw the finish line."),
)


class RacetrackCanvas(CoordinatesCanvas):
    def set_tool(self, tool: str) -> None:
        super().set_tool(tool)
        if tool in _TILES or tool == POLICY:  # a policy is painted at one speed, which the maps let one choose
            self.session.change_view(form=MAPS if tool == POLICY else TRACK_FORM)

    def entry_at(self, point: QPointF) -> TableEntry | None:
        """A click that drives means the state in that cell which the car can reach."""
        entry, mdp, snapshot = super().entry_at(point), self.board.mdp, self.board.snapshot
        if self.tool != DRIVE or not (entry and mdp and mdp.coordinates and snapshot) or snapshot.upcoming is None:
            return entry
        cells, pairs = mdp.coordinates.points[:, :2], mdp.pairs(snapshot.upcoming)
        reached = (int(mdp.table.next_state[outcome]) for pair in pairs for outcome in mdp.outcomes(pair))
        return next((TableEntry(state) for state in reached if (cells[state] == cells[entry.state]).all()), entry)

    def draw_board(self, qpainter: QPainter) -> None:
        """The newest track is drawn at once, though its values come later."""
        is_edited = self.session.pipeline.busy and self.tool in _TILES
        board = replace(self.board, subject=self.subject) if is_edited else self.board
        self.painter.paint(qpainter, self.area, board, self.theme)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.tool in _TILES and self.form == TRACK_FORM and event.buttons() & Qt.MouseButton.LeftButton:
            self._lay(self._pointer, event.position())
        super().mouseMoveEvent(event)

    def _lay(self, start: QPointF, end: QPointF) -> None:
        """Every cell along the way, since a quick drag skips some."""
        picture = TrackPicture(self.area, replace(self.board, subject=self.subject), self.theme)
        for share in np.linspace(0, 1, 2 + int((end - start).manhattanLength())).tolist():
            if cell := picture.cell_at(start + (end - start) * share):
                picture.tiles[cell] = _TILES[self.tool]
        if (track := tuple(map("".join, picture.tiles))) != self.subject.track:
            self.change("Paint the track", track=track)


class TrackSize(FrozenModel):
    rows: Annotated[int, Knob()] = Field(ge=1, le=MAX_SIDE, title="Rows", description="They are added at the top.")
    columns: Annotated[int, Knob()] = Field(ge=1, le=MAX_SIDE, title="Columns")


class RacetrackPalette(CoordinatesPalette):
    def __init__(self, canvas: RacetrackCanvas) -> None:
        super().__init__(canvas, (*TOOLS, *_TRACK_TOOLS), columns=4)
        self.size_form = KnobForm(self._resize, more="Size of the track")
        self.contents.addWidget(self.size_form)
        canvas.session.subjectChanged.connect(self._show_size)
        self._show_size()

    def _show_size(self) -> None:
        track = self.canvas.subject.track
        self.size_form.show_model(TrackSize(rows=len(track), columns=len(track[0])))

    def _resize(self, size: TrackSize, text: str, gesture: object) -> None:
        rows = ([""] * size.rows + list(self.canvas.subject.track))[-size.rows :]
        self.canvas.change(text, track=[row.ljust(size.columns, OFF_TRACK)[: size.columns] for row in rows])
