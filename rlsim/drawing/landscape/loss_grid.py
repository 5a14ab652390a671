"""A loss sampled on a grid, with well-spread levels and the contours at them. No Qt is involved."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rlsim.core.arrays import Floats
from rlsim.drawing.landscape.viewport import Bounds
from rlsim.optimization.landscapes.loss import LandscapeLoss

_MAX_TERMS = 1_500_000  # in one grid: a loss with thousands of data points is smooth enough for a coarse one
_FEWEST_CELLS = 1_200
_HIGHEST = 1e150  # so that differences of heights cannot overflow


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
