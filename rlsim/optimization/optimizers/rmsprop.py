"""RMSProp (Tieleman and Hinton, 2012): S is a running mean of squared gradients, so steps stay near lr."""

from typing import Annotated

import numpy as np
from pydantic import Field

from rlsim.core.arrays import Record
from rlsim.core.model import Knob
from rlsim.numerics.jit import vector_rule
from rlsim.optimization.optimizers.arithmetic import Vector, flush_subnormal, learning_rate
from rlsim.optimization.optimizers.base import Eps, Optimizer, OptimizerParameters, pseudocode


class Parameters(OptimizerParameters):
    beta: Annotated[
        float,
        Field(ge=0, lt=1, title="Decay rate", description="How much of S, the mean squared gradient, each step keeps."),
        Knob("β", (0, 0.999), main=True),
    ] = 0.9
    eps: Eps = 1e-8


@vector_rule
def rmsprop(optimizer: Record, count: int, theta: Vector, gradient: Vector, m: Vector, s: Vector) -> None:
    real = theta.dtype.type
    lr, eps = real(learning_rate(optimizer, count)), real(optimizer.eps)
    keep, take = real(optimizer.beta), real(1 - optimizer.beta)
    for i in range(len(theta)):
        s[i] = flush_subnormal(keep * s[i] + take * gradient[i] * gradient[i], s)
        theta[i] -= lr * gradient[i] / (np.sqrt(s[i]) + eps)


RMSPROP = Optimizer(
    name="rmsprop",
    title="RMSProp",
    summary="Scales each coordinate by its recent gradients.",
    keeps="S",
    pseudocode=pseudocode("θ ← the start point; S ← 0", "S ← β·S + (1 − β)·(∇L)²", "θ ← θ − lr·∇L / (√S + eps)"),
    parameters=Parameters,
    update=rmsprop,
    formulas={"new_s": "$beta * $s + (1 - $beta) * $g^2", "new_theta": "$theta - $lr * $g / (sqrt{$new_s} + $eps)"},
)
