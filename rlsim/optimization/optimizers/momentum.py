"""Momentum (Polyak, 1964): M is a velocity, which every gradient pushes and β lets fade."""

from rlsim.core.arrays import Record
from rlsim.core.explanation import Equation
from rlsim.numerics.jit import vector_rule
from rlsim.optimization.optimizers.arithmetic import Vector, flush_subnormal, learning_rate
from rlsim.optimization.optimizers.base import Momentum, Optimizer, OptimizerParameters, Terms, pseudocode


class Parameters(OptimizerParameters):
    beta: Momentum = 0.9


@vector_rule
def momentum(optimizer: Record, count: int, theta: Vector, gradient: Vector, m: Vector, s: Vector) -> None:
    real = theta.dtype.type
    lr, beta = real(learning_rate(optimizer, count)), real(optimizer.beta)
    for i in range(len(theta)):
        m[i] = flush_subnormal(beta * m[i] + gradient[i], m)
        theta[i] -= lr * m[i]


def equations(terms: Terms) -> tuple[Equation, ...]:
    return (
        Equation(terms["new_m"], "$beta * $m + $g", terms),
        Equation(terms["new_theta"], "$theta - $lr * $new_m", terms),
    )


MOMENTUM = Optimizer(
    name="momentum",
    title="Momentum",
    summary="Builds up speed where gradients agree.",
    keeps="M",
    pseudocode=pseudocode("Put θ at the start; M ← 0", "M ← β·M + G", "θ ← θ − lr·M"),
    parameters=Parameters,
    update=momentum,
    equations=equations,
)
