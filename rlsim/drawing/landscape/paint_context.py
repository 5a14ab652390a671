"""What a landscape's board shows, and where each part of it goes."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from PySide6.QtCore import QRectF

from rlsim.core.arrays import Floats, Ints
from rlsim.core.progress import Breakpoints, RunLimit
from rlsim.drawing.board import Board
from rlsim.drawing.landscape.viewport import Bounds, Viewport
from rlsim.drawing.primitives.shapes import inset
from rlsim.drawing.primitives.text import text_width
from rlsim.drawing.theme import Theme
from rlsim.optimization.landscapes.model import Landscape, RegressionData
from rlsim.runs.compiled_world import CompiledWorld
from rlsim.runs.options import RunOptions
from rlsim.runs.race.learning_rate_search import default_racers
from rlsim.runs.race.paths import RacePath, RaceResult
from rlsim.runs.race.run import RaceRun, RaceSnapshot
from rlsim.runs.setup import RunSetup
from rlsim.runs.view_state import Hideable

HELD_DATA_BOUNDS = ("data-left", "data-right", "data-bottom", "data-top")  # camera keys, while a point is dragged
LEGEND_TEXT = 13
LEGEND_LINE = 22
_MAX_LEGEND_ROWS = 4


@dataclass(frozen=True, eq=False)
class RaceContext:
    race: RaceResult
    step: int
    selected: RacePath  # the racer being explained
    future: bool  # whether the paths beyond the step may be seen
    motion: float
    predicting: bool  # the step's move has not been made yet

    @classmethod
    def of(cls, board: Board) -> "RaceContext":
        """A board with no run shows the landscape's own race, finished."""
        standings = board.snapshot.extra if board.snapshot else _own_race(board.subject)
        assert isinstance(standings, RaceSnapshot)
        racer = min(max(int(board.view.camera.get("racer", 0)), 0), len(standings.setup.choices) - 1)
        future = not board.predicting and Hideable.EXACT not in board.view.hidden
        race = standings.course
        return cls(race, standings.step, race.lanes[racer], future, board.motion, board.predicting)

    @property
    def landscape(self) -> Landscape:
        return self.race.landscape

    @property
    def terrain(self) -> Landscape:
        """The landscape without its race, which stays equal while the start or a slider is dragged."""
        landscape = self.landscape
        return Landscape.model_construct(formula=landscape.formula, hills=landscape.hills, data=landscape.data)

    @property
    def batch(self) -> Ints | None:
        return self.race.batch(self.selected, self.step)

    def reached(self, racer: RacePath) -> int:
        """The last of a racer's steps that is on show."""
        return min(max(self.step - self.predicting, 0), racer.path.steps)

    def travelled(self, racer: RacePath) -> Floats:
        """Rows of x, y and loss so far. The last is only part of the way there while a step is animated."""
        end = self.reached(racer) + 1
        rows = racer.path.places(end=end)
        if 0 < self.step == end - 1:
            rows[-1] += (rows[-2] - rows[-1]) * (1 - self.motion)
        return rows

    def has_diverged(self, racer: RacePath) -> bool:
        """Whether its divergence is on show, in the past or in a future that may be seen."""
        return racer.path.diverged and (self.future or self.step - self.predicting > racer.path.steps)


@lru_cache(maxsize=2)
def _own_race(landscape: Landscape) -> object:
    race = RaceRun(RunSetup(CompiledWorld(landscape), RunOptions(algorithms=default_racers(landscape))))
    race.advance(RunLimit(), Breakpoints())
    return race.snapshot().extra


@dataclass(frozen=True)
class LandscapeLayout:
    """The formula on top; under it the map, with the data beside it, and the legend."""

    heading: QRectF
    loss_area: QRectF  # the map with its axes, or the surface
    map: Viewport
    data: Viewport | None
    legend: tuple[QRectF, ...]  # for as many lanes as there is room for

    @classmethod
    def of(cls, rect: QRectF, board: Board, theme: Theme) -> "LandscapeLayout":
        context, unit, room = RaceContext.of(board), theme.scale, inset(rect, 4)
        heading = QRectF(room.left(), room.top(), room.width(), 36 * unit)
        loss_area, legend = _with_legend(QRectF(heading.bottomLeft(), room.bottomRight()), context, unit)
        plot, data = QRectF(loss_area), context.landscape.data
        if data:
            loss_area.setWidth(0.6 * loss_area.width())
            plot.setLeft(loss_area.right() + 8 * unit)
        margins = 42 * unit, 2, -8 * unit, -24 * unit
        map_view = Viewport.square(loss_area.adjusted(*margins), context.landscape.bounds, board.view.camera)
        data_view = Viewport.stretched(plot.adjusted(*margins), _data_bounds(data, board.view.camera)) if data else None
        return cls(heading, loss_area, map_view, data_view, legend)


def _with_legend(room: QRectF, context: RaceContext, unit: float) -> tuple[QRectF, tuple[QRectF, ...]]:
    """What is left of `room`, and the legend's cells: beside a map that would be squat, and otherwise under it.

    Their size depends on the labels alone, so that the map holds still while the losses change.
    """
    count, line = len(context.race.lanes), LEGEND_LINE * unit
    width = (LEGEND_TEXT * max(text_width(racer.label, True) for racer in context.race.lanes) + 140) * unit
    squat = 2.6 if context.landscape.data else 1.5
    if (room.width() - width) / squat > room.height() > count * line:
        cells = (QRectF(room.right() - width, room.top() + row * line, width, line) for row in range(count))
        return room.adjusted(0, 0, -width - 4 * unit, 0), tuple(cells)
    left = room.left() + 40 * unit
    fitting = max(1, int((room.right() - left) // width))
    rows = min(math.ceil(count / fitting), _MAX_LEGEND_ROWS)
    columns = min(math.ceil(count / rows), fitting)
    places = (divmod(index, columns) for index in range(min(count, rows * columns)))
    cells = (QRectF(left + at * width, room.bottom() - (rows - row) * line, width, line) for row, at in places)
    return room.adjusted(0, 0, 0, -rows * line - 2 * unit), tuple(cells)


def _data_bounds(data: RegressionData, camera: Mapping[str, float]) -> Bounds:
    """Round all the points, unless the camera holds them still."""
    left, right, bottom, top = (camera.get(key, 0) for key in HELD_DATA_BOUNDS)
    if left < right and bottom < top:
        return left, right, bottom, top
    points = np.array(data.points + data.pretraining)
    low, high = points.min(0), points.max(0)
    margin = np.where(high - low > 1e-9 * np.abs(high), 0.12 * (high - low), np.maximum(1, np.abs(high)))
    (left, bottom), (right, top) = (low - margin).tolist(), (high + margin).tolist()
    return (left, right, -0.15, 1.15) if data.model == "logistic" else (left, right, bottom, top)
