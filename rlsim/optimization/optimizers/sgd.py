"""Stochastic gradient descent: a step straight down the slope."""

from rlsim.core.arrays import Record
from rlsim.numerics.jit import vector_rule
from rlsim.optimization.optimizers.arithmetic import Vector, learning_rate
from rlsim.optimization.optimizers.base import Optimizer, OptimizerParameters, pseudocode


@vector_rule
def sgd(optimizer: Record, count: int, theta: Vector, gradient: Vector, m: Vector, s: Vector) -> None:
    lr = theta.dtype.type(learning_rate(optimizer, count))
    for i in range(len(theta)):
        theta[i] -= lr * gradient[i]


SGD = Optimizer(
    name="sgd",
    title="SGD",
    summary="Steps straight down the gradient.",
    pseudocode=pseudocode("θ ← the start point", "θ ← θ − lr·∇L"),
    parameters=OptimizerParameters,
    update=sgd,
    formulas={"new_theta": "$theta - $lr * $g"},
)
