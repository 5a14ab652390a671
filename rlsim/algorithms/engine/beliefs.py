"""What a bandit method believes about each arm's mean, beyond its estimate, in a form that can be drawn."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rlsim.core.arrays import Floats
from rlsim.core.explanation import format_number

_TAILS = 3.5  # standard deviations on each side of the mean, which hold nearly all of a posterior


class BetaPosterior(NamedTuple):
    alpha: float
    beta: float

    @property
    def mean(self) -> float:
        return self.alpha / (self.alpha + self.beta)

    @property
    def deviation(self) -> float:
        return math.sqrt(self.mean * (1 - self.mean) / (self.alpha + self.beta + 1))

    @property
    def span(self) -> tuple[float, float]:
        """Its tail toward the middle is long, so the span is twice that of a normal one."""
        return max(self.mean - 2 * _TAILS * self.deviation, 0), min(self.mean + 2 * _TAILS * self.deviation, 1)

    def density(self, means: Floats) -> Floats:
        inside = np.clip(means, 1e-12, 1 - 1e-12)
        scale = math.lgamma(self.alpha + self.beta) - math.lgamma(self.alpha) - math.lgamma(self.beta)
        return np.asarray(np.exp(scale + (self.alpha - 1) * np.log(inside) + (self.beta - 1) * np.log1p(-inside)))

    def __str__(self) -> str:
        return f"Beta({format_number(self.alpha, 2)}, {format_number(self.beta, 2)})"


class NormalPosterior(NamedTuple):
    mean: float
    deviation: float

    @property
    def span(self) -> tuple[float, float]:
        return self.mean - _TAILS * self.deviation, self.mean + _TAILS * self.deviation

    def density(self, means: Floats) -> Floats:
        return np.asarray(np.exp(-(((means - self.mean) / self.deviation) ** 2) / 2) / (self.deviation * math.tau**0.5))

    def __str__(self) -> str:
        return f"N({format_number(round(self.mean, 2))}, {format_number(self.deviation, 2)})"


Posterior = BetaPosterior | NormalPosterior


@dataclass(frozen=True, eq=False)
class Beliefs:
    """Each field has an entry for every arm, or none if the method has no such thing."""

    posteriors: tuple[Posterior, ...] = ()
    before: tuple[Posterior, ...] = ()  # as they were before the last pull
    draws: tuple[float, ...] = ()  # from those; the highest chose the last pull
    bonuses: tuple[float, ...] = ()  # added to the estimates to choose the next pull
