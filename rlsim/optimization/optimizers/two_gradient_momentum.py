"""Momentum as the CMU lecture writes it: M is only the previous gradient, so older ones are forgotten.

Its first two steps are those of the usual momentum. They part at the third.
"""

from rlsim.core.arrays import Record
from rlsim.numerics.jit import vector_rule
from rlsim.optimization.optimizers.arithmetic import Vector, learning_rate
from rlsim.optimization.optimizers.base import MomentumParameters, Optimizer, pseudocode


@vector_rule
def two_gradients(optimizer: Record, count: int, theta: Vector, gradient: Vector, m: Vector, s: Vector) -> None:
    real = theta.dtype.type
    lr, beta = real(learning_rate(optimizer, count)), real(optimizer.beta)
    for i in range(len(theta)):
        theta[i] -= lr * (beta * m[i] + gradient[i])
        m[i] = gradient[i]


TWO_GRADIENTS = Optimizer(
    name="momentum-two-gradients",
    title="Two-gradient momentum",
    summary="Adds a share of the previous gradient, and of no older one.",
    keeps="M",
    pseudocode=pseudocode("θ ← the start point; M ← 0", "θ ← θ − lr·(β·M + ∇L); M ← ∇L"),
    parameters=MomentumParameters,
    update=two_gradients,
    formulas={"new_theta": "$theta - $lr * ($beta * $m + $g)"},
)
