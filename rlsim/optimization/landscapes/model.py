"""A loss over two parameters, with where a race on it starts and when it stops."""

from typing import Annotated, ClassVar, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from rlsim.core.model import FrozenModel, Knob
from rlsim.core.subject import Capability, Subject
from rlsim.optimization.formulas.parser import parse_formula

MAX_STEPS = 1_000_000
MAX_POINTS = 5_000
MAX_HILLS = 200
MAX_COORDINATE = 1e9

Coordinate = Annotated[float, Field(ge=-MAX_COORDINATE, le=MAX_COORDINATE)]
Point = tuple[Coordinate, Coordinate]


def _readable(formula: str) -> str:
    parse_formula(formula)
    return formula


class Hill(FrozenModel):
    """The bell height·exp(−distance² / 2·width²). A negative height makes it a well."""

    x: Coordinate
    y: Coordinate
    height: float
    width: float = Field(ge=1e-9, le=MAX_COORDINATE)


class RegressionData(FrozenModel):
    """Points (input, target) for a model whose weight is x and whose bias is y."""

    model: Literal["linear", "logistic"] = Field(
        default="linear", description="A line under squared error, or a sigmoid under cross-entropy."
    )
    points: tuple[Point, ...] = Field(min_length=1, max_length=MAX_POINTS)
    pretraining: tuple[Point, ...] = Field(
        default=(), max_length=MAX_POINTS, description="With these, each optimizer also starts from their best fit."
    )

    @model_validator(mode="after")
    def _targets_fit_the_model(self) -> Self:
        for name, points in (("point", self.points), ("pre-training point", self.pretraining)):
            for count, (_, target) in enumerate(points, 1):
                if self.model == "logistic" and target not in (0, 1):
                    raise ValueError(f"{name} {count} has the target {target:g}; logistic regression needs 0 or 1.")
        return self


class Landscape(Subject):
    """The loss is the sum of the formula, the hills, and the mean loss of the data points."""

    capabilities: ClassVar[Capability] = Capability.LOSS

    kind: Literal["landscape"] = "landscape"
    formula: Annotated[str, AfterValidator(_readable)] = Field(default="0", description="Arithmetic in x and y.")
    hills: tuple[Hill, ...] = Field(default=(), max_length=MAX_HILLS)
    data: RegressionData | None = None
    bounds: tuple[Coordinate, Coordinate, Coordinate, Coordinate] = Field(
        default=(-3, 3, -2, 2), description="What is in view at first: lowest x, highest x, lowest y, highest y."
    )
    start: Point | Literal["random"] = Field(default=(1, 1), description="A random one is drawn from the seed.")
    racers: tuple[str, ...] = Field(default=(), description="The optimizers that it opens with, as `-a` takes them.")
    steps: Annotated[int, Knob("", (10, 2000), log=True, main=True)] = Field(
        default=200, ge=0, le=MAX_STEPS, title="Steps", description="No optimizer makes more updates than this."
    )
    noise: Annotated[float, Knob("σ", (0, 5), main=True)] = Field(
        default=0, ge=0, title="Gradient noise", description="The deviation of normal noise added to each gradient."
    )
    stop_on: Annotated[Literal["steps", "gradient", "loss"], Knob()] = Field(
        default="steps",
        title="Stop on",
        description="Stop sooner, once the gradient's norm or the loss is at the threshold.",
    )
    threshold: Annotated[float, Knob("", (1e-8, 10), log=True)] = Field(
        default=1e-3, title="Threshold", description="The gradient norm or loss at or below which an optimizer stops."
    )

    @model_validator(mode="after")
    def _bounds_enclose_something(self) -> Self:
        left, right, bottom, top = self.bounds
        if min(right - left, top - bottom) < 1e-6:
            raise ValueError("bounds: give the lowest x, a higher x, the lowest y and a higher y, in that order.")
        return self

    @classmethod
    def new(cls) -> Self:
        return cls(name="New landscape", formula="x^2 + 4*y^2", start=(-2.5, 1.5))

    @property
    def axes(self) -> tuple[str, str]:
        """What the two parameters are called."""
        return ("w", "b") if self.data else ("x", "y")

    def with_start_in_view(self) -> Self:
        """With the bounds widened as far as it takes to hold the start."""
        left, right, bottom, top = self.bounds
        if self.start == "random" or (left <= self.start[0] <= right and bottom <= self.start[1] <= top):
            return self
        x, y = (min(max(1.1 * each, -MAX_COORDINATE), MAX_COORDINATE) for each in self.start)
        return self.changed(bounds=(min(left, x), max(right, x), min(bottom, y), max(top, y)))
