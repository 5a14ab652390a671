"""A loss as a contour map: sampling it on a grid, choosing levels, and drawing the shading and the contours."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyqtgraph
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QImage, QPainter, QPen

from rlsim.core.arrays import Floats
from rlsim.core.explanation import format_number
from rlsim.drawing.landscape.layout import Bounds, Viewport, draw_axes
from rlsim.drawing.primitives.shapes import box_at, inset, painter_state, pen
from rlsim.drawing.primitives.text import draw_text, text_width
from rlsim.drawing.theme import Pixels, Theme, mixed
from rlsim.optimization.landscapes.loss import LandscapeLoss
from rlsim.optimization.landscapes.model import Landscape

_MAX_TERMS = 1_500_000  # in one grid: a loss with thousands of data points is smooth enough for a coarse one
_FEWEST_CELLS = 1_200
_HIGHEST = 1e150  # so that differences of heights cannot overflow
_PIXELS_PER_CELL = 4
_LABEL_SIZE = 11


@dataclass(frozen=True, eq=False)
class LossGrid:
    xs: Floats
    ys: Floats
    heights: Floats  # by y and x; NaN where the loss is undefined
    count: int  # about how many levels are wanted

    @classmethod
    def of(cls, loss: LandscapeLoss, bounds: Bounds, cells: float, count: int) -> "LossGrid":
        left, right, bottom, top = bounds
        cells = min(cells, max(_MAX_TERMS / loss.terms, _FEWEST_CELLS))
        columns = round(np.clip(math.sqrt(cells * (right - left) / (top - bottom)), 8, max(8, cells / 8)))
        xs, ys = np.linspace(left, right, columns), np.linspace(bottom, top, max(8, round(cells / columns)))
        heights = loss.over(xs, ys)[..., 0]
        return cls(xs, ys, np.where(np.abs(heights) < _HIGHEST, heights, np.nan), count)

    @cached_property
    def defined(self) -> Floats:
        """The heights that there are, in order."""
        return np.sort(self.heights[~np.isnan(self.heights)])

    @cached_property
    def levels(self) -> Floats:
        """Round heights whose contours are about evenly spread on the map, however steeply the loss grows."""
        heights = self.defined
        if not len(heights) or heights[0] == heights[-1]:
            return np.empty(0)
        # The area inside a contour grows as the square of its distance from the lowest point.
        rough = heights[((np.arange(1, self.count + 1) / (self.count + 0.3)) ** 2 * len(heights)).astype(int)]
        # Ground that is all but level gets one contour, however wide it is.
        least_gap = (rough - heights[0]) / (2 * self.count)
        chosen = [float(heights[0])]
        for height, gap in zip(rough.tolist(), least_gap.tolist(), strict=True):
            if height - chosen[-1] > gap:
                chosen.append(round(height, -math.floor(math.log10((height - chosen[-1]) / 1.5))))
        return np.array([level for level in chosen[1:] if level < heights[-1]])

    @cached_property
    def shares(self) -> Floats:
        """Each height's place among the levels, from 0 at the lowest point to 1 at the highest level."""
        if not len(self.levels):
            return self.heights * 0
        return np.interp(self.heights, [self.defined[0], *self.levels], np.linspace(0, 1, len(self.levels) + 1))

    def contour(self, level: float) -> Floats:
        """Line segments, by segment, end and coordinate (marching squares)."""
        above = self.heights > level
        corners = above[:-1, :-1].astype(np.int8) + above[:-1, 1:] + above[1:, 1:] + above[1:, :-1]
        rows, columns = np.nonzero(corners & 3)
        rows, columns = rows[:, None] + (0, 0, 1, 1), columns[:, None] + (0, 1, 1, 0)
        whole = ~np.isnan(self.heights[rows, columns]).any(1)
        rows, columns = rows[whole], columns[whole]
        here = np.stack([self.xs[columns], self.ys[rows], self.heights[rows, columns]], -1)
        there = np.roll(here, -1, axis=1)
        # A cell has two or four sides that cross the level, so the crossings pair off in order.
        crosses = (here[..., 2] > level) != (there[..., 2] > level)
        here, there = here[crosses], there[crosses]
        crossings = here + (there - here) * (level - here[:, 2:]) / (there[:, 2:] - here[:, 2:])
        return np.asarray(crossings[:, :2].reshape(-1, 2, 2))


def loss_colours(shares: Floats, theme: Theme, depth: float) -> Pixels:
    """Plain where the loss is low and paths gather, and greyer as it rises: colour is left to the racers."""
    high = mixed(theme.muted, theme.positive, 0.55)
    ramp = [mixed(theme.panel, high, depth * (0.08 + 0.92 * share)).rgba() for share in np.linspace(0, 1, 128).tolist()]
    return np.asarray(np.array([*ramp, theme.panel.rgba()], np.uint32)[np.fmin(shares * 127, 128).astype(int)])


def draw_contour_map(qpainter: QPainter, terrain: Landscape, viewport: Viewport, theme: Theme) -> None:
    rect = viewport.rect
    count = round(np.clip(math.sqrt(rect.width() * rect.height()) / 36, 8, 18))
    cells = rect.width() * rect.height() / _PIXELS_PER_CELL**2
    grid = LossGrid.of(LandscapeLoss.of(terrain), viewport.bounds, cells, count)
    with painter_state(qpainter, clip=rect):
        _draw_shading(qpainter, grid, rect, theme)
        labelled: list[Floats] = []
        for index, level in enumerate(grid.levels.tolist()):
            segments = viewport.pixels(grid.contour(level))
            if index % 2 == 0 or len(grid.levels) < 10:
                segments = _draw_label(qpainter, segments, format_number(level, 6), inset(rect, 22), labelled, theme)
            colour = mixed(theme.panel, theme.muted, 0.3 + 0.25 * index / count)
            draw_segments(qpainter, segments, pen(colour, 0.9 * theme.scale))
    draw_axes(qpainter, viewport, terrain.axes, theme)


def draw_batch_contours(qpainter: QPainter, loss: LandscapeLoss, viewport: Viewport, theme: Theme) -> None:
    """A few dashed contours of another loss, such as one batch's."""
    grid = LossGrid.of(loss, viewport.bounds, viewport.box[2] * viewport.box[3] / (7 * theme.scale) ** 2, 9)
    for level in grid.levels[:4].tolist():
        segments = viewport.pixels(grid.contour(level))
        middles = segments.mean(1, keepdims=True)
        dashes = middles + 0.6 * (segments - middles)
        draw_segments(qpainter, dashes, QPen(mixed(theme.panel, theme.source, 0.7), theme.scale))


def _draw_shading(qpainter: QPainter, grid: LossGrid, rect: QRectF, theme: Theme) -> None:
    colours = np.ascontiguousarray(loss_colours(grid.shares, theme, 0.28)[::-1])
    rows, columns = colours.shape
    qpainter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
    # Each sample belongs at the middle of its pixel, so the outer ones reach half a cell beyond the edges.
    across, up = rect.width() / (columns - 1) / 2, rect.height() / (rows - 1) / 2
    image = QImage(colours.data, columns, rows, QImage.Format.Format_RGB32).copy()
    qpainter.drawImage(rect.adjusted(-across, -up, across, up), image)


def _draw_label(
    qpainter: QPainter, segments: Floats, text: str, room: QRectF, labelled: list[Floats], theme: Theme
) -> Floats:
    """Writes along a contour where it is level and clear of other labels. Returns the contour with a gap there."""
    size, middles, along = _LABEL_SIZE * theme.scale, segments.mean(1), segments[:, 1] - segments[:, 0]
    width = size * (text_width(text) + 0.7)
    angles = (np.degrees(np.arctan2(along[:, 1], along[:, 0])) + 90) % 180 - 90
    offsets = middles - (room.center().x(), room.center().y())
    free = (np.abs(offsets) < (room.width() / 2, room.height() / 2)).all(1)
    for other in labelled:
        free &= np.hypot(*(middles - other).T) > width + size
    if not free.any() or np.hypot(*along.T).sum() < 4 * width:
        return segments
    best = np.where(free, np.abs(angles) + 0.02 * np.abs(offsets[:, 0]) + 0.01 * -offsets[:, 1], np.inf).argmin()
    labelled.append(middles[best])
    with painter_state(qpainter):
        qpainter.translate(*middles[best])
        qpainter.rotate(angles[best])
        draw_text(qpainter, box_at(QPointF(), width, size), text, theme.muted, size)
    return np.asarray(segments[np.hypot(*(middles - middles[best]).T) > width / 2])


def draw_segments(qpainter: QPainter, pixels: Floats, pen: QPen) -> None:
    """Separate lines, by segment, end and coordinate."""
    if len(pixels):
        qpainter.strokePath(pyqtgraph.arrayToQPath(*pixels.reshape(-1, 2).T, connect="pairs", finiteCheck=False), pen)
