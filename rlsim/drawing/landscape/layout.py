"""What a landscape's board shows, where each part of it goes, and how the plane maps to pixels."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from rlsim.core.arrays import Floats, Ints
from rlsim.core.explanation import format_number
from rlsim.core.progress import Breakpoints, RunLimit
from rlsim.drawing.board import Board
from rlsim.drawing.primitives.axis_ticks import multiples, round_step
from rlsim.drawing.primitives.pixmap_cache import Box
from rlsim.drawing.primitives.shapes import box_at, inset, stroke_with
from rlsim.drawing.primitives.text import RIGHT, draw_text, text_width
from rlsim.drawing.theme import Theme
from rlsim.optimization.landscapes.model import Landscape, RegressionData
from rlsim.runs.compiled_world import CompiledWorld
from rlsim.runs.options import RunOptions
from rlsim.runs.race.learning_rate_search import default_racers
from rlsim.runs.race.paths import RacePath, RaceResult
from rlsim.runs.race.run import RaceRun, RaceSnapshot
from rlsim.runs.setup import RunSetup
from rlsim.runs.view_state import Hideable

Bounds = tuple[float, float, float, float]  # lowest x, highest x, lowest y, highest y

ZOOM_RANGE = (1e-3, 1e5)
_FAR = 20_000  # pixels; Qt draws slowly or wrongly much beyond
HELD_DATA_BOUNDS = ("data-left", "data-right", "data-bottom", "data-top")  # camera keys, while a point is dragged
LEGEND_TEXT = 13
LEGEND_LINE = 22
_MAX_LEGEND_ROWS = 4


class Viewport(NamedTuple):
    box: Box
    bounds: Bounds

    @classmethod
    def stretched(cls, rect: QRectF, bounds: Bounds) -> "Viewport":
        width, height = max(1, round(rect.width())), max(1, round(rect.height()))
        return cls((round(rect.x()), round(rect.y()), width, height), bounds)

    @classmethod
    def square(cls, rect: QRectF, bounds: Bounds, camera: Mapping[str, float]) -> "Viewport":
        """At least `bounds`, with x and y to one scale, so that a gradient crosses the contours at right angles."""
        box, (left, right, bottom, top) = cls.stretched(rect, bounds).box, apply_camera(bounds, camera)
        per_pixel = max((right - left) / box[2], (top - bottom) / box[3])
        x, y, across, up = (left + right) / 2, (bottom + top) / 2, per_pixel * box[2] / 2, per_pixel * box[3] / 2
        return cls(box, (x - across, x + across, y - up, y + up))

    @property
    def rect(self) -> QRectF:
        return QRectF(*self.box)

    @property
    def scale(self) -> Floats:
        """Pixels per unit of x and of y. The second is negative, since the screen's y runs down."""
        left, right, bottom, top = self.bounds
        return np.array([self.box[2] / (right - left), self.box[3] / (bottom - top)])

    def pixels(self, points: ArrayLike) -> Floats:
        """For points along the last axis. One very far out is brought nearer, in the same direction."""
        offsets = (np.asarray(points, float) - (self.bounds[0], self.bounds[3])) * self.scale
        farthest = np.maximum(np.abs(offsets[..., :1]), np.abs(offsets[..., 1:]))
        return np.asarray(offsets / np.maximum(farthest / _FAR, 1) + self.box[:2])

    def pixel(self, point: ArrayLike) -> QPointF:
        return QPointF(*self.pixels(point))

    def point(self, pixel: QPointF) -> tuple[float, float]:
        """What is at a pixel, with no more digits than a pixel tells apart."""
        x, y = np.subtract((pixel.x(), pixel.y()), self.box[:2]) / self.scale + (self.bounds[0], self.bounds[3])
        across, up = np.ceil(np.log10(np.abs(self.scale))).astype(int).tolist()
        return round(float(x), across), round(float(y), up)


def apply_camera(bounds: Bounds, camera: Mapping[str, float]) -> Bounds:
    """`bounds` after the camera's `zoom`, and its pan by `x` and `y`."""
    zoom = min(max(camera.get("zoom", 1), ZOOM_RANGE[0]), ZOOM_RANGE[1])
    low, high = np.reshape(bounds, (2, 2)).T
    centre = (low + high) / 2 + np.clip([camera.get("x", 0), camera.get("y", 0)], -1e9, 1e9)
    x, y = centre.tolist()
    across, up = np.maximum((high - low) / 2 / zoom, 1e-9 * np.abs(centre)).tolist()
    return x - across, x + across, y - up, y + up


def labelled_ticks(low: float, high: float, about: float) -> dict[float, str]:
    """Round numbers between `low` and `high`, with their labels."""
    step = round_step(0.8 * (high - low) / max(about, 4))
    decimals = 1 - math.floor(math.log10(step))
    return {value: format_number(round(value, decimals), max(3, decimals)) for value in multiples(step, low, high)}


def draw_axes(qpainter: QPainter, viewport: Viewport, titles: tuple[str, str], theme: Theme) -> None:
    """An outline, with numbers under it and to its left, and each axis's name in place of its last number."""
    rect, unit, (left, right, bottom, top) = viewport.rect, theme.scale, viewport.bounds
    stroke_with(qpainter, theme.border)
    qpainter.drawRect(rect.adjusted(-0.5, -0.5, 0.5, 0.5))
    under, beside = rect.bottom() + 12 * unit, rect.left() - 22 * unit
    for value, label in labelled_ticks(left, right, rect.width() / (90 * unit)).items():
        if (x := viewport.pixel((value, top)).x()) < rect.right() - (16 + 9 * len(titles[0])) * unit:
            draw_text(qpainter, box_at(QPointF(x, under), 70 * unit, 16), label, theme.muted, 12 * unit)
    for value, label in labelled_ticks(bottom, top, rect.height() / (70 * unit)).items():
        if (y := viewport.pixel((left, value)).y()) > rect.top() + 24 * unit:
            line = box_at(QPointF(beside, y), 34 * unit, 16)
            draw_text(qpainter, line, label, theme.muted, 12 * unit, align=RIGHT)
    ends = QPointF(rect.right(), under), QPointF(beside + 17 * unit, rect.top() + 7 * unit)
    for title, end in zip(titles, ends, strict=True):
        line = QRectF(end.x() - 44 * unit, end.y() - 8, 44 * unit, 16)
        draw_text(qpainter, line, title, theme.ink, 12 * unit, bold=True, align=RIGHT)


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
        racer = min(board.view.selected_algorithm, len(standings.setup.choices) - 1)
        future = not board.predicting and Hideable.EXACT not in board.view.hidden
        race = standings.result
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
