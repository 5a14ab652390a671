"""What the optimizers share: their parameters and their description.

Each rule is `name(optimizer, count, theta, gradient, m, s)`. It moves `theta` in place for the `count`-th time,
counted from 1. The arrays are vectors of one length and one float type; `m` and `s` are the optimizer's memory, and
start at 0. A rule first casts its coefficients to that type, so that a float32 loop stays in float32.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from rlsim.core.algorithm import Algorithm, LengthUnit
from rlsim.core.arrays import Record
from rlsim.core.explanation import Equation, Term
from rlsim.core.model import FrozenModel, Knob
from rlsim.core.subject import Capability
from rlsim.numerics.schedules import Scheduled
from rlsim.optimization.optimizers.arithmetic import Vector

# One coordinate's numbers at one update: the optimizer's parameters, `t`, `g`, and `theta`, `m` and `s` as they
# were, with `new_theta`, `new_m` and `new_s` as they became.
Terms = Mapping[str, Term]
Update = Callable[[Record, int, Vector, Vector, Vector, Vector], None]

LearningRate = Annotated[
    float | str,
    Scheduled(clock="updates"),
    Field(title="Learning rate", description="How far one update moves the parameters."),
    Knob("lr", (1e-5, 10), log=True, main=True),
]
Eps = Annotated[
    float,
    Field(
        ge=1e-30,
        le=1e30,
        title="Small constant",
        description="Added outside the root, so that nothing is divided by 0.",
    ),
    Knob("eps", (1e-12, 1), log=True),
]


class OptimizerParameters(FrozenModel):
    lr: LearningRate = 0.01
    batch: Annotated[int, Knob("", (0, 64), main=True, zero="all")] = Field(
        default=0,
        ge=0,
        lt=2**31,
        title="Batch size",
        description="Data points drawn for each gradient; 0 takes them all.",
    )


class MomentumParameters(OptimizerParameters):
    beta: Annotated[float, Knob("β", (0, 0.999), main=True)] = Field(
        default=0.9, ge=0, lt=1, title="Momentum", description="How much of the past is carried into this step."
    )


@dataclass(frozen=True, kw_only=True, eq=False)
class Optimizer(Algorithm):
    update: Update
    formulas: Mapping[str, str]  # the template of an `Equation` for each term: the working, then the update
    derived_terms: Callable[[Terms], Terms] = dict  # any further terms that the formulas name
    keeps: str = ""  # which of M and S it uses
    needs: Capability = Capability.LOSS
    family: str = "Optimizers"
    unit: LengthUnit = "steps"

    def equations(self, terms: Terms) -> list[Equation]:
        terms = {**terms, **self.derived_terms(terms)}
        return [Equation(terms[name], template, terms) for name, template in self.formulas.items()]


def pseudocode(first: str, *update: str) -> tuple[str, ...]:
    """The loop around an update's lines."""
    return (first, "For t = 1, 2, …:", "  Draw a batch; find its gradient ∇L at θ", *(f"  {line}" for line in update))
