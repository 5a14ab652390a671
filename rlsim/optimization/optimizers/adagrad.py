"""AdaGrad (Duchi, Hazan and Singer, 2011): S sums squared gradients, so each coordinate slows as it travels."""

import numpy as np

from rlsim.core.arrays import Record
from rlsim.numerics.jit import vector_rule
from rlsim.optimization.optimizers.arithmetic import Vector, learning_rate
from rlsim.optimization.optimizers.base import Eps, Optimizer, OptimizerParameters, pseudocode


class Parameters(OptimizerParameters):
    eps: Eps = 1e-8


@vector_rule
def adagrad(optimizer: Record, count: int, theta: Vector, gradient: Vector, m: Vector, s: Vector) -> None:
    real = theta.dtype.type
    lr, eps = real(learning_rate(optimizer, count)), real(optimizer.eps)
    for i in range(len(theta)):
        s[i] += gradient[i] * gradient[i]
        theta[i] -= lr * gradient[i] / (np.sqrt(s[i]) + eps)


ADAGRAD = Optimizer(
    name="adagrad",
    title="AdaGrad",
    summary="Scales each coordinate by all of its past gradients.",
    keeps="S",
    pseudocode=pseudocode("θ ← the start point; S ← 0", "S ← S + (∇L)²", "θ ← θ − lr·∇L / (√S + eps)"),
    parameters=Parameters,
    update=adagrad,
    formulas={"new_s": "$s + $g^2", "new_theta": "$theta - $lr * $g / (sqrt{$new_s} + $eps)"},
)
