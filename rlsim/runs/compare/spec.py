"""What a comparison over many seeds asks for, and what it finds."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, Self

from pydantic import Field, JsonValue, model_validator

from rlsim.core.algorithm import LengthUnit
from rlsim.core.arrays import Floats
from rlsim.core.errors import InputError
from rlsim.core.model import FrozenModel
from rlsim.runs.compiled_world import CompiledWorld
from rlsim.runs.options import SavedRun
from rlsim.runs.setup import RunSetup
from rlsim.runs.snapshot import CurveSeries

Metric = Literal[
    "return",
    "discounted-return",
    "length",
    "rms-error",
    "policy-value",
    "optimal-action",
    "regret",
    "episodes",
    "cumulative-reward",
    "updates-to-optimal",
]

MAX_POINTS = 10_000_000
DEFAULT_LENGTHS = {"episodes": 500, "steps": 1_000, "sweeps": 100}


class ParameterStudy(FrozenModel):
    """One parameter over a range, against the metric's mean over the whole run (its last value, if cumulative)."""

    parameter: str
    values: tuple[float, ...] = Field(min_length=1, max_length=200)


class CurveComparison(FrozenModel):
    """Run i of each algorithm has the seed `seed` + i, so `run` can repeat any one of them."""

    algorithms: tuple[str, ...] = Field(min_length=1, max_length=50)
    runs: int = Field(default=100, ge=1, le=1_000_000_000)
    episodes: int | None = Field(default=None, ge=1, le=MAX_POINTS)
    steps: int | None = Field(default=None, ge=1, le=MAX_POINTS)
    sweeps: int | None = Field(default=None, ge=1, le=MAX_POINTS)
    metric: Metric = "return"
    study: ParameterStudy | None = None

    @model_validator(mode="after")
    def _has_one_length(self) -> Self:
        if [self.episodes, self.steps, self.sweeps].count(None) != 2:
            raise ValueError("give the length of a run as one of episodes, steps or sweeps.")
        return self

    @property
    def unit(self) -> LengthUnit:
        return "episodes" if self.episodes else "steps" if self.steps else "sweeps"

    @property
    def length(self) -> int:
        return self.episodes or self.steps or self.sweeps or 0


@dataclass(frozen=True, eq=False)
class ConfidenceBand:
    """One algorithm's mean with its 95% interval. In a study, `x` holds the parameter's values."""

    label: str  # the `-a` text
    x: Floats
    mean: Floats  # of the runs that are finite there; where none is, their infinite value
    low: Floats
    high: Floats
    left_out: Floats  # the share of runs that are infinite there, or have diverged by then
    runs: int
    diverged: int
    cut: int  # runs with a truncated episode
    unfinished: int = 0  # runs whose policy was never optimal, where the metric waits for that


@dataclass(frozen=True, eq=False)
class ComparisonResult:
    comparison: CurveComparison
    bands: tuple[ConfidenceBand, ...]  # of the algorithms that have finished some runs
    title: str  # of the metric
    x_label: str
    optimum: float | None  # the best that the metric can be in the mean, where there is one
    progress: float  # 1 when done
    seconds_left: float
    notes: tuple[str, ...]  # divergence, truncation and infinite values, in words
    conditions: tuple[str, ...] = ()  # the world's and the algorithms' parameters, in words
    optima: tuple[CurveSeries, ...] = ()  # in place of `optimum`, where that moves during a run


MAX_BOARDS = 4


class Competitor(FrozenModel):
    """One of the boards that step together."""

    algorithm: str = Field(description="As `-a` takes it.")
    world: dict[str, JsonValue] = Field(default={}, description="The keys of the world that differ on this board.")
    saved: SavedRun | None = Field(default=None, description="How far it has run.")

    def setup(self, shared: RunSetup) -> RunSetup:
        """This board's algorithm and variant of the world, with the seed and options that all the boards share."""
        if not self.world:
            return shared.changed(algorithms=(self.algorithm,))
        try:
            variant = shared.subject.changed(**self.world)
        except InputError as error:
            raise InputError(f"the world on the board of {self.algorithm}: {error}") from None
        return shared.changed(CompiledWorld(variant, shared.options.seed), algorithms=(self.algorithm,))


class ComparisonSpec(FrozenModel):
    comparison: CurveComparison | None = None
    smoothing: int = Field(default=1, ge=1, le=100_000, description="Each point is drawn as the mean of this many.")
    log_x: bool = False
    log_y: bool = False
    whole_range: bool = Field(default=False, description="Keep in sight early points that flatten the rest.")
    boards: tuple[Competitor, ...] = Field(default=(), max_length=MAX_BOARDS)

    @model_validator(mode="after")
    def _shows_one_thing(self) -> Self:
        if bool(self.comparison) == bool(self.boards) or len(self.boards) == 1:
            raise ValueError(f"give either a comparison, or 2 to {MAX_BOARDS} boards.")
        if self.boards and self.boards[0].world:
            raise ValueError("the first board shows the world as it is. Make its changes in the world itself.")
        return self

    @property
    def algorithms(self) -> tuple[str, ...]:
        return self.comparison.algorithms if self.comparison else tuple(board.algorithm for board in self.boards)

    def with_algorithms(self, rewrite: Callable[[str], str]) -> Self:
        """A copy with the text of each algorithm rewritten."""
        if self.comparison:
            return self.changed(comparison=self.comparison.changed(algorithms=tuple(map(rewrite, self.algorithms))))
        return self.changed(boards=[board.changed(algorithm=rewrite(board.algorithm)) for board in self.boards])
