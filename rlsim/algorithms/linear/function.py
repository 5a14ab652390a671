"""Features and weights: a linear estimate that can be read at any state."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from rlsim.algorithms.features.feature_map import FeatureMap
from rlsim.core.arrays import Floats, finite_lists, row_batches


@dataclass(frozen=True, eq=False)
class LinearFunction:
    """An `Approximator`. For a finite world, read the run's tables, or multiply `features.matrix` by the weights."""

    features: FeatureMap
    weights: Floats  # one for each feature, with a row for each action if it estimates action values
    action_names: tuple[str, ...]

    @property
    def axes(self) -> tuple[str, ...]:
        return self.features.space.axes

    def values(self, points: Floats) -> Floats:
        outputs = self._outputs(points)
        return outputs if outputs.ndim == 1 else outputs.max(axis=1)

    def action_values(self, points: Floats) -> Floats | None:
        return self._outputs(points) if self.weights.ndim > 1 else None

    def probabilities(self, points: Floats) -> Floats:
        actions = len(self.action_names)
        if (q := self.action_values(points)) is None:
            return np.full((len(points), actions), 1 / actions)
        return np.asarray(q.argmax(axis=1)[:, None] == np.arange(actions), float)

    def data(self) -> dict[str, Any]:
        weights = finite_lists(self.weights)
        return {"actions": list(self.action_names), "features": self.features.data(), "weights": weights}

    def _outputs(self, points: Floats) -> Floats:
        parts = map(self.features.at, row_batches(points, self.features.width))
        return np.concatenate([x @ self._columns for x in parts])

    @cached_property
    def _columns(self) -> Floats:
        return np.ascontiguousarray(self.weights.T)
