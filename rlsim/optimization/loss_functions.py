"""Loss functions. Each returns the loss of a score against its target, and the loss's derivative by the score."""

import math

from rlsim.numerics.jit import rule


@rule
def squared_error(score: float, target: float) -> tuple[float, float]:
    return (score - target) ** 2, 2 * (score - target)


@rule
def cross_entropy(score: float, target: float) -> tuple[float, float]:
    """The cross-entropy of the probability σ(score), written so that nothing overflows."""
    odds = math.exp(-abs(score))
    probability = (1 if score >= 0 else odds) / (1 + odds)
    return max(score, 0.0) - score * target + math.log1p(odds), probability - target
