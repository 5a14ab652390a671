"""`result.fit`: what a prediction method's features allow on a finite world, beside what it learned."""

from functools import cached_property
from typing import NamedTuple

from rlsim.api.display.state_mapping import ValueMapping
from rlsim.core.arrays import Floats
from rlsim.mdp.table import MDP
from rlsim.runs.linear.fit import FeatureFit, LinearEstimate


class FittedValues(NamedTuple):
    weights: Floats
    values: ValueMapping
    value_error: float


class Fit:
    """Each error is the root of a mean under `mu`, the share of steps that are taken from each state."""

    def __init__(self, mdp: MDP, fit: FeatureFit, learned: Floats) -> None:
        self._mdp, self._fit, self._learned = mdp, fit, learned
        self.true_values, self.mu = ValueMapping(mdp, fit.true_values), ValueMapping(mdp, fit.mu)
        self.value_error = float(fit.value_error(learned))

    @cached_property
    def projected_bellman_error(self) -> float:
        return float(self._fit.projected_bellman_error(self._learned))

    @cached_property
    def best_fit(self) -> FittedValues:
        """The least value error that the features allow."""
        return self._named(self._fit.best_fit)

    @cached_property
    def td_fixed_point(self) -> FittedValues | None:
        """That of TD with the run's λ or n. Off-policy there may be none."""
        return self._fit.td_fixed_point and self._named(self._fit.td_fixed_point)

    def __repr__(self) -> str:
        return f"<Fit: √VE {self.value_error:.6g}>"

    def _named(self, estimate: LinearEstimate) -> FittedValues:
        return FittedValues(estimate.weights, ValueMapping(self._mdp, estimate.values), estimate.value_error)
