"""A softmax policy and its critic, as functions that can be read at any state."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from rlsim.algorithms.features.feature_map import FeatureMap
from rlsim.core.arrays import Floats, finite_lists, row_batches
from rlsim.optimization.networks.layers import Layer, layer_outputs, layers_data

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Estimate = Floats | tuple[Layer, ...]  # the weights of features, with a row for each output; or a network


@dataclass(frozen=True, eq=False)
class SoftmaxFunction:
    """An `Approximator`. For a finite world, read the run's tables."""

    features: FeatureMap
    actor: Estimate
    critic: Estimate | None
    action_names: tuple[str, ...]

    @property
    def axes(self) -> tuple[str, ...]:
        return self.features.space.axes

    @property
    def weights(self) -> Floats | None:
        """θ, of a linear policy."""
        return None if isinstance(self.actor, tuple) else self.actor

    @property
    def layers(self) -> tuple[Layer, ...]:
        """The policy's network, if it has one."""
        return self.actor if isinstance(self.actor, tuple) else ()

    def values(self, points: Floats) -> Floats:
        return np.full(len(points), np.nan) if self.critic is None else self._at(self.critic, points)[:, 0]

    def action_values(self, points: Floats) -> None:
        return None

    def probabilities(self, points: Floats) -> Floats:
        return row_softmax(self._at(self.actor, points))

    def data(self) -> dict[str, Any]:
        head = {"actions": list(self.action_names), "features": self.features.data()}
        return head | _data(self.actor) | ({} if self.critic is None else {"critic": _data(self.critic)})

    def _at(self, estimate: Estimate, points: Floats) -> Floats:
        width = max([self.features.width, *(len(each.biases) for each in self.layers)])
        parts = map(self.features.at, row_batches(points, width))
        return np.concatenate([outputs_of(estimate, x) for x in parts])


def outputs_of(estimate: Estimate, x: "csr_array") -> Floats:
    """[row, output], for features with a row for each state."""
    with np.errstate(invalid="ignore", over="ignore"):
        return layer_outputs(estimate, x)[-1] if isinstance(estimate, tuple) else x @ np.atleast_2d(estimate).T


def row_softmax(preferences: Floats) -> Floats:
    with np.errstate(invalid="ignore"):
        shares = np.exp(preferences - preferences.max(axis=1, keepdims=True))
    return np.asarray(shares / shares.sum(axis=1, keepdims=True))


def _data(estimate: Estimate) -> dict[str, Any]:
    if isinstance(estimate, tuple):
        return {"network": layers_data(estimate)}
    return {"weights": finite_lists(estimate)}
