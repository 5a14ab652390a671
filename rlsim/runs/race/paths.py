"""The paths of all the optimizers in a race, computed in full from the setup."""

from dataclasses import dataclass
from itertools import product
from typing import NamedTuple, cast

import numpy as np

from rlsim.core.arrays import Floats, Ints
from rlsim.core.errors import InputError
from rlsim.core.progress import ProgressCallback
from rlsim.core.subject import Capability
from rlsim.numerics.random_streams import RandomStream
from rlsim.optimization.landscapes.descent import DescentPath, batch_indices, descend, step_streams
from rlsim.optimization.landscapes.loss import LandscapeLoss
from rlsim.optimization.landscapes.model import Landscape
from rlsim.optimization.landscapes.regression import best_fit
from rlsim.optimization.optimizers.catalogue import optimizer_settings
from rlsim.runs.legend_labels import algorithm_labels
from rlsim.runs.setup import RunSetup

MAX_RACERS = 50
MAX_UPDATES = 7_000_000  # over all paths; each keeps 80 bytes
MAX_TERMS = 1_000_000_000  # updates times the terms of the loss


class RacePath(NamedTuple):
    """One optimizer's path. `racer` is its index among the setup's algorithms."""

    racer: int
    label: str  # short, for a legend
    pretrained: bool
    path: DescentPath


@dataclass(frozen=True, eq=False)
class RaceResult:
    landscape: Landscape
    start: Floats
    lanes: tuple[RacePath, ...]  # each optimizer from the start, then each from the pre-trained weights, if any
    draws: RandomStream

    @property
    def steps(self) -> int:
        """The number of steps until the last optimizer stops, counting the step on which one diverges."""
        return max(lane.path.steps + lane.path.diverged for lane in self.lanes)

    def batch(self, lane: RacePath, step: int) -> Ints | None:
        """The data points in a path's batch at a step, or None if it drew no batch there."""
        points = len(self.landscape.data.points) if self.landscape.data else 0
        if lane.path.batch == points or not 0 < step <= lane.path.steps:
            return None
        return batch_indices(self.draws, step, lane.path.batch, points)


def run_race(setup: RunSetup, progress: ProgressCallback | None = None) -> RaceResult:
    name, subject = setup.choice.algorithm.name, setup.subject
    if not subject.has(Capability.LOSS):
        raise InputError(f"{name} is an optimizer: it needs a landscape, not a {subject.kind}.")
    landscape = cast(Landscape, subject)
    starts = [start_of(landscape, setup.options.seed)]
    if landscape.data and landscape.data.pretraining:
        starts.append(np.array(best_fit(landscape.data.model, landscape.data.pretraining)))
    _check_size(landscape, len(setup.choices), len(starts))
    settings = [optimizer_settings(choice.algorithm.name, **dict(choice.parameters)) for choice in setup.choices]
    draws = step_streams(setup.options.seed, landscape.steps)
    lanes: list[RacePath] = []
    titles = algorithm_labels(setup.options.algorithms)
    for (pretrained, start), (racer, title) in product(enumerate(starts), enumerate(titles)):
        label = f"{title}, pre-trained" if pretrained else title
        lanes.append(RacePath(racer, label, bool(pretrained), descend(landscape, settings[racer], start, draws)))
        if progress:
            progress(len(lanes) / (len(starts) * len(settings)))
    return RaceResult(landscape, starts[0], tuple(lanes), draws)


def start_of(landscape: Landscape, seed: int) -> Floats:
    """The landscape's own start, or one drawn evenly within its bounds."""
    if landscape.start != "random":
        return np.array(landscape.start, float)
    left, right, bottom, top = landscape.bounds
    return np.random.default_rng(seed).uniform((left, bottom), (right, top))


def _check_size(landscape: Landscape, racers: int, starts: int) -> None:
    if racers > MAX_RACERS:
        raise InputError(f"at most {MAX_RACERS} optimizers can race, not {racers}.")
    most = min(MAX_UPDATES, MAX_TERMS // LandscapeLoss.of(landscape).terms) // (racers * starts)
    if landscape.steps > most:
        raise InputError(f"steps: this race can have at most {most:,}. Take fewer steps, optimizers or data points.")
