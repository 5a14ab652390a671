"""What a comparison over many seeds asks for, and what it finds."""

from dataclasses import dataclass
from typing import Literal, Self

from pydantic import Field, model_validator

from rlsim.core.algorithm import Unit
from rlsim.core.arrays import Floats
from rlsim.core.model import Model

Metric = Literal[
    "return", "discounted-return", "length", "rms-error", "policy-value", "optimal-action", "regret", "episodes"
]

MOST_POINTS = 10_000_000
USUAL_LENGTHS = {"episodes": 500, "steps": 1_000, "sweeps": 100}


class Study(Model):
    """One parameter over a range, against the metric's mean over the whole run (its last value, if cumulative)."""

    parameter: str
    values: tuple[float, ...] = Field(min_length=1, max_length=200)


class Comparison(Model):
    """Run i of each algorithm has the seed `seed` + i, so `run` can repeat any one of them."""

    algorithms: tuple[str, ...] = Field(min_length=1, max_length=50)
    runs: int = Field(default=100, ge=1, le=1_000_000_000)
    episodes: int | None = Field(default=None, ge=1, le=MOST_POINTS)
    steps: int | None = Field(default=None, ge=1, le=MOST_POINTS)
    sweeps: int | None = Field(default=None, ge=1, le=MOST_POINTS)
    metric: Metric = "return"
    study: Study | None = None

    @model_validator(mode="after")
    def _has_one_length(self) -> Self:
        if [self.episodes, self.steps, self.sweeps].count(None) != 2:
            raise ValueError("give the length of a run as one of episodes, steps or sweeps.")
        return self

    @property
    def unit(self) -> Unit:
        return "episodes" if self.episodes else "steps" if self.steps else "sweeps"

    @property
    def length(self) -> int:
        return self.episodes or self.steps or self.sweeps or 0


@dataclass(frozen=True, eq=False)
class Band:
    """One algorithm's mean with its 95% interval. In a study, `x` holds the parameter's values."""

    label: str  # the `-a` text
    x: Floats
    mean: Floats  # of the runs that are finite there; where none is, their infinite value
    low: Floats
    high: Floats
    left_out: Floats  # the share of runs that are infinite there, or have diverged by then
    runs: int
    diverged: int
    cut: int  # runs with an episode cut short


@dataclass(frozen=True, eq=False)
class Compared:
    comparison: Comparison
    bands: tuple[Band, ...]  # of the algorithms that have finished some runs
    title: str  # of the metric
    x_label: str
    optimum: float | None  # the best that the metric can be in the mean, where there is one
    progress: float  # 1 when done
    seconds_left: float
    notes: tuple[str, ...]  # divergence, cuts and infinite values, in words
