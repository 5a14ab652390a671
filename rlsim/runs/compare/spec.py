"""What a comparison over many seeds asks for, and what it finds."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, Self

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
    "q-error",
    "policy-value",
    "optimal-action",
    "regret",
    "episodes",
    "cumulative-reward",
    "updates-to-optimal",
    "start-value",
    "start-error",
    "value-error",
    "projected-bellman-error",
    "weight-norm",
]

MAX_POINTS = 10_000_000
MAX_CURVES = 50
MAX_VALUES = 200
MAX_SMOOTHING = 1_000_000
DEFAULT_LENGTHS = {"episodes": 500, "steps": 1_000, "sweeps": 100}


class ParameterStudy(FrozenModel):
    """Something to vary, and its values."""

    parameter: str = Field(description="A parameter of the algorithms, a key of the world, policy.ACTION or seed.")
    values: tuple[float, ...] = Field(min_length=1, max_length=MAX_VALUES)


class ComparedCurve(NamedTuple):
    row: int  # of its algorithm
    value: float | None  # its own, in a family of curves
    label: str  # the algorithm's text, with that value as one more parameter


class CurveComparison(FrozenModel):
    """Run i of each algorithm has the seed `seed` + i, so `run` can repeat any one of them."""

    algorithms: tuple[str, ...] = Field(min_length=1, max_length=MAX_CURVES)
    runs: int = Field(default=100, ge=1, le=1_000_000_000)
    episodes: int | None = Field(default=None, ge=1, le=MAX_POINTS)
    steps: int | None = Field(default=None, ge=1, le=MAX_POINTS)
    sweeps: int | None = Field(default=None, ge=1, le=MAX_POINTS)
    metric: Metric = "return"
    study: ParameterStudy | None = Field(default=None, description="Plot each run's score against these values.")
    own_studies: tuple[ParameterStudy, ...] = Field(default=(), description="The same, with one for each algorithm.")
    family: ParameterStudy | None = Field(default=None, description="Draw a curve for each of these values.")
    final: bool = Field(default=False, description="A study scores a run by its last point, not by its mean.")
    by_ratio: bool = Field(default=False, description="Measure learned tables at counts that suit a log axis.")

    @model_validator(mode="after")
    def _has_one_length(self) -> Self:
        if [self.episodes, self.steps, self.sweeps].count(None) != 2:
            raise ValueError("give the length of a run as one of episodes, steps or sweeps.")
        return self

    @model_validator(mode="after")
    def _varies_each_key_once(self) -> Self:
        if self.own_studies and (self.study or len(self.own_studies) != len(self.algorithms)):
            raise ValueError(f"give one study for all the algorithms, or one for each of the {len(self.algorithms)}.")
        if family := self.family:
            if any(study.parameter == family.parameter for study in self.studies):
                raise ValueError(f"{family.parameter} cannot both lie along the axis and tell the curves apart.")
            if len(set(family.values)) < len(family.values):
                raise ValueError(f"{family.parameter} has the same value for two curves. List each value once.")
            if len(self.curves) > MAX_CURVES:
                raise ValueError(f"that would draw {len(self.curves):,} curves, and a plot holds at most {MAX_CURVES}.")
        return self

    @property
    def studies(self) -> tuple[ParameterStudy, ...]:
        """What each algorithm has along the axis. It is empty for learning curves."""
        return (self.study,) * len(self.algorithms) if self.study else self.own_studies

    @property
    def varied(self) -> list[str]:
        """The keys that the studies and the family vary."""
        return list(dict.fromkeys(each.parameter for each in (*self.studies, self.family) if each))

    def varied_by(self, row: int) -> list[str]:
        """The keys that are varied for one of the algorithms."""
        return [each.parameter for each in (*self.studies[row : row + 1], self.family) if each]

    @property
    def curves(self) -> list[ComparedCurve]:
        return self.curves_named(self.algorithms)

    def curves_named(self, texts: Sequence[str]) -> list[ComparedCurve]:
        """The curves, with these texts for the algorithms in their labels."""
        if not (family := self.family):
            return [ComparedCurve(row, None, text) for row, text in enumerate(texts)]
        return [
            ComparedCurve(row, value, f"{text}{',' if '=' in text else ':'}{family.parameter}={value:.15g}")
            for row, text in enumerate(texts)
            for value in family.values
        ]

    @property
    def unit(self) -> LengthUnit:
        return "episodes" if self.episodes else "steps" if self.steps else "sweeps"

    @property
    def length(self) -> int:
        return self.episodes or self.steps or self.sweeps or 0


@dataclass(frozen=True, eq=False)
class ConfidenceBand:
    """One algorithm's mean with its 95% interval. In a study, `x` holds the parameter's values."""

    label: str  # its `ComparedCurve.label`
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
    optima: tuple[CurveSeries, ...] = ()  # in place of `optimum`, where that moves during a run or along a study
    labels: Mapping[str, str] = field(default_factory=dict)  # each band's name in a legend, by its label
    axis_title: str = ""  # a study's `x_label` in words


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


class PublishedSize(FrozenModel):
    """The size of the experiment that a comparison repeats."""

    runs: int = Field(ge=1)
    length: int = Field(ge=1)


class ComparisonSpec(FrozenModel):
    comparison: CurveComparison | None = None
    smoothing: int = Field(default=1, ge=1, le=MAX_SMOOTHING, description="Each point is the mean of this many.")
    log_x: bool = False
    log_y: bool = False
    whole_range: bool = Field(default=False, description="Keep in sight early points that flatten the rest.")
    y_range: tuple[float, float] | None = Field(default=None, description="The ends of the vertical axis.")
    book: PublishedSize | None = Field(default=None, description="The plot says so while it is smaller than this.")
    boards: tuple[Competitor, ...] = Field(default=(), max_length=MAX_BOARDS)

    @model_validator(mode="after")
    def _shows_one_thing(self) -> Self:
        if bool(self.comparison) == bool(self.boards) or len(self.boards) == 1:
            raise ValueError(f"give either a comparison, or 2 to {MAX_BOARDS} boards.")
        if self.boards and self.boards[0].world:
            raise ValueError("the first board shows the world as it is. Make its changes in the world itself.")
        if self.y_range and not 0 < self.y_range[1] - self.y_range[0] < float("inf"):
            raise ValueError("y_range: should go from a lower number to a higher one.")
        return self

    @property
    def algorithms(self) -> tuple[str, ...]:
        return self.comparison.algorithms if self.comparison else tuple(board.algorithm for board in self.boards)

    def with_algorithms(self, rewrite: Callable[[str], str]) -> Self:
        """A copy with the text of each algorithm rewritten."""
        if self.comparison:
            return self.changed(comparison=self.comparison.changed(algorithms=tuple(map(rewrite, self.algorithms))))
        return self.changed(boards=[board.changed(algorithm=rewrite(board.algorithm)) for board in self.boards])
