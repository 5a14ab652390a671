"""Adam (Kingma and Ba, 2015): running means of the gradient, M, and of its square, S.

Both start at 0, so each is divided by the weight that its gradients have had so far. That is 0 at t = 0: count from 1.
"""

from typing import Annotated

import numpy as np
from pydantic import Field

from rlsim.core.arrays import Record
from rlsim.core.explanation import Term
from rlsim.core.model import Knob
from rlsim.numerics.jit import vector_rule
from rlsim.optimization.optimizers.arithmetic import Vector, flush_subnormal, learning_rate
from rlsim.optimization.optimizers.base import Eps, Optimizer, OptimizerParameters, Terms, pseudocode


class Parameters(OptimizerParameters):
    beta1: Annotated[float, Knob("β₁", (0, 0.999), main=True)] = Field(
        default=0.9, ge=0, lt=1, title="Momentum", description="How much of M, the mean gradient, each step keeps."
    )
    beta2: Annotated[
        float,
        Field(ge=0, lt=1, title="Decay rate", description="How much of S, the mean squared gradient, each step keeps."),
        Knob("β₂", (0, 0.999)),
    ] = 0.999
    eps: Eps = 1e-8


@vector_rule
def adam(optimizer: Record, count: int, theta: Vector, gradient: Vector, m: Vector, s: Vector) -> None:
    real = theta.dtype.type
    keep_m, take_m = real(optimizer.beta1), real(1 - optimizer.beta1)
    keep_s, take_s = real(optimizer.beta2), real(1 - optimizer.beta2)
    # The corrections are the same for every coordinate, so they stay out of the loop.
    corrected_lr = real(learning_rate(optimizer, count) / (1 - optimizer.beta1 ** float(count)))
    correct_s, eps = real(1 / (1 - optimizer.beta2 ** float(count))), real(optimizer.eps)
    for i in range(len(theta)):
        mean = flush_subnormal(keep_m * m[i] + take_m * gradient[i], m)
        square = flush_subnormal(keep_s * s[i] + take_s * gradient[i] * gradient[i], s)
        m[i], s[i] = mean, square
        theta[i] -= corrected_lr * mean / (np.sqrt(correct_s * square) + eps)


def bias_corrected(terms: Terms) -> Terms:
    count = terms["t"].value
    return {
        "m_hat": Term(r"\hat{M}", terms["new_m"].value / (1 - terms["beta1"].value ** count)),
        "s_hat": Term(r"\hat{S}", terms["new_s"].value / (1 - terms["beta2"].value ** count)),
    }


ADAM = Optimizer(
    name="adam",
    title="Adam",
    summary="Momentum and RMSProp together, corrected for starting at 0.",
    keeps="MS",
    pseudocode=pseudocode(
        "θ ← the start point; M ← 0; S ← 0",
        "M ← β₁·M + (1 − β₁)·∇L",
        "S ← β₂·S + (1 − β₂)·(∇L)²",
        "M̂ ← M / (1 − β₁^{t}); Ŝ ← S / (1 − β₂^{t})",
        "θ ← θ − lr·M̂ / (√Ŝ + eps)",
    ),
    parameters=Parameters,
    update=adam,
    formulas={
        "new_m": "$beta1 * $m + (1 - $beta1) * $g",
        "new_s": "$beta2 * $s + (1 - $beta2) * $g^2",
        "m_hat": "$new_m / (1 - $beta1^{$t})",
        "s_hat": "$new_s / (1 - $beta2^{$t})",
        "new_theta": "$theta - $lr * $m_hat / (sqrt{$s_hat} + $eps)",
    },
    derived_terms=bias_corrected,
)
