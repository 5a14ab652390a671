from collections import namedtuple

import numpy as np
import pytest
from PySide6.QtCore import QRectF
from PySide6.QtGui import QImage, QPainter

from rlsim.core.progress import RunLimit
from rlsim.drawing.board import Board
from rlsim.drawing.grid import PAINTER
from rlsim.drawing.grid.geometry import GridGeometry
from rlsim.drawing.theme import LIGHT
from rlsim.files.formats.builtin_worlds import builtin
from rlsim.runs.compiled_world import CompiledWorld
from rlsim.runs.options import RunOptions
from rlsim.runs.setup import RunSetup
from rlsim.runs.timeline.timeline import Timeline
from rlsim.runs.view_state import ViewState


class Reader(QPainter):
    """Paints as usual, and notes what is written where."""

    def __init__(self, device):
        super().__init__(device)
        self.written = []

    def drawText(self, rect, flags, text):
        self.written.append((rect.center(), text))
        super().drawText(rect, flags, text)


class Picture(namedtuple("Picture", "pixels written geometry")):
    def texts(self, cell=None):
        return [text for at, text in self.written if cell is None or self.geometry.box(cell).contains(at)]

    def part(self, cell):
        box = self.geometry.box(cell).toRect()
        return self.pixels[box.top() : box.bottom() + 1, box.left() : box.right() + 1]

    def fill(self, cell):
        colours, counts = np.unique(self.part(cell), return_counts=True)
        return colours[counts.argmax()]

    def cells_with(self, colour):
        return {cell for cell in np.ndindex(self.geometry.shape) if (self.part(cell) == colour.rgb()).sum() > 12}


@pytest.fixture
def picture(qapp):
    def draw(board, theme=LIGHT, size=(800, 520)):
        image, rect = QImage(*size, QImage.Format.Format_RGB32), QRectF(0, 0, *size)
        image.fill(theme.panel)
        with Reader(image) as reader:
            PAINTER.paint(reader, rect, board, theme)
        pixels = np.frombuffer(image.constBits(), np.uint32).reshape(size[::-1]).copy()
        return Picture(pixels, reader.written, GridGeometry(rect, board.subject.layout.shape, board.view.camera, theme))

    return draw


@pytest.fixture
def board_of():
    def make(grid, algorithm=None, ticks=0, **view):
        problem, snapshot = CompiledWorld(builtin(grid) if isinstance(grid, str) else grid), None
        if algorithm:
            timeline = Timeline(RunSetup(problem, RunOptions(algorithms=(algorithm,))))
            timeline.advance(RunLimit(ticks=ticks), None)
            snapshot = timeline.snapshot()
        return Board(problem.subject, problem.mdp, problem.exact, snapshot, view=ViewState(**view))

    return make
