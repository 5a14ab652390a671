"""Momentum (Polyak, 1964): M is a velocity, which every gradient pushes and β lets fade."""

from rlsim.core.arrays import Record
from rlsim.numerics.jit import vector_rule
from rlsim.optimization.optimizers.arithmetic import Vector, flush_subnormal, learning_rate
from rlsim.optimization.optimizers.base import MomentumParameters, Optimizer, pseudocode


@vector_rule
def momentum(optimizer: Record, count: int, theta: Vector, gradient: Vector, m: Vector, s: Vector) -> None:
    real = theta.dtype.type
    lr, beta = real(learning_rate(optimizer, count)), real(optimizer.beta)
    for i in range(len(theta)):
        m[i] = flush_subnormal(beta * m[i] + gradient[i], m)
        theta[i] -= lr * m[i]


MOMENTUM = Optimizer(
    name="momentum",
    title="Momentum",
    summary="Builds up speed where gradients agree.",
    keeps="M",
    pseudocode=pseudocode("θ ← the start point; M ← 0", "M ← β·M + ∇L", "θ ← θ − lr·M"),
    parameters=MomentumParameters,
    update=momentum,
    formulas={"new_m": "$beta * $m + $g", "new_theta": "$theta - $lr * $new_m"},
)
