"""Linear prediction on a finite world as matrices, from which the mean of a method's updates follows."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from rlsim.algorithms.features.feature_map import FeatureMap
from rlsim.core.arrays import Floats
from rlsim.core.errors import InputError
from rlsim.mdp.exact.evaluate import evaluate
from rlsim.mdp.exact.visitation import policy_chain, state_distribution
from rlsim.mdp.table import MDP

if TYPE_CHECKING:
    from scipy.sparse import csr_array

MAX_MATRIX_FEATURES = 2_000
_MAX_ENTRIES = 20_000_000


class ExpectedUpdate(NamedTuple):
    """The mean update is α (b − A w). A method with more weights than w, such as TDC, has rows for those after w's."""

    a: Floats
    b: Floats


def check_matrix_size(features: FeatureMap, user: str) -> None:
    if features.count > MAX_MATRIX_FEATURES:
        raise InputError(
            f"{user} keeps a matrix with a row and a column for each feature, so it takes at most "
            f"{MAX_MATRIX_FEATURES:,}. These are {features.count:,}. Choose fewer."
        )


@dataclass(frozen=True, eq=False)
class PredictionProblem:
    """The book's symbols: X has the features of a state in each row, P and r are the transitions and mean rewards under
    the policy, and μ is the distribution of states under the behaviour."""

    mdp: MDP  # with the run's own start
    features: FeatureMap
    policy: Floats
    behaviour: Floats

    def __post_init__(self) -> None:
        check_matrix_size(self.features, "updating=expected")
        if self.mdp.state_count * self.features.count > _MAX_ENTRIES:
            raise InputError(f"updating=expected takes at most {_MAX_ENTRIES:,} states × features. Choose fewer.")

    @cached_property
    def x(self) -> Floats:
        return np.asarray(self.features.matrix.toarray() * self.mdp.live[:, None])

    @cached_property
    def mu(self) -> Floats:
        return state_distribution(self.mdp, self.behaviour)

    @cached_property
    def discounted(self) -> "csr_array":
        """γP."""
        return self.mdp.gamma * self._chain[0]

    @property
    def r(self) -> Floats:
        return self._chain[1]

    @cached_property
    def true_values(self) -> Floats:
        values = np.where(self.mu > 0, evaluate(self.mdp, self.policy).values, 0)
        if not np.isfinite(values).all():
            raise InputError("some of this policy's returns are infinite, so they have no mean. Lower γ.")
        return values

    def weighted(self, right: Floats, weights: Floats | None = None) -> Floats:
        """XᵀD times `right`, where D has μ or else these weights on its diagonal."""
        return np.asarray((self.x.T * (self.mu if weights is None else weights)) @ right)

    def summed(self, factor: float, right: Floats, backward: bool = False) -> Floats:
        """(I − factor · γP)⁻¹ times `right`: its fading sum over the steps to come, or over those gone by."""
        from scipy.sparse import eye_array
        from scipy.sparse.linalg import splu

        if factor * self.mdp.gamma == 0:
            return right
        try:
            onward = self.discounted.T if backward else self.discounted
            total = splu((eye_array(self.mdp.state_count) - factor * onward).tocsc()).solve(right)
        except RuntimeError:
            total = np.full_like(right, np.inf)
        if not np.abs(total).max() <= 1e12 * np.abs(right).max():
            raise InputError("with this policy an episode may never end, so nothing fades. Lower γ.")
        return np.asarray(total)

    def td_update(self, lambda_: float = 0, n: int = 1, emphasis: Floats | None = None) -> ExpectedUpdate:
        """The mean update of n-step TD, or of TD(λ), with states weighted by μ or by their `emphasis`."""
        later, rewards = self.x, np.zeros_like(self.r)
        for _ in range(n):
            later, rewards = self.discounted @ later, self.r + self.discounted @ rewards
        a, b = (self.weighted(self.summed(lambda_, each), emphasis) for each in (self.x - later, rewards))
        return ExpectedUpdate(a, b)

    @cached_property
    def _chain(self) -> tuple["csr_array", Floats]:
        return policy_chain(self.mdp, self.policy)
