"""Nesterov momentum, in the form that needs the gradient only at θ: the step looks one push of M ahead."""

from rlsim.core.arrays import Record
from rlsim.numerics.jit import vector_rule
from rlsim.optimization.optimizers.arithmetic import Vector, flush_subnormal, learning_rate
from rlsim.optimization.optimizers.base import MomentumParameters, Optimizer, pseudocode


@vector_rule
def nesterov(optimizer: Record, count: int, theta: Vector, gradient: Vector, m: Vector, s: Vector) -> None:
    real = theta.dtype.type
    lr, beta = real(learning_rate(optimizer, count)), real(optimizer.beta)
    for i in range(len(theta)):
        m[i] = flush_subnormal(beta * m[i] + gradient[i], m)
        theta[i] -= lr * (gradient[i] + beta * m[i])


NESTEROV = Optimizer(
    name="nesterov",
    title="Nesterov",
    summary="Momentum that looks ahead, and so brakes sooner.",
    keeps="M",
    pseudocode=pseudocode("θ ← the start point; M ← 0", "M ← β·M + ∇L", "θ ← θ − lr·(∇L + β·M)"),
    parameters=MomentumParameters,
    update=nesterov,
    formulas={"new_m": "$beta * $m + $g", "new_theta": "$theta - $lr * ($g + $beta * $new_m)"},
)
