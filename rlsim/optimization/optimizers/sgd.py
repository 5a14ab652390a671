"""Stochastic gradient descent: a step straight down the slope."""

from rlsim.core.arrays import Record
from rlsim.core.explanation import Equation
from rlsim.numerics.jit import vector_rule
from rlsim.optimization.optimizers.arithmetic import Vector, learning_rate
from rlsim.optimization.optimizers.base import Optimizer, OptimizerParameters, Terms, pseudocode


class Parameters(OptimizerParameters):
    """A learning rate and a batch size are all that it has."""


@vector_rule
def sgd(optimizer: Record, count: int, theta: Vector, gradient: Vector, m: Vector, s: Vector) -> None:
    lr = theta.dtype.type(learning_rate(optimizer, count))
    for i in range(len(theta)):
        theta[i] -= lr * gradient[i]


def equations(terms: Terms) -> tuple[Equation, ...]:
    return (Equation(terms["new_theta"], "$theta - $lr * $g", terms),)


SGD = Optimizer(
    name="sgd",
    title="SGD",
    summary="Steps straight down the gradient.",
    pseudocode=pseudocode("Put θ at the start", "θ ← θ − lr·G"),
    parameters=Parameters,
    update=sgd,
    equations=equations,
)
