"""What linear prediction can reach on a finite world, and how far an estimate is from it.

These are the linear solves of Sutton and Barto's sections 9.2, 9.4 and 11.4.
"""

from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple
from weakref import WeakKeyDictionary, WeakValueDictionary

import numpy as np

from rlsim.algorithms.features.catalogue import FeatureParameters
from rlsim.algorithms.features.feature_map import FeatureMap
from rlsim.algorithms.linear.expectation import PredictionProblem
from rlsim.algorithms.linear.learner import LinearLearner
from rlsim.core.algorithm import Algorithm
from rlsim.core.arrays import Floats, Reals
from rlsim.core.errors import InputError
from rlsim.core.subject import Capability
from rlsim.mdp.exact.visitation import state_distribution
from rlsim.runs.metrics import with_own_starts
from rlsim.runs.setup import RunSetup

# The work of fitting is about states × features², and these are a few seconds and a tenth of one.
_MAX_WORK, _MAX_LIVE_WORK = 1e10, 3e8
_MAX_ENTRIES = 20_000_000
_MAX_LIVE_STATES = 20_000
_DEPENDENT = 1e-12  # a singular value this small beside the largest comes from features that repeat one another
_SINGULAR = 1e-13


class LinearEstimate(NamedTuple):
    weights: Floats  # the shortest of those that give these values
    values: Floats  # per state
    value_error: float  # √VE


class _OrthonormalProblem(PredictionProblem):
    """The same span of features, in a basis that is orthonormal under μ. That keeps high polynomials accurate."""

    def __post_init__(self) -> None:
        """`FeatureFit` has a limit of its own."""

    @cached_property
    def to_weights(self) -> Floats:
        """Each column has the weights of one vector of the basis."""
        scaled = np.sqrt(self.mu)[:, None] * self.features.matrix.toarray()
        _, sizes, directions = np.linalg.svd(scaled, full_matrices=False)
        independent = sizes > _DEPENDENT * sizes[0]
        return np.asarray(directions[independent].T / sizes[independent])

    @cached_property
    def x(self) -> Floats:
        return np.asarray((self.features.matrix @ self.to_weights) * self.mdp.live[:, None])


@dataclass(eq=False)
class FeatureFit:
    """The errors are roots of means under μ, along the last axis. A method with a table has no `features`."""

    true_values: Floats
    mu: Floats
    features: FeatureMap | None = None
    lambda_: float = 0  # of the TD method whose fixed point is wanted, as is `n`
    n: int = 1
    _problem: _OrthonormalProblem | None = field(default=None, repr=False)

    @property
    def is_quick(self) -> bool:
        """Whether the best fit can be found again at every edit."""
        return self._work <= _MAX_LIVE_WORK

    @cached_property
    def best_fit(self) -> LinearEstimate:
        """The estimate with the least value error: the projection of the true values onto the features."""
        problem = self._solvable
        return self._estimate(np.linalg.solve(problem.weighted(problem.x), problem.weighted(self._counted_values)))

    @cached_property
    def td_fixed_point(self) -> LinearEstimate | None:
        """Where the mean TD update is 0. Off-policy, TD need not go there, and there may be no such point."""
        a, b = self._solvable.td_update(self.lambda_, self.n)
        solution, _, _, sizes = np.linalg.lstsq(a, b)
        return None if (sizes <= _SINGULAR).any() else self._estimate(solution)

    @property
    def fixed_point_name(self) -> str:
        method = f"{self.n}-step TD" if self.n > 1 else f"TD({self.lambda_:g})" if self.lambda_ else "TD"
        return f"{method} fixed point"

    def value_error(self, values: Floats) -> Floats:
        with np.errstate(over="ignore", invalid="ignore"):
            return np.asarray(np.sqrt((values - self._counted_values) ** 2 @ self.mu))

    def projected_bellman_error(self, values: Floats) -> Floats:
        problem = self._solvable
        with np.errstate(over="ignore", invalid="ignore"):
            bellman_errors = problem.r + (problem.discounted @ values.T).T - values
            return np.asarray(np.linalg.norm((bellman_errors * self.mu) @ problem.x, axis=-1))

    @property
    def _counted_values(self) -> Floats:
        return np.where(self.mu > 0, self.true_values, 0)

    @property
    def _work(self) -> float:
        entries = len(self.mu) * self.features.count if self.features else np.inf
        return entries * min(len(self.mu), entries / len(self.mu)) if entries <= _MAX_ENTRIES else np.inf

    @property
    def _solvable(self) -> _OrthonormalProblem:
        if self._problem is None:
            raise InputError("this method keeps a table, and has no features. Try semi-gradient-td.")
        if self._work > _MAX_WORK:
            raise InputError("this world has too many states and features to project onto. Choose fewer features.")
        return self._problem

    def _estimate(self, coordinates: Reals) -> LinearEstimate:
        values = self._solvable.x @ coordinates
        return LinearEstimate(self._solvable.to_weights @ coordinates, values, float(self.value_error(values)))


# Setups that differ only in a step size or a seed share one fit, for as long as any of them is in use.
_by_setup: WeakKeyDictionary[RunSetup, FeatureFit] = WeakKeyDictionary()
_by_problem: WeakValueDictionary[object, FeatureFit] = WeakValueDictionary()


def linear_learner(algorithm: Algorithm) -> LinearLearner | None:
    """The linear method that this is, whether it samples or sweeps in expectation."""
    learner = getattr(algorithm, "sampled", algorithm)
    return learner if isinstance(learner, LinearLearner) else None


def feature_fit(setup: RunSetup) -> FeatureFit:
    """For a prediction method on a finite world. An `InputError` says why there is none."""
    if setup not in _by_setup:
        parameters, policy, behaviour = setup.choice.parameters, setup.given_policy(), setup.behaviour_policy()
        behaviour = policy if behaviour is None else behaviour
        settings = parameters.model_dump(include={*FeatureParameters.model_fields, "lambda_", "n"})
        key = setup.problem.mdp, setup.options.starts, policy.tobytes(), behaviour.tobytes(), repr(settings)
        _by_setup[setup] = _by_problem[key] = _by_problem.get(key) or _fitted(setup, policy, behaviour)
    return _by_setup[setup]


def live_fit(setup: RunSetup) -> FeatureFit | None:
    """The same for a linear method, where it has one that a window need not wait for."""
    algorithm = setup.choice.algorithm
    if algorithm.predicts and linear_learner(algorithm) and setup.subject.has(Capability.EXACT_ANSWER):
        with suppress(InputError):
            return feature_fit(setup) if setup.problem.mdp.state_count <= _MAX_LIVE_STATES else None
    return None


def _fitted(setup: RunSetup, policy: Floats, behaviour: Floats) -> FeatureFit:
    mdp, parameters, true_values = with_own_starts(setup), setup.choice.parameters, setup.reference().values
    if not np.isfinite(true_values[mdp.start > 0]).all():
        raise InputError("this policy's returns are infinite, so no estimate has a finite error. Lower γ.")
    if (learner := linear_learner(setup.choice.algorithm)) is None:
        return FeatureFit(true_values, state_distribution(mdp, behaviour))
    problem = _OrthonormalProblem(mdp, learner.features(parameters, mdp), policy, behaviour)
    n = getattr(parameters, "n", 1)
    lambda_ = getattr(parameters, "lambda_", 0) if n == 1 else 0
    return FeatureFit(true_values, problem.mu, problem.features, lambda_, n, problem)
