"""A landscape's loss and its exact gradient, on all of its data or on a batch."""

import math
from typing import NamedTuple

import numpy as np

from rlsim.core.arrays import Floats, Ints
from rlsim.numerics.jit import kernel, rule
from rlsim.optimization.formulas.autodiff import AutodiffTape, run_tape
from rlsim.optimization.formulas.parser import parse_formula
from rlsim.optimization.landscapes.model import Landscape
from rlsim.optimization.loss_functions import cross_entropy, squared_error


class LandscapeLoss(NamedTuple):
    """A landscape as kernels read it. They write in it too, so each thread makes its own."""

    tape: AutodiffTape
    hills: Floats  # rows of x, y, height and width
    points: Floats  # rows of input and target
    order: Ints  # a batch is the points that come first in this
    logistic: bool

    @classmethod
    def of(cls, landscape: Landscape) -> "LandscapeLoss":
        tape, data = parse_formula(landscape.formula).tape, landscape.data
        hills = np.array([(hill.x, hill.y, hill.height, hill.width) for hill in landscape.hills], float)
        points = np.array(data.points if data else (), float).reshape(-1, 2)
        logistic = data is not None and data.model == "logistic"
        own_tape = tape._replace(registers=tape.registers.copy())
        return cls(own_tape, hills.reshape(-1, 4), points, np.arange(len(points)), logistic)

    def on(self, points: Floats) -> "LandscapeLoss":
        """The same loss on other data, such as one batch."""
        return self._replace(points=np.ascontiguousarray(points, float), order=np.arange(len(points)))

    @property
    def terms(self) -> int:
        """The work in one evaluation."""
        return 1 + len(self.tape.instructions) + len(self.hills) + len(self.points)

    def over(self, xs: Floats, ys: Floats) -> Floats:
        """The loss and its two derivatives on a grid, indexed by y, x and which of the three. NaN is undefined."""
        found = np.empty((len(ys), len(xs), 3))
        _fill(self, np.array(xs, float), np.array(ys, float), found)
        return found

    def at(self, point: Floats | tuple[float, float]) -> tuple[float, Floats]:
        """The loss and its gradient at one point."""
        found = self.over(np.array(point[:1]), np.array(point[1:]))[0, 0]
        return float(found[0]), found[1:]


@rule
def loss_and_gradient(loss: LandscapeLoss, x: float, y: float, batch: int) -> tuple[float, float, float]:
    """The loss and its derivatives by x and y, with the first `batch` points of the loss's order."""
    value, by_x, by_y = run_tape(loss.tape, x, y)
    for hill in range(len(loss.hills)):
        width = loss.hills[hill, 3]
        across, along = (x - loss.hills[hill, 0]) / width, (y - loss.hills[hill, 1]) / width
        height = loss.hills[hill, 2] * math.exp(-(across * across + along * along) / 2)
        value, by_x, by_y = value + height, by_x - height * across / width, by_y - height * along / width
    share = 1 / max(batch, 1)
    for place in range(batch):
        given, target = loss.points[loss.order[place], 0], loss.points[loss.order[place], 1]
        score = x * given + y
        error, slope = cross_entropy(score, target) if loss.logistic else squared_error(score, target)
        value, by_x, by_y = value + share * error, by_x + share * slope * given, by_y + share * slope
    return value, by_x, by_y


@kernel
def _fill(loss: LandscapeLoss, xs: Floats, ys: Floats, found: Floats) -> None:
    for row in range(len(ys)):
        for column in range(len(xs)):
            value, by_x, by_y = loss_and_gradient(loss, xs[column], ys[row], len(loss.points))
            found[row, column, 0], found[row, column, 1], found[row, column, 2] = value, by_x, by_y
