"""One optimizer's whole path down a landscape, with the operands of every update."""

import math
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rlsim.core.arrays import Floats, Ints, Record
from rlsim.numerics.jit import kernel, rule
from rlsim.numerics.random_streams import RandomStream, StreamPurpose, normal, random_index, random_streams
from rlsim.optimization.landscapes.loss import LandscapeLoss, loss_and_gradient
from rlsim.optimization.landscapes.model import Landscape
from rlsim.optimization.optimizers.arithmetic import learning_rate
from rlsim.optimization.optimizers.catalogue import update

# A path has diverged once it is this many times farther out, or its loss the square of it higher, than at the start.
_DIVERGENCE_FACTOR = 1e6
_TERMS_PER_CALL = 2_000_000  # some tens of milliseconds, so that Ctrl+C takes effect soon


class DescentEnd(IntEnum):
    OUT_OF_STEPS = 0
    FLAT = 1
    LOW = 2
    DIVERGED = 3
    UNDEFINED = 4


_ENDINGS = {
    DescentEnd.OUT_OF_STEPS: "stopped after step {step}",
    DescentEnd.FLAT: "reached the gradient threshold at step {step}",
    DescentEnd.LOW: "reached the loss threshold at step {step}",
    DescentEnd.DIVERGED: "diverged at step {next}",
    DescentEnd.UNDEFINED: "diverged at step {next}, where the loss is undefined",
}


class DescentLog(NamedTuple):
    """Row t holds what update t used and left behind. Row 0 is the start."""

    theta: Floats
    gradient: Floats  # of the batch, with its noise
    m: Floats
    s: Floats
    lr: Floats
    loss: Floats  # on all of the data


class _DescentConfig(NamedTuple):
    noise: float
    least_gradient: float
    least_loss: float
    most_distance: float
    most_loss: float


@dataclass(frozen=True, eq=False)
class DescentPath:
    """A path that diverged ends on its last step before diverging."""

    trace: DescentLog
    ending: DescentEnd
    batch: int  # the points drawn for each gradient

    @property
    def x(self) -> Floats:
        return self.trace.theta[:, 0]

    @property
    def y(self) -> Floats:
        return self.trace.theta[:, 1]

    @property
    def loss(self) -> Floats:
        return self.trace.loss

    def places(self, first: int = 0, end: int | None = None) -> Floats:
        """Rows of x, y and loss, for all of the steps or a slice of them."""
        return np.column_stack([self.trace.theta[first:end], self.loss[first:end]])

    @property
    def steps(self) -> int:
        return len(self.loss) - 1

    @property
    def diverged(self) -> bool:
        return self.ending >= DescentEnd.DIVERGED

    @property
    def outcome(self) -> str:
        """How it ended, in words."""
        if not math.isfinite(self.loss[0]):
            return "cannot start where the loss is undefined"
        return _ENDINGS[self.ending].format(step=self.steps, next=self.steps + 1)


def step_streams(seed: int, steps: int) -> RandomStream:
    """A stream for each step, so that optimizers meet the same noise and batches, however much each of them draws."""
    first = random_streams(seed, StreamPurpose.BATCHES)[0]
    return random_streams(first + np.arange(steps + 1, dtype=np.uint64), StreamPurpose.BATCHES)


def descend(landscape: Landscape, optimizer: NDArray[np.void], start: Floats, draws: RandomStream) -> DescentPath:
    """The path from `start` for some `optimizer_settings`, with a step for each of `draws` after the first."""
    loss, rows = LandscapeLoss.of(landscape), len(draws)
    trace = DescentLog(*np.zeros((4, rows, 2)), *np.zeros((2, rows)))
    trace.theta[0] = start
    batch = min(int(optimizer["batch"][0]) or len(loss.points), len(loss.points))
    config, draws = _config(landscape, start, loss.at(start)[0]), draws.copy()
    batch_indices(draws, 0, batch, len(loss.points))  # compiled here, since a painter that needs it must not wait
    stride = max(1, _TERMS_PER_CALL // loss.terms)
    for first in range(0, rows, stride):
        last, ending = _descend(loss, optimizer, batch, config, draws, trace, first, min(first + stride, rows))
        if ending != DescentEnd.OUT_OF_STEPS:
            break
    return DescentPath(DescentLog(*(column[: max(last, 0) + 1] for column in trace)), DescentEnd(ending), batch)


def batch_indices(draws: RandomStream, step: int, batch: int, points: int) -> Ints:
    """Which points the update numbered `step` drew."""
    order = np.arange(points)
    _redraw(draws[step].copy(), order, batch)
    return order[:batch]


def _config(landscape: Landscape, start: Floats, first_loss: float) -> _DescentConfig:
    least = {"gradient": -math.inf, "loss": -math.inf, landscape.stop_on: float(landscape.threshold)}
    farthest = float(np.abs([1, *start, *landscape.bounds]).max()) * _DIVERGENCE_FACTOR
    highest = max(1.0, abs(first_loss)) * _DIVERGENCE_FACTOR**2
    return _DescentConfig(float(landscape.noise), least["gradient"], least["loss"], farthest, highest)


@kernel
def _descend(
    loss: LandscapeLoss,
    settings: Record,
    batch: int,
    config: _DescentConfig,
    draws: RandomStream,
    trace: DescentLog,
    first: int,
    end: int,
) -> tuple[int, int]:
    """Fill rows `first` up to `end`, and return the last valid row with a `DescentEnd`."""
    optimizer, theta, gradient, m, s = settings[0], trace.theta, trace.gradient, trace.m, trace.s
    everything = len(loss.points)
    for t in range(first, end):
        if t > 0:
            for i in range(2):
                theta[t, i], m[t, i], s[t, i] = theta[t - 1, i], m[t - 1, i], s[t - 1, i]
            trace.lr[t] = learning_rate(optimizer, t)
            update(optimizer, t, theta[t], gradient[t], m[t], s[t])
        x, y = theta[t, 0], theta[t, 1]
        trace.loss[t], by_x, by_y = loss_and_gradient(loss, x, y, everything)
        ending = _ending(config, x, y, trace.loss[t], math.hypot(by_x, by_y))
        if ending != DescentEnd.OUT_OF_STEPS:
            return t - 1 if ending >= DescentEnd.DIVERGED else t, ending
        if t + 1 < len(draws):
            noise_x, noise_y = _draw(draws[t + 1], loss.order, batch)
            if batch < everything:
                _, by_x, by_y = loss_and_gradient(loss, x, y, batch)
            gradient[t + 1, 0], gradient[t + 1, 1] = by_x + config.noise * noise_x, by_y + config.noise * noise_y
    return end - 1, DescentEnd.OUT_OF_STEPS.value


@rule
def _ending(config: _DescentConfig, x: float, y: float, value: float, slope: float) -> int:
    if not abs(x) + abs(y) < config.most_distance or value > config.most_loss or math.isinf(value):
        return DescentEnd.DIVERGED.value
    if math.isnan(value):
        return DescentEnd.UNDEFINED.value
    if slope <= config.least_gradient:
        return DescentEnd.FLAT.value
    return DescentEnd.LOW.value if value <= config.least_loss else DescentEnd.OUT_OF_STEPS.value


@rule
def _draw(stream: RandomStream, order: Ints, batch: int) -> tuple[float, float]:
    """One step's noise, and its batch as the front of `order`. A smaller batch is the front of a larger one."""
    noise = normal(stream), normal(stream)
    if batch < len(order):
        for place in range(len(order)):
            order[place] = place
        for place in range(batch):
            other = place + random_index(stream, len(order) - place)
            order[place], order[other] = order[other], order[place]
    return noise


@kernel
def _redraw(stream: RandomStream, order: Ints, batch: int) -> None:
    _draw(stream, order, batch)
