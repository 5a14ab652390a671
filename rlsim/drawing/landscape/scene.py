"""What a landscape's board shows, and where each part of it goes."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from PySide6.QtCore import QRectF

from rlsim.core.arrays import Floats, Ints
from rlsim.core.progress import Until, Watch
from rlsim.drawing.board import Board
from rlsim.drawing.landscape.frame import Bounds, Frame
from rlsim.drawing.marks import inset, text_width
from rlsim.drawing.theme import Theme
from rlsim.optimization.landscape import Data, Landscape
from rlsim.runs.options import Options
from rlsim.runs.problem import Problem
from rlsim.runs.race import Race, Standings
from rlsim.runs.race_paths import Course, Lane
from rlsim.runs.race_tuning import racers_for
from rlsim.runs.setup import Setup
from rlsim.runs.view import Secret

HELD_DATA_BOUNDS = ("data-left", "data-right", "data-bottom", "data-top")  # camera keys, while a point is dragged
LEGEND_TEXT = 13
LEGEND_LINE = 22
_MOST_LEGEND_ROWS = 4


@dataclass(frozen=True, eq=False)
class Scene:
    course: Course
    step: int
    leader: Lane  # the lane being explained
    future: bool  # whether the paths beyond the step may be seen
    motion: float
    predicting: bool  # the step's move has not been made yet

    @classmethod
    def of(cls, board: Board) -> "Scene":
        """A board with no run shows the landscape's own race, finished."""
        standings = board.snapshot.extra if board.snapshot else _own_race(board.subject)
        assert isinstance(standings, Standings)
        racer = min(max(int(board.view.camera.get("racer", 0)), 0), len(standings.setup.choices) - 1)
        future = not board.predicting and Secret.EXACT not in board.view.hidden
        course = standings.course
        return cls(course, standings.step, course.lanes[racer], future, board.motion, board.predicting)

    @property
    def landscape(self) -> Landscape:
        return self.course.landscape

    @property
    def terrain(self) -> Landscape:
        """The landscape without its race, which stays equal while the start or a slider is dragged."""
        landscape = self.landscape
        return Landscape.model_construct(formula=landscape.formula, hills=landscape.hills, data=landscape.data)

    @property
    def batch(self) -> Ints | None:
        return self.course.batch(self.leader, self.step)

    def reached(self, lane: Lane) -> int:
        """The last of a lane's steps that is on show."""
        return min(max(self.step - self.predicting, 0), lane.path.steps)

    def travelled(self, lane: Lane) -> Floats:
        """Rows of x, y and loss so far. The last is only part of the way there while a step is animated."""
        end = self.reached(lane) + 1
        rows = lane.path.places(end=end)
        if 0 < self.step == end - 1:
            rows[-1] += (rows[-2] - rows[-1]) * (1 - self.motion)
        return rows

    def has_diverged(self, lane: Lane) -> bool:
        """Whether its divergence is on show, in the past or in a future that may be seen."""
        return lane.path.diverged and (self.future or self.step - self.predicting > lane.path.steps)


@lru_cache(maxsize=2)
def _own_race(landscape: Landscape) -> object:
    race = Race(Setup(Problem(landscape), Options(algorithms=racers_for(landscape))))
    race.advance(Until(), Watch())
    return race.snapshot().extra


@dataclass(frozen=True)
class Layout:
    """The formula on top; under it the map, with the data beside it, and the legend."""

    heading: QRectF
    stage: QRectF  # the map with its axes, or the surface
    map: Frame
    data: Frame | None
    legend: tuple[QRectF, ...]  # for as many lanes as there is room for

    @classmethod
    def of(cls, rect: QRectF, board: Board, theme: Theme) -> "Layout":
        scene, unit, room = Scene.of(board), theme.scale, inset(rect, 4)
        heading = QRectF(room.left(), room.top(), room.width(), 36 * unit)
        stage, legend = _with_legend(QRectF(heading.bottomLeft(), room.bottomRight()), scene, unit)
        plot, data = QRectF(stage), scene.landscape.data
        if data:
            stage.setWidth(0.6 * stage.width())
            plot.setLeft(stage.right() + 8 * unit)
        margins = 42 * unit, 2, -8 * unit, -24 * unit
        map_frame = Frame.square(stage.adjusted(*margins), scene.landscape.bounds, board.view.camera)
        data_frame = Frame.stretched(plot.adjusted(*margins), _data_bounds(data, board.view.camera)) if data else None
        return cls(heading, stage, map_frame, data_frame, legend)


def _with_legend(room: QRectF, scene: Scene, unit: float) -> tuple[QRectF, tuple[QRectF, ...]]:
    """What is left of `room`, and the legend's cells: beside a map that would be squat, and otherwise under it.

    Their size depends on the labels alone, so that the map holds still while the losses change.
    """
    count, line = len(scene.course.lanes), LEGEND_LINE * unit
    width = (LEGEND_TEXT * max(text_width(lane.label, True) for lane in scene.course.lanes) + 140) * unit
    squat = 2.6 if scene.landscape.data else 1.5
    if (room.width() - width) / squat > room.height() > count * line:
        cells = (QRectF(room.right() - width, room.top() + row * line, width, line) for row in range(count))
        return room.adjusted(0, 0, -width - 4 * unit, 0), tuple(cells)
    left = room.left() + 40 * unit
    fitting = max(1, int((room.right() - left) // width))
    rows = min(math.ceil(count / fitting), _MOST_LEGEND_ROWS)
    columns = min(math.ceil(count / rows), fitting)
    places = (divmod(index, columns) for index in range(min(count, rows * columns)))
    cells = (QRectF(left + at * width, room.bottom() - (rows - row) * line, width, line) for row, at in places)
    return room.adjusted(0, 0, 0, -rows * line - 2 * unit), tuple(cells)


def _data_bounds(data: Data, camera: Mapping[str, float]) -> Bounds:
    """Round all the points, unless the camera holds them still."""
    left, right, bottom, top = (camera.get(key, 0) for key in HELD_DATA_BOUNDS)
    if left < right and bottom < top:
        return left, right, bottom, top
    points = np.array(data.points + data.pretraining)
    low, high = points.min(0), points.max(0)
    margin = np.where(high - low > 1e-9 * np.abs(high), 0.12 * (high - low), np.maximum(1, np.abs(high)))
    (left, bottom), (right, top) = (low - margin).tolist(), (high + margin).tolist()
    return (left, right, -0.15, 1.15) if data.model == "logistic" else (left, right, bottom, top)
