"""A Q-network that can be read at any observation."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from rlsim.algorithms.dqn.inputs import StateInputs
from rlsim.algorithms.features.feature_map import FeatureMap
from rlsim.core.arrays import Floats, row_batches
from rlsim.optimization.networks.layers import Layer, layer_outputs, layers_data


@dataclass(frozen=True, eq=False)
class QNetwork:
    """An `Approximator`, with an output for each action."""

    features: FeatureMap | StateInputs
    layers: tuple[Layer, ...]
    action_names: tuple[str, ...]
    axes: tuple[str, ...]

    def values(self, points: Floats) -> Floats:
        return np.asarray(self.action_values(points).max(axis=1))

    def action_values(self, points: Floats) -> Floats:
        width = max(len(self.axes), *(len(each.biases) for each in self.layers))
        parts = map(self.features.at, row_batches(points, width))
        with np.errstate(invalid="ignore", over="ignore"):
            return np.concatenate([layer_outputs(self.layers, x)[-1] for x in parts])

    def probabilities(self, points: Floats) -> Floats:
        return np.asarray(np.eye(len(self.action_names))[self.action_values(points).argmax(axis=1)])

    def data(self) -> dict[str, Any]:
        network = layers_data(self.layers)
        return {"actions": list(self.action_names), "features": self.features.data(), "network": network}
